"""Where each argument's value came from: the user, or an earlier result."""

import re
from collections import Counter
from typing import Any, NamedTuple

from procedures_app.core.masking.values import Leaf, leaves
from procedures_app.core.steps.forms import names_a_list

_TEXT = 20_000
_TOKEN = re.compile(r"(?<![\w@./+-])[\w@./+-]*\w")  # Without the look-behind, a long row of dots is square.


class Source(NamedTuple):
    kind: str  # "user", "result" or "agent".
    step: str = ""
    field: str = ""


USER, AGENT = Source("user"), Source("agent")


class Provenance:
    """Follows a run in order. Whoever mentions a value first is its source, unless they only listed it."""

    def __init__(self) -> None:
        self._first: dict[str, Source] = {}
        self._said = ""

    def heard(self, text: str) -> None:
        text = text[:_TEXT].lower()
        self._said = f"{self._said} {text}"[-_TEXT:]
        for token in _TOKEN.findall(text):
            self._first.setdefault(token, USER)

    def returned(self, step: str, result: Any) -> None:
        for leaf in leaves(result):
            known = self._first.get(text := _plain(leaf.text[:_TEXT]))
            if known and (known.step == step or not names_a_list(known.field)):
                continue
            owner = Leaf(leaf.path[:-1], "").field if leaf.field == "id" else ""  # A bare `id` says too little.
            source = Source("result", step, owner or leaf.field)
            if " " not in text or text not in self._said:
                self._first[text] = source
            if len(text) > 60 or not leaf.path:  # Prose or a listing: only what looks like an id or a path counts.
                for token in _TOKEN.findall(text):
                    if not token.isalpha():
                        self._first.setdefault(token, source)

    def source_of(self, value: Any) -> Source:
        found = Counter(self._source(_plain(leaf.text)) for leaf in leaves(value)[:50])
        return found.most_common(1)[0][0] if found else AGENT

    def was_said(self, text: str) -> bool:
        return text.replace("_", " ") in self._said

    def _source(self, text: str) -> Source:
        source = self._first.get(text)
        if source and (source == USER or len(text) > 2 or text.isalpha()):  # A 1 or a 10 is in most results by chance.
            return source
        return USER if len(text) > 3 and text in self._said else AGENT


def _plain(text: str) -> str:
    return text.strip().lower().lstrip("#").removesuffix(".0")
