"""Removes images, sound and other files from a run. They are large, may show anything, and teach no step."""

import re
from typing import Any

LEFT_OUT = "[file left out]"
_DATA_ADDRESS = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,80}(?:;[\w=.+-]{1,40}){0,3};base64,[A-Za-z0-9+/=_-]*")
# How PNG, JPEG, GIF, WebP and WAV, and PDF begin in base64.
_STARTS = ("iVBORw0KGgo", "/9j/", "R0lGODdh", "R0lGODlh", "UklGR", "JVBERi0")
_KNOWN_FILE = re.compile(rf"(?<![A-Za-z0-9+/])(?:{'|'.join(_STARTS)})[A-Za-z0-9+/]{{40,}}=*")
_BASE64 = re.compile(r"[A-Za-z0-9+/_\r\n-]++=*+\s*+")
_KEYS_OF_BYTES = {"data", "bytes", "blob", "base64", "b64_json", "image", "content", "file_data"}
_KEYS_OF_TYPE = ("media_type", "mediaType", "mime_type", "mimeType")
_KINDS = ("base64", "image", "audio", "blob", "file", "media", "image-data", "file-data")


def without_media(value: Any) -> Any:
    """Return JSON or text with `LEFT_OUT` in place of each base64-encoded file."""
    if isinstance(value, str):
        text = _DATA_ADDRESS.sub(LEFT_OUT, value) if "base64," in value else value
        return _KNOWN_FILE.sub(LEFT_OUT, text) if len(text) > 40 and any(map(text.__contains__, _STARTS)) else text
    if isinstance(value, list):
        return [without_media(item) for item in value]
    if isinstance(value, dict):
        return {
            key: LEFT_OUT if key in _KEYS_OF_BYTES and _holds_bytes(value, key) else without_media(item)
            for key, item in value.items()
        }
    return value


def _holds_bytes(part: dict[str, Any], key: str) -> bool:
    if key == "data" and part.get("type") == "Buffer":  # As Node.js writes bytes.
        return True
    if not isinstance(part[key], str) or not _BASE64.fullmatch(part[key]):
        return False
    if key in ("b64_json", "base64") or part.keys() == {"bytes"}:
        return True
    media_type = next((part[name] for name in _KEYS_OF_TYPE if name in part), None)
    if isinstance(media_type, str):
        return key != "content" or not media_type.startswith("text/")
    return key != "content" and part.get("type") in _KINDS
