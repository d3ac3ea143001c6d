"""What a project's own AGENTS.md or CLAUDE.md says, as far as its runs show."""

import re
from collections.abc import Iterable, Iterator

from procedures_app.core.learning.lessons.types import InstructionChange
from procedures_app.core.steps.calls import StepCall, file_of
from procedures_app.core.steps.edits import Edit, edit_of
from procedures_app.core.steps.effects import READ_FILES, family
from procedures_app.core.text.words import terms
from procedures_app.core.transcripts.content import as_text
from procedures_app.core.transcripts.transcript import Transcript

_LONGEST = 40_000
_SHARE_SAID = 0.6  # A passage says a rule if it has this share of the rule's words.
_GIVEN_BY_THE_HOST = "instructions"
_PROJECT_FILE = re.compile(r"(?:^|[/\\])((?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md|\.cursorrules)$")
_PERSONAL_FILE = re.compile(r"(^~|^/root|/(home|Users)/[^/]+)/\.(claude|codex|gemini)/")
_NOTES = re.compile(r"(?i)(SKILL\.md|CLAUDE\.local\.md|/memor(y|ies)/[^/]+|/rules/[^/]+\.mdc?)$")
_LINE_START = re.compile(r"^\s*(\d+[→\t])?\s*([-*]|\d+\.)?\s*")


def is_for_agents(path: str) -> bool:
    """Whether a file is one in which an agent keeps what it was told to remember."""
    return bool(_PROJECT_FILE.search(path) or _NOTES.search(path))


def plain_line(line: str) -> str:
    """Return a line without its number or its bullet."""
    return _LINE_START.sub("", line).strip()


def added_lines(edit: Edit) -> list[str]:
    old = set(edit.old.splitlines())
    lines = (plain_line(line) for line in edit.new.splitlines() if line not in old)
    return [line for line in lines if line.count(" ") > 2 and not re.match(r"#|(name|description|type): ", line)]


def instruction_changes(transcript: Transcript, steps: list[StepCall]) -> Iterator[InstructionChange]:
    if transcript.project_instructions:
        yield InstructionChange(
            file=_GIVEN_BY_THE_HOST, is_whole=True, passages=_passages(transcript.project_instructions)
        )
    for each in steps:
        path = file_of(each)
        if each.failed or not (named := _PROJECT_FILE.search(path)) or _PERSONAL_FILE.search(path):
            continue
        if edit := edit_of(each):
            yield InstructionChange(
                file=named[1], is_whole=not edit.old, passages=_passages(edit.new), removed=_passages(edit.old)
            )
        elif family(each.step) == READ_FILES and (passages := _passages(as_text(each.call.result or ""))):
            yield InstructionChange(file=named[1], is_whole=True, passages=passages)


def _passages(text: str) -> list[list[int]]:
    return [sorted(words) for line in text[:_LONGEST].splitlines() if len(words := terms(line)) > 1]


class Instructions:
    """The files as the latest runs left them."""

    def __init__(self, changes: Iterable[InstructionChange]) -> None:
        self._files: dict[str, set[frozenset[int]]] = {}
        for change in changes:
            kept = set() if change.is_whole else self._files.get(change.file, set())
            self._files[change.file] = kept - set(map(frozenset, change.removed)) | set(map(frozenset, change.passages))

    def reason_against(self, whole: str, part: str = "") -> str:
        """Return a reason to leave a lesson out if one line has every word of `whole`, and most of those of `part`."""
        needed, wanted = terms(whole), terms(part)
        for file, passages in self._files.items():
            if needed | wanted and any(
                needed <= passage and len(wanted & passage) >= _SHARE_SAID * len(wanted) for passage in passages
            ):
                verb = "say" if file == _GIVEN_BY_THE_HOST else "says"
                return f"The project's own {file} already {verb} this."
        return ""
