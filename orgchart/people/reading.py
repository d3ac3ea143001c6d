"""An org chart from a CSV file, as spreadsheets save one."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import chardet

from orgchart.errors import Invalid, TooLarge
from orgchart.people.plan import Entry

MOST_BYTES = 10 * 2**20
_MOST_ROWS_ABOVE = 50
_DELIMITERS = ",;\t|"
# Besides Unicode, Excel writes the code page of the Windows that it runs on.
CODE_PAGES = {
    **{"cp1252": "Western European", "cp1250": "Central European", "cp1257": "Baltic", "cp1254": "Turkish"},
    **{"cp1251": "Cyrillic", "cp1253": "Greek", "cp1255": "Hebrew", "cp1256": "Arabic", "cp874": "Thai"},
    **{"cp932": "Japanese", "cp949": "Korean", "gb18030": "Simplified Chinese", "cp950": "Traditional Chinese"},
}
# These are read only when they are named. As candidates they win over Western European in a short file, and turn
# Muñoz into Muńoz or Zoë into Zoė.
_NEVER_GUESSED = {"cp1250", "cp1257", "cp1253", "cp1256"}
_DETECTED = {"utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", *CODE_PAGES} - _NEVER_GUESSED
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Without case, spaces or punctuation. Where a file has several for one value, the first here wins.
_HEADINGS = {
    "email": ("workemail", "email", "emailaddress", "employeeemail", "mail"),
    "name": ("fullname", "name", "displayname", "employeename"),
    "role": ("jobrole", "role"),
    "manager": ("manageremail", "managersemail", "manageremailaddress", "manager", "reportsto"),
}


class Sheet(NamedTuple):
    entries: list[Entry]
    ignored_columns: list[str]


def read_csv(data: bytes, encoding: str = "") -> Sheet:
    """Rows are numbered as a spreadsheet shows them. The values are checked when they are imported."""
    text = _text_of(data, encoding)
    delimiter, start, headings = _header(text)
    columns, entries = _columns(headings, start), []
    for number, cells in islice(_rows(text, delimiter), start, None):
        if not any(cells) or cells == headings:
            continue
        if any(cells[len(headings) :]):
            raise Invalid(f"Row {number} has more cells than the header. Put quotes around a value with {delimiter!r}.")
        cells += [""] * (len(headings) - len(cells))
        entries.append(Entry(**{field: cells[index] for field, index in columns.items()}, place=f"row {number}"))
    return Sheet(entries, [each for index, each in enumerate(headings) if each and index not in columns.values()])


def _text_of(data: bytes, encoding: str) -> str:
    if encoding and encoding not in CODE_PAGES:
        raise Invalid.at("encoding", f"Use one of {', '.join(CODE_PAGES)}. A Unicode file needs none.")
    if len(data) > MOST_BYTES:
        raise TooLarge(f"The file is over the limit of {MOST_BYTES // 2**20} MB.")
    if data.startswith(_WORKBOOKS):
        raise Invalid("This is a workbook or a zip, not a CSV file. Save it as 'CSV UTF-8'.")
    try:
        text = data.decode(
            encoding or chardet.detect(data, max_bytes=MOST_BYTES, include_encodings=_DETECTED)["encoding"] or ""
        )
    except (LookupError, UnicodeError):
        raise Invalid("The file could not be read as text. Save it as 'CSV UTF-8'.") from None
    if not text.strip():
        raise Invalid("The file is empty.")
    return text


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    number = 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise Invalid(f"Row {number + 1} could not be read ({error}). Check its quotation marks.") from None


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter and the row that give the most known headings. Titles and notes may stand above it."""
    best, most = None, 0
    for delimiter in _DELIMITERS:
        with suppress(Invalid):  # The wrong delimiter can make nonsense of the quotes.
            for number, cells in islice(_rows(text, delimiter, strict=False), _MOST_ROWS_ABOVE):
                keys = set(map(_key, cells))
                known = [field for field, names in _HEADINGS.items() if keys.intersection(names)]
                # A header of one column can be split by any delimiter, so the one that splits it most is right.
                score = len(known) * 2 + (len(cells) > 1)
                if "email" in known and score > most:
                    best, most = (delimiter, number, cells), score
                if any("@" in cell for cell in cells) and best and number > best[1]:
                    break
    if best is None:
        raise Invalid("The file has no column headed 'email'. Start it with the row: email,name,role,manager")
    return best


def _columns(headings: list[str], number: int) -> dict[str, int]:
    keys, columns = list(map(_key, headings)), {}
    for field, names in _HEADINGS.items():
        if name := next((name for name in names if name in keys), None):
            columns[field] = keys.index(name)
            if keys.count(name) > 1:
                raise Invalid(f"Row {number} has two columns headed {headings[columns[field]]!r}. Keep one.")
    return columns
