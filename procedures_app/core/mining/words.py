"""Words: of requests, and of tools' names."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
