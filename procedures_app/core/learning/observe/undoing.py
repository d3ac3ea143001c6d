"""Finds the work that a run took back, such as a package that it uninstalled or an edit that it reverted."""

import re
from collections.abc import Iterator

from procedures_app.core.masking.values import leaves
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.edits import Edit, edit_of
from procedures_app.core.steps.effects import installs, is_open_ended
from procedures_app.core.steps.names import split_step
from procedures_app.core.text.words import name_words, word_set

_MAKES = word_set("create add install insert post book mkdir touch cp ln enable grant apply")
_REMOVES = word_set("delete remove uninstall rm rmdir drop purge cancel destroy disable revoke")
_RESTORES = ("git checkout --", "git restore")
_NAME = re.compile(r"\w[\w-]*(?:\.[A-Za-z]\w*)*")


def without_undone(steps: list[StepCall]) -> list[StepCall]:
    """Return the steps without those that were taken back, and without the steps that took them back."""
    kept: list[StepCall] = []
    edit_by_id = {id(each): edit for each in steps if (edit := edit_of(each))}
    for each in steps:
        undone = set(map(id, _undone_by(each, kept, edit_by_id))) if each.acts else set()
        kept = [other for other in kept if id(other) not in undone] if undone else [*kept, each]
    return kept


def _undone_by(last: StepCall, earlier: list[StepCall], edit_by_id: dict[int, Edit]) -> Iterator[StepCall]:
    operation, words = split_step(last.step)[1], last.command.words if last.command else ()
    edits = ((each, edit_by_id[id(each)]) for each in earlier if id(each) in edit_by_id)
    if back := edit_of(last):
        yield from (each for each, edit in edits if back.old and edit == (back.path, back.new, back.old))
    elif operation in _RESTORES or (operation == "git reset" and "--hard" in words):
        since = max((each.index for each in earlier if each.step.endswith("git commit")), default=-1)
        is_all = "." in words or operation == "git reset"
        if not {"--staged", "--ours", "--theirs"}.intersection(words):
            yield from (e for e, _ in edits if e.index > since and (is_all or _objects(e) & _objects(last)))
    elif _REMOVES.intersection(_verbs(last)):
        yield from _removed_by(last, earlier)


def _removed_by(last: StepCall, earlier: list[StepCall]) -> list[StepCall]:
    """Return the step that made what `last` removes, and the later steps that name it.

    A file or a table that another change drew on was scratch space, and not a mistake.
    """
    removed = _objects(last)
    for at, made in enumerate(earlier):
        edit = edit_of(made)
        is_new = not edit.old if edit else bool(_MAKES.intersection(_verbs(made))) and _is_same_kind(made, last)
        if made.acts and is_new and (gone := _objects(made, as_made=True) & removed):
            if installs(made.step) and _objects(made) - removed:
                return []  # Its other packages stay.
            using = [each for each in earlier[at + 1 :] if gone.intersection(_names(str(each.call.arguments)))]
            drew_on_it = [each for each in using if each.acts and not gone & _objects(each, as_made=True)]
            is_scratch = any(is_open_ended(each.step) or not edit_of(each) for each in drew_on_it)
            return [] if is_scratch and not installs(made.step) else [made, *using]
    return []


def _verbs(each: StepCall) -> list[str]:
    tool, operation = split_step(each.step)
    return name_words(operation or tool)


def _is_same_kind(made: StepCall, removal: StepCall) -> bool:
    """Whether two steps are about the same kind of thing, as `create_event` and `delete_event` are."""
    one, other = (set(_verbs(each)) - _MAKES - _REMOVES for each in (made, removal))
    return one <= other or other <= one


def _objects(each: StepCall, *, as_made: bool = False) -> set[str]:
    """Return the names of what a step works on. With `as_made`, those of what it makes or fills."""
    if edit := edit_of(each):
        return _names(edit.path.rpartition("/")[2])
    if table := re.search(r"[A-Z]{2} ([a-z_]+)$", each.step):
        return {table[1]} if " INDEX " not in each.step and " VIEW " not in each.step else set()
    if not each.command:  # A record is known by the id that its making returned.
        fields = leaves(each.call.result if as_made else each.call.arguments)
        given = {leaf.text for leaf in leaves(each.call.arguments)} if as_made else set()
        return {leaf.text.lower() for leaf in fields if leaf.field.lower().endswith("id") and leaf.text not in given}
    if is_open_ended(each.step):
        return set()
    typed = each.command.words
    start = max((at for at, word in enumerate(typed) if word in each.command.name.split()), default=0)
    operands = [word.rstrip("/").rpartition("/")[2] for word in typed[start + 1 :] if not word.startswith("-")]
    is_copy = each.command.name in ("cp", "ln", "mv")
    return {found[0].lower() for word in (operands[-1:] if is_copy else operands) if (found := _NAME.search(word))}


def _names(text: str) -> set[str]:
    """Return the names in a text, both whole and without their endings."""
    found = _NAME.findall(text[:20_000].replace("\\n", " ").lower())
    return {*found, *(name.partition(".")[0] for name in found)} if " " in text else set(found)
