"""Extracts what an episode left in its files: small edits, the lines of settings, and the libraries of its script."""

import re
import sys
from collections.abc import Iterator

from procedures_app.core.learning.facts import Edited, UsedInCode, WroteLine
from procedures_app.core.learning.keys import Fact
from procedures_app.core.masking.literals import literal
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.edits import Edit, edit_of, own_scripts
from procedures_app.core.steps.effects import is_open_ended

_LONGEST_LINE = 140
_MOST_LINES, _MOST_FILES = 30, 12
_LONGEST_TEXT = 20_000
_SETTINGS = re.compile(r"\.(conf|cfg|ini|toml|ya?ml|service|properties|sh|tf|sql|mk)$|(^|/)(Docker|Make)file$|^/etc/")
_IMPORT = re.compile(r"""(?m)(?:^|;)[ \t]*(?:import (\w+)|from (\w+)[\w.]* import )|require\(['"]([\w@/-]+)""")


def changed_lines(edit: Edit, hidden: Placeholders) -> tuple[str, str] | None:
    """Return the text before and after an edit that changes a line or two, or None for any other edit."""
    old, new = ([line.strip() for line in text.splitlines() if line.strip()] for text in (edit.old, edit.new))
    gone, come = " ".join(line for line in old if line not in new), " ".join(line for line in new if line not in old)
    is_small = edit.old and come and max(len(gone), len(come)) <= _LONGEST_LINE
    return (literal(gone, hidden), literal(come, hidden)) if is_small else None


def file_facts(steps: list[StepCall], hidden: Placeholders) -> Iterator[tuple[Fact, int]]:
    """Yield the facts about files that these lasting steps show, each with its call's index."""
    own, scripts = set(map(id, own_scripts(steps))), []
    files: dict[str, tuple[Edit, int]] = {}
    for each in steps:
        if (edit := edit_of(each)) and edit.path:
            files[edit.path] = _after(files[edit.path][0], edit) if edit.path in files else edit, each.index
            scripts += [(files[edit.path][0].new, each.index)] * (id(each) in own)
        elif each.command and is_open_ended(each.step):
            scripts.append((each.command.here_document or "\n".join(each.command.words), each.index))
    for edit, index in list(files.values())[-_MOST_FILES:]:
        path = literal(edit.path[:200], hidden)
        lines = [line.rstrip() for line in edit.new[:_LONGEST_TEXT].splitlines() if line.strip()]
        if changed := changed_lines(edit, hidden):
            yield Edited(path, *changed), index
        elif not edit.old and _SETTINGS.search(edit.path) and len(lines) <= _MOST_LINES:
            for at, line in enumerate(lines):
                yield WroteLine(path, at, len(line) - len(line.lstrip()), literal(line[:_LONGEST_LINE], hidden)), index
    # Earlier scripts explore or go wrong, and the very last may only check.
    for code, index in sorted(scripts[-3:], key=lambda script: len(script[0]))[-1:]:
        libraries = {name for found in _IMPORT.findall(code[:_LONGEST_TEXT]) for name in found if name}
        for name in sorted(libraries - sys.stdlib_module_names):
            yield UsedInCode("library", literal(name, hidden)), index


def _after(earlier: Edit, edit: Edit) -> Edit:
    """Join two edits of one file. If they change different places, no single change can be quoted."""
    if not edit.old:
        return edit
    if edit.old in earlier.new:
        return earlier._replace(new=earlier.new.replace(edit.old, edit.new, 1)[:_LONGEST_TEXT])
    return Edit(edit.path, "", "")
