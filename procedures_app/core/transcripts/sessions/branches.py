"""Finds the rows of a log that do not count: those that a rewind undid, and those that were written again."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from procedures_app.core.transcripts.content import Record


def without_copies(records: list[Record], key: str, held: str = "message") -> list[Record]:
    """Leave out each row that holds the same as an earlier row, and has the same id or time under `key`."""
    first: dict[str, Record] = {}
    for row, at in records:
        has_both = row.get(key) and row.get(held)
        first.setdefault(json.dumps([row[key], row[held]]) if has_both else at, (row, at))
    return list(first.values())


def undone_rows(records: list[Record], key: str, parent: str, is_prompt: Callable[[dict[str, Any]], bool]) -> set[str]:
    """Return `undone` for one session whose rows have their id under `key`, and their parent's under `parent`."""
    rows = {str(row.get(key)): row for row, _ in records if parent in row}
    prompts = {row_id: None for row_id, row in rows.items() if is_prompt(row)}
    return undone({row_id: str(row[parent] or "") for row_id, row in rows.items()}, prompts)


def undone(parents: Mapping[str, str], prompts: Mapping[str, object]) -> set[str]:
    """Return the ids of the rows that a rewind undid, which stay in the file.

    They are each prompt that branches off the path to the last prompt, and all that followed it. Other branches are
    real work, because the result of each parallel call is a child of its own call. A first row's parent is "", and
    `prompts` has the session of each prompt, in order.
    """
    children = defaultdict(list)
    for row, parent in parents.items():
        children[parent].append(row)
    ancestors, row = set(), next(reversed(list(prompts)), "")
    while row in parents and row not in ancestors:
        ancestors.add(first := row)
        row = parents[row]
    waiting = [(child, False) for row in ancestors for child in children[row]]
    if ancestors and not row and first in prompts:  # The very first prompt can be rewound too.
        roots = [each for each in children[""] if each in prompts and children.get(each)]
        waiting += [(each, False) for each in roots if prompts[each] == prompts[first]]
    found, seen = set(), set(ancestors)
    while waiting:
        row, is_undone = waiting.pop()
        if row not in seen:
            seen.add(row)
            is_undone = is_undone or row in prompts
            found.update([row] * is_undone)
            waiting += [(child, is_undone) for child in children[row]]
    return found
