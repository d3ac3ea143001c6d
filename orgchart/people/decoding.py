"""Decodes a CSV file's bytes, and words the warning for names that depend on the choice of code page."""

import re
from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple

from orgchart.errors import Invalid

# Besides Unicode, Excel writes the code page of the Windows that it runs on.
CODE_PAGES = {
    **{"cp1252": "Western European", "cp1250": "Central European", "cp1257": "Baltic", "cp1254": "Turkish"},
    **{"cp1251": "Cyrillic", "cp1253": "Greek", "cp1255": "Hebrew", "cp1256": "Arabic", "cp874": "Thai"},
    **{"cp932": "Japanese", "cp949": "Korean", "gb18030": "Simplified Chinese", "cp950": "Traditional Chinese"},
}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN, _TURKISH = "cp1252", "cp1254"
_CHARDETS_NAMES = {"big5hkscs": "cp950"}
_MOST_SHOWN = 5


class Decoded(NamedTuple):
    text: str
    code_page: str  # Empty for Unicode and for plain ASCII, which every code page reads alike.


def decode(data: bytes, encoding: str = "") -> Decoded:
    """Decode a file that is Unicode, Western European or in the named code page. Unicode is always read as such."""
    import chardet  # Here, since it takes memory that most processes never need.

    try:
        found = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=[*_UNICODE, *([encoding] if encoding else CODE_PAGES)],
            no_match_encoding=encoding or _WESTERN,
            compat_names=False,
        )["encoding"]
    except ValueError:
        raise Invalid.at("encoding", f"Use utf-8, or a code page such as {', '.join(CODE_PAGES)}.") from None
    taken = _CHARDETS_NAMES.get(found or "", found or "")
    if not encoding and taken in CODE_PAGES:
        # Turkish differs from Western European only in a few letters, which chardet takes for Icelandic.
        for other in taken, _TURKISH:
            _check_reads_as_western(data, other)
        taken = _WESTERN
    try:
        text = data.decode(taken)
    except LookupError:
        raise Invalid("The file could not be read as text. Save it as 'CSV UTF-8'.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"The file could not be read as text: line {line} is not {in_words(taken)}."
        raise Invalid(f"{problem} Save it as 'CSV UTF-8', or name its code page.") from None
    return Decoded(text, "" if taken.startswith("utf") or text.isascii() else taken)


def _check_reads_as_western(data: bytes, code_page: str) -> None:
    for cell in filterfalse(bytes.isascii, re.split(rb"[,;\t\r\n]", data)):
        other, western = cell.decode(code_page, "replace"), cell.decode(_WESTERN, "replace")
        if other != western:
            raise Invalid.at(
                "encoding",
                f"The file is not Unicode: it has {other[:60]!r} in {in_words(code_page)}, and {western[:60]!r} in "
                f"{in_words(_WESTERN)}. Save it as 'CSV UTF-8', or name its code page.",
            )


def in_words(code_page: str) -> str:
    return f"{CODE_PAGES[code_page]} ({code_page})" if code_page in CODE_PAGES else code_page


def code_page_note(code_page: str, names: Iterable[str], how_to_name: str) -> str:
    """Return a note that names the code page and shows a few names to check, each with a new non-ASCII letter."""
    shown: list[str] = []
    seen: set[str] = set()
    for name in names:
        if len(shown) < _MOST_SHOWN and (letters := {each for each in name if not each.isascii()} - seen):
            shown.append(name[:200])
            seen |= letters
    taken = f"The file is not Unicode, and was read as {in_words(code_page)}."
    if not shown:
        return f"{taken} No name depends on that. To read it in another code page, {how_to_name}."
    return f"{taken} Check these names: {'; '.join(shown)}. If they are wrong, {how_to_name}."
