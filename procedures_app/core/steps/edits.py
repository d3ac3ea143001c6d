"""Reads what a step wrote to a file, whichever tool it used."""

import re
from typing import NamedTuple

from procedures_app.core.steps.calls import StepCall, file_of, patch_of, text_argument
from procedures_app.core.steps.effects import EDIT_FILES, family
from procedures_app.core.steps.wrappers import file_name

SCRIPT_PATH = re.compile(r"\.(py|[mc]?js|ts|rb|R|pl|php)$")


class Edit(NamedTuple):
    path: str
    old: str  # Empty when the whole file was written.
    new: str


def edit_of(each: StepCall) -> Edit | None:
    if family(each.step) != EDIT_FILES:
        return None
    if each.command:
        printed = " ".join(each.command.words[1:]) if each.command.name in ("echo >", "printf >") else ""
        return Edit(file_of(each), "", each.command.here_document or printed)
    if patch := patch_of(each):
        lines = "".join(patch.split("\n*** ")[1:2]).splitlines()[1:]  # Only the patch's first file.
        old, new = ("\n".join(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "-+")
        return Edit(file_of(each), old, new)
    given = each.call.arguments if isinstance(each.call.arguments, dict) else {}
    old = text_argument(given, "old_string", "old_str", "oldText", "oldString")[1]
    new = text_argument(given, "new_string", "new_str", "newText", "newString", "content", "contents", "file_text")[1]
    return Edit(file_of(each), old, new)


def own_scripts(steps: list[StepCall]) -> list[StepCall]:
    """Return the steps that wrote a script which the episode also ran. They count as part of running it."""
    written = [(each, edit.path) for each in steps if (edit := edit_of(each)) and SCRIPT_PATH.search(edit.path)]
    if not written:
        return []
    run = {file_name(word) for each in steps if each.command and not edit_of(each) for word in each.command.words}
    made = {path for each, path in written if (edit := edit_of(each)) and not edit.old and file_name(path) in run}
    return [each for each, path in written if path in made and not re.search(r"(^|/)test_|_test\.", path)]
