"""Made-up sessions, as many as are wanted: copies of real ones, with new ids and a fifth of their words changed."""

import json
import re
import zlib
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

_ID = re.compile(r"[\da-f]{8}(?=(-[\da-f]{4}){3}-[\da-f]{12})|(?<=toolu_)\w+|(?<=msg_)\w+")
_WORD = re.compile(r"[a-z]{4,}")


def write_copy(sessions: list[Path], copy: int, folder: Path) -> None:
    """Each word is changed in the same way throughout a copy, so that a command and its error still agree."""
    folder.mkdir(parents=True)

    @cache
    def word(real: str) -> str:
        return real if zlib.crc32(f"{copy} {real}".encode()) % 5 else real + chr(ord("a") + copy % 26)

    def varied(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {key: varied(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [varied(item) for item in value]
        is_text = isinstance(value, str) and key != "cwd" and (" " in value or "/" in value)
        return _WORD.sub(lambda found: word(found[0]), value) if is_text else value

    for number, session in enumerate(sessions):
        text = _ID.sub(
            lambda found: sha256(f"{copy} {found[0]}".encode()).hexdigest()[: len(found[0])], session.read_text()
        )
        lines = (json.dumps(varied(json.loads(line))) for line in text.split("\n") if line)
        (folder / f"copy-{copy}-{number:03}.jsonl").write_text("\n".join(lines))
