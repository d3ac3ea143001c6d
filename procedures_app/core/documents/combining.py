"""Two people's edits of one draft, combined part by part, and within a list row by row.

A row is known by its origin: its index in the draft that the edit began from, or None if the edit added it.
"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from procedures_app.core.documents.diffing import PART_LABELS

Origins = dict[str, list[int | None]]  # For each list of a document, the origin of each row.
_Key = int | tuple[str, int]  # A row's origin, or else its text and how many like it come before.


@dataclass
class Edit:
    values: dict[str, Any]  # It may lack keys, and need not be a valid document.
    origins: Origins = field(default_factory=dict)

    def origins_in(self, start: dict[str, Any]) -> Origins:
        """Return the origins of every list. Where the edit gave none, only a row that is unchanged has one."""
        lists = {key: rows for key, rows in self.values.items() if isinstance(rows, list)}
        return {
            key: self.origins[key] if self._has_origins(key, len(start[key])) else _unchanged(start[key], rows)
            for key, rows in lists.items()
        }

    def then(self, later: "Edit") -> "Edit":
        """Return this edit and the next as one. This one must have the origins of every list."""
        steps = later.origins_in(self.values).items()
        origins = {key: [None if at is None else self.origins[key][at] for at in rows] for key, rows in steps}
        return Edit(later.values, origins)

    def _has_origins(self, key: str, rows_at_start: int) -> bool:
        if key not in self.origins or len(self.origins[key]) != len(self.values[key]):
            return False
        kept = [at for at in self.origins[key] if at is not None]
        return len(set(kept)) == len(kept) and all(0 <= at < rows_at_start for at in kept)


@dataclass
class Combined(Edit):
    """Both edits, as one edit of the other person's draft."""

    # Labels of the parts that both people changed. For those, `values` holds `mine`.
    clashes: list[str] = field(default_factory=list)


def combine(start: dict[str, Any], mine: Edit, theirs: Edit) -> Combined:
    mine, combined = Edit(start | mine.values, mine.origins), Combined({})
    my_origins, their_origins = mine.origins_in(start), theirs.origins_in(start)
    for key, value in theirs.values.items():
        label = PART_LABELS[key]
        if not isinstance(value, list):
            combined.values[key] = _value(start[key], mine.values[key], value, label, combined.clashes)
            continue
        my_rows, rows = _keyed(mine.values[key], my_origins[key]), _keyed(value, their_origins[key])
        places = {row: at for at, row in enumerate(rows)}
        if mine.values[key] != value:
            rows = _rows(start[key], my_rows, rows, label, combined.clashes)
        combined.values[key], combined.origins[key] = list(rows.values()), [places.get(row) for row in rows]
    combined.clashes = list(dict.fromkeys(combined.clashes))
    return combined


def _value(start: Any, mine: Any, theirs: Any, label: str, clashes: list[str]) -> Any:
    if mine == start:
        return theirs
    if theirs in (start, mine):
        return mine
    if all(isinstance(each, dict) for each in (start, mine, theirs)) and start.keys() == mine.keys() == theirs.keys():
        return {key: _value(start[key], mine[key], theirs[key], label, clashes) for key in start}
    clashes.append(label)
    return mine


def _rows(
    start: list[Any], mine: dict[_Key, Any], theirs: dict[_Key, Any], label: str, clashes: list[str]
) -> dict[_Key, Any]:
    rows: dict[_Key, Any] = {key: row for key, row in (theirs | mine).items() if not isinstance(key, int)}
    for index, row in enumerate(start):
        place = f"{label} ({index + 1})"
        if index in mine and index in theirs:
            rows[index] = _value(row, mine[index], theirs[index], place, clashes)
        elif (kept := mine.get(index, theirs.get(index, row))) != row:  # One removed what the other changed.
            clashes.append(place)
            rows |= {index: kept} if index in mine else {}
    order = _order([key for key in mine if key in rows], [key for key in theirs if key in rows], label, clashes)
    return {key: rows[key] for key in order}


def _order(mine: list[_Key], theirs: list[_Key], label: str, clashes: list[str]) -> list[_Key]:
    """Return the rows in the order of whoever moved them. The other person's new rows follow the same row as before."""
    shared = {key for key in set(mine) & set(theirs) if isinstance(key, int)}
    my_order, their_order = ([key for key in keys if key in shared] for keys in (mine, theirs))
    if my_order != their_order and sorted(shared) not in (my_order, their_order):
        clashes.append(f"{label} (their order)")
    order, others = (theirs, mine) if my_order == sorted(shared) else (mine, theirs)
    first: list[_Key] = []
    groups, group = {key: [key] for key in order}, first
    for key in others:
        if key in groups:
            group = groups[key]
        else:
            group.append(key)
    return first + [key for each in groups.values() for key in each]


def _keyed(rows: list[Any], origins: list[int | None]) -> dict[_Key, Any]:
    keyed: dict[_Key, Any] = {}
    added = Counter[str]()
    for row, text, origin in zip(rows, _texts(rows), origins, strict=True):
        keyed[(text, added[text]) if origin is None else origin] = row
        added[text] += origin is None
    return keyed


def _unchanged(before: list[Any], after: list[Any]) -> list[int | None]:
    """Return the origins of the rows that have the same text, except where it is in doubt which of two they were."""
    old, new = _texts(before), _texts(after)
    places = defaultdict[str, list[int]](list)
    for at, text in enumerate(old):
        places[text].append(at)
    certain = {text: iter(places[text]) for text, count in Counter(new).items() if count == len(places[text])}
    return [
        next(certain[text]) if text in certain else at if len(old) == len(new) and old[at] == text else None
        for at, text in enumerate(new)
    ]


def _texts(rows: list[Any]) -> list[str]:
    return [json.dumps(row, sort_keys=True) for row in rows]
