"""Splits a writer's version of a person's text into small edits, each of which can be applied without the others."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from procedures_app.core.documents.diffing import PART_LABELS
from procedures_app.core.documents.document import Document
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.core.writer_briefs.parts import CLAIMS, Part, item_part, parts_of, with_keys

_ITEMS = {"steps": "step", "pitfalls": "pitfall", "verification": "check", "rules": "rule"}
_SAME_ITEM = 0.5  # An item that shares this much with one that it displaces is an edit of that one.
_LONGEST_COMPARED = 300  # Words.


class Edit(NamedTuple):
    """One change to one key. In a list of claims, `before` and `after` are items, and None adds or removes one."""

    key: str
    before: Any
    after: Any
    follows: tuple[str, ...] = ()  # The titles of the steps that come before an added one.

    @property
    def identity(self) -> str:
        """A hash that stays the same when the edit is proposed again, whatever its case and punctuation."""
        item = self.before if self.after is None else self.after
        text = item_part(self.key, item).wording if self.key in CLAIMS else str(item)
        return digest(["proposal", self.key, self.after is None, _words(text)])

    @property
    def summary(self) -> str:
        if self.key not in CLAIMS:
            return f"Change “{PART_LABELS[self.key]}”" + (f": {self.after}" if isinstance(self.after, str) else ".")
        verb = "Add" if self.before is None else "Remove" if self.after is None else "Change"
        text = item_part(self.key, self.after or self.before).text.replace("\n", ". ", self.key == "steps")
        return f"{verb} a {_ITEMS[self.key]}{' to' * (verb == 'Change')}: {text}"

    def part_in(self, written: Document) -> Part | None:
        """Return the part that this edit writes, given the writer's whole document."""
        if self.key in CLAIMS:
            return None if self.after is None else item_part(self.key, self.after)
        return next((part for part in parts_of(written) if part.key == self.key), None)


def edits_between(current: Document, keys: Mapping[str, Any]) -> list[Edit]:
    now, edits = current.model_dump(), list[Edit]()
    for key, value in keys.items():
        if key in CLAIMS:
            edits += _item_edits(key, now[key], value)
        elif value != now[key]:
            edits.append(Edit(key, now[key], value))
    return list({edit.identity: edit for edit in edits}.values())


def with_edit(document: Document, edit: Edit) -> Document:
    """Return the document with an edit of one item. It is unchanged if that item has been changed or removed since."""
    items = document.model_dump()[edit.key]
    if edit.before is not None:
        if edit.before not in items:
            return document
        at = items.index(edit.before)
        items[at : at + 1] = [] if edit.after is None else [edit.after]
    elif edit.key == "steps":
        items = [step for step in items if step != edit.after]  # A step that it has already is moved.
        earlier = [at + 1 for at, step in enumerate(items) if step["title"] in edit.follows]
        items.insert(max(earlier, default=0), edit.after)
    elif edit.after not in items:
        items.append(edit.after)
    return (
        document if document.model_copy(update={edit.key: items}).is_empty else with_keys(document, {edit.key: items})
    )


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, _words(one)[:_LONGEST_COMPARED], _words(other)[:_LONGEST_COMPARED]).ratio()


def _item_edits(key: str, old: list[Any], new: list[Any]) -> Iterator[Edit]:
    was, now = ([item_part(key, item).wording for item in items] for items in (old, new))
    gone = [at for at, wording in enumerate(was) if wording not in now]
    added = [at for at, wording in enumerate(now) if wording not in was]
    replaces: dict[int, int] = {}
    for at in added:
        scores = {each: likeness(was[each], now[at]) for each in gone if each not in replaces.values()}
        if scores and (max(scores.values()) >= _SAME_ITEM or (len(gone) == len(added) == 1 and gone == added)):
            replaces[at] = max(scores, key=scores.__getitem__)
    # Only the order of steps means anything.
    matched = [was[replaces[at]] if at in replaces else wording for at, wording in enumerate(now)]
    blocks = SequenceMatcher(None, was, matched, autojunk=False).get_matching_blocks()
    in_place = {block.b + at for block in blocks for at in range(block.size)} if key == "steps" else range(len(new))
    titles: list[str] = []
    for at, item in enumerate(new):
        if at in replaces and at not in in_place:
            del replaces[at]
        if at in replaces:
            yield Edit(key, old[replaces[at]], item)
        elif at in added or at not in in_place:
            yield Edit(key, None, item, tuple(titles))
        if key == "steps":
            titles += [item["title"], *([old[replaces[at]]["title"]] if at in replaces else [])]
    yield from (Edit(key, old[at], None) for at in gone if at not in replaces.values())


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text.casefold())
