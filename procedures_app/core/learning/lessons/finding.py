"""Compares the signs of a project's runs, and ranks the lessons that they bear out."""

from collections.abc import Mapping

from procedures_app.core.documents.scanning import may_override
from procedures_app.core.learning.lessons.fixes import fixes_in
from procedures_app.core.learning.lessons.instruction_files import Instructions
from procedures_app.core.learning.lessons.rules import rules_in
from procedures_app.core.learning.lessons.types import FoundLesson, Signs
from procedures_app.core.learning.lessons.usual_commands import usual_commands_in

_KINDS = (fixes_in, usual_commands_in, rules_in)
_MOST_LESSONS = 200


def find_lessons(runs: Mapping[int, Signs]) -> list[FoundLesson]:
    """Return the lessons of these runs, the strongest first. `runs` is keyed by primary key, oldest first."""
    instructions = Instructions(change for signs in runs.values() for change in signs.instructions)
    lessons = [lesson for lessons_in in _KINDS for lesson in lessons_in(runs, instructions)]
    return [_checked(each) for each in sorted(lessons, key=lambda each: (-each.strength, each.text))[:_MOST_LESSONS]]


def _checked(lesson: FoundLesson) -> FoundLesson:
    if may_override(lesson.text):
        return lesson._replace(left_out="Its words may override an agent's instructions.")
    return lesson
