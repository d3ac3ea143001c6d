"""Leaving images out before a run is sent. The server would drop them, and they make a session too large for it."""

import re
from typing import Any

_LEFT_OUT = "[file left out]"  # The server's own words, so that a run is the same whichever side left them out.
_STARTS = ("iVBORw0KGgo", "/9j/", "R0lGODdh", "R0lGODlh", "UklGR", "JVBERi0")  # Of PNG, JPEG, GIF, WebP and PDF.
_CUES = (";base64,", *_STARTS)  # Far quicker to look for than the pattern.
_IN_BASE64 = re.compile(
    r"data:[\w.+-]{1,40}/[\w.+-]{1,80}(?:;[\w=.+-]{1,40}){0,3};base64,[A-Za-z0-9+/=_-]*"
    rf"|(?<![A-Za-z0-9+/])(?:{'|'.join(_STARTS)})[A-Za-z0-9+/]{{40,}}=*"
)
_KEYS_OF_TYPE = {"media_type", "mimeType"}


def without_media(value: Any) -> Any:
    if isinstance(value, str):
        return _IN_BASE64.sub(_LEFT_OUT, value) if any(map(value.__contains__, _CUES)) else value
    if isinstance(value, list):
        return [without_media(item) for item in value]
    if not isinstance(value, dict):
        return value
    if _KEYS_OF_TYPE & value.keys() and re.fullmatch(r"[A-Za-z0-9+/]+=*", str(value.get("data") or "")):
        value = value | {"data": _LEFT_OUT}
    return {key: without_media(item) for key, item in value.items()}
