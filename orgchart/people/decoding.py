"""Decodes a CSV file's bytes, and words the warning for names that depend on the choice of code page."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from orgchart.errors import Invalid

# Besides Unicode, Excel writes the code page of the Windows that it runs on.
CODE_PAGES = {
    **{"cp1252": "Western European", "cp1250": "Central European", "cp1257": "Baltic", "cp1254": "Turkish"},
    **{"cp1251": "Cyrillic", "cp1253": "Greek", "cp1255": "Hebrew", "cp1256": "Arabic", "cp874": "Thai"},
    **{"cp932": "Japanese", "cp949": "Korean", "gb18030": "Simplified Chinese", "cp950": "Traditional Chinese"},
}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN = "cp1252"
# chardet scores names poorly. Western European is taken if it comes near the best score, and any other code page only
# if it leads clearly. Chinese names often pass for Korean.
_NEAR, _LEAD, _LEADS = 0.8, 1.5, {"cp949": 3.0}
# How Łukasz, Kamiński, Novaček, Petrović and Şafak read in Western European, whose names are rarely spelt so.
_NOT_WESTERN = re.compile(r"[£¥¯³¹][a-z]|ñ(?![aeiouáéíóúü])|[èÈ][aeiou]|i[æè]\b|[ðþÞ]")
_CHARDETS_NAMES = {"big5hkscs": "cp950"}
_MOST_SHOWN = 5


class Decoded(NamedTuple):
    text: str
    code_page: str  # Empty for Unicode and for plain ASCII, which every code page reads alike.


def decode(data: bytes, encoding: str = "") -> Decoded:
    """Decode a file in the named code page, or in the one that its bytes show. Unicode is always read as such."""
    import chardet  # Here, since it takes memory that most processes never need.

    try:
        scored = chardet.detect_all(
            data,
            ignore_threshold=True,
            max_bytes=len(data) + 1,
            include_encodings=[*_UNICODE, *([encoding] if encoding else CODE_PAGES)],
            no_match_encoding=encoding or _WESTERN,
            compat_names=False,
        )
    except ValueError:
        raise Invalid.at("encoding", f"Use utf-8, or a code page such as {', '.join(CODE_PAGES)}.") from None
    scores = {_CHARDETS_NAMES.get(name := each["encoding"] or "", name): each["confidence"] for each in scored}
    taken = next(iter(scores))
    if not encoding and taken in CODE_PAGES:
        taken = _shown_by(data, scores)
    try:
        text = data.decode(taken)
    except LookupError:
        raise Invalid("The file could not be read as text. Save it as 'CSV UTF-8'.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"The file could not be read as text: line {line} is not {in_words(taken)}."
        raise Invalid(f"{problem} Save it as 'CSV UTF-8', or name its code page.") from None
    return Decoded(text, "" if taken.startswith("utf") or text.isascii() else taken)


def _shown_by(data: bytes, scores: dict[str, float]) -> str:
    """Return the code page that the bytes show, or ask for it. `scores` has the likeliest first."""
    cells = b"\n".join(dict.fromkeys(cell for cell in re.split(rb"[,;\t\r\n]", data) if not cell.isascii()))
    readings = {name: cells.decode(name, "replace") for name in scores if name in CODE_PAGES}
    best = next(iter(readings))
    rival = next((name for name in readings if readings[name] != readings[best]), None)
    if _WESTERN in readings and not _NOT_WESTERN.search(readings[_WESTERN]):
        alike = (scores[name] for name in readings if readings[name] == readings[_WESTERN])
        if max(alike) >= _NEAR * scores[best]:
            return _WESTERN
    if rival is None or (best != _WESTERN and scores[best] >= _LEADS.get(best, _LEAD) * scores[rival]):
        return best
    pairs = zip(readings[best].split("\n"), readings[rival].split("\n"), strict=False)
    one, other = next(((one[:60], other[:60]) for one, other in pairs if one != other), ("", ""))
    raise Invalid.at(
        "encoding",
        f"The file is not Unicode, and does not show its alphabet: it has {one!r} in {in_words(best)}, and {other!r} "
        f"in {in_words(rival)}. Save it as 'CSV UTF-8', or name its code page.",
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
