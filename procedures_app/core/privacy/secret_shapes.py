"""Secrets that are known by their shape. Nothing here contacts a provider to ask whether one works."""

import functools
import re
import threading
from collections.abc import Iterator
from typing import Any

from procedures_app.core.privacy.spans import Span

# The scanner passes over these when a checksum is wrong or a companion value is absent; a key cut short still leaks.
# Each starts with fixed text, which is far quicker to search for than a choice.
_SHAPES = [
    (start, rule, re.compile(rf"{start}(?<![\w-]{start}){rest}", re.ASCII))
    for rule, starts, rest in (
        ("aws-access-key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
        ("proclib-token", "proclib_", r"[0-9a-f]{12}_[0-9a-f]{16,}"),
        ("github-token", "gh", r"[pousr]_\w{30,}"),
        ("github-token", "github_pat_", r"\w{30,}"),
        ("gitlab-token", "glpat-", r"[\w-]{20,}"),
        ("google-key", "AIza GOCSPX-", r"[\w-]{28,}"),
        ("slack-token", "xox", r"[abeprs]-\d[\w-]{16,}"),
        ("stripe-key", "sk_ rk_", r"(?:live|test)_\w{16,}"),
        ("model-api-key", "sk-", r"(?=[\w-]*?[A-Za-z0-9]{16})[\w-]{20,}"),
        ("json-web-token", "eyJ", r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
    )
    for start in starts.split()
]
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\[rn])*+"
    r"(?:[A-Za-z0-9+/=]{16,}+(?:\s|\\[rn])*+)++(?:[A-Za-z0-9+/=\s\\]{0,24}-----END [A-Z ]{0,40}-----)?"
)
STAND_IN = re.compile(
    r"^(?:[A-Z]+(?:[_-][A-Z]+)+|PASSWORD|TOKEN|SECRET|password|pass|secret|\$[A-Za-z_]+|%\w+%|<.*>|\[.*\]|\$?\{.*\})$"
    r"|(?i:(?<![a-z])your(?![a-z])|example|placeholder|redacted|change_?me|x{5}"
    r"|^(?:abc|test|pass(?:word)?|secret)123\d*$)|\.\.\.|…|\*{3}"
    r"|[@$#%]\{|\{\{|\{[A-Za-z][a-z_ -]*([A-Z][a-z]+)*\}|<[A-Za-z_ -]+>|^https?://[^@?]*$"
)
_SHORTEST = 12
_lock = threading.Lock()


def shaped_secrets(text: str) -> Iterator[Span]:
    if len(text) >= _SHORTEST:
        shapes = [each for each in (*_SHAPES, ("-----BEGIN ", "private-key", _PRIVATE_KEY)) if each[0] in text]
        shaped = ((*match.span(), rule) for _, rule, shape in shapes for match in shape.finditer(text))
        for start, end, rule in (*_scanned(text), *shaped):
            if rule == "private-key" or not STAND_IN.search(text[start:end]):
                yield Span("key", start, end, rule=rule)


def _scanned(text: str) -> Iterator[tuple[int, int, str]]:
    data = text.encode(errors="replace")
    with _lock:  # One scanner per process: compiling its rules takes seconds, until it has cached them on disk.
        scanner = _scanner()
    findings = [finding.to_dict(redact=False) for finding in scanner.scan(data) if finding.visible]
    byte = character = 0
    for start, end, rule in sorted(
        (found["location"]["start_offset"], found["location"]["end_offset"], found["rule_id"]) for found in findings
    ):
        character += len(data[byte:start].decode(errors="ignore"))
        byte = start
        yield character, character + len(data[start:end].decode(errors="ignore")), rule.rpartition(".")[2]


@functools.cache
def _scanner() -> Any:
    import kingfisher_sdk

    return kingfisher_sdk.Scanner()
