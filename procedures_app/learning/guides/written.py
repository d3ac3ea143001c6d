"""How a writer's lines and the lessons that rules found give way to one another."""

from collections.abc import Sequence

from procedures_app.models import Lesson, Procedure, RunsWrittenUp

SAID_BY_A_WRITER = "A written line stands for it."
LEFT_BY_A_WRITER = "The writer left it out."
_DECIDED = "A curator has decided on a lesson that it stands for."
_ALREADY_IN = "The guide already has a lesson that it stands for."


def settle(lessons: Sequence[Lesson], *, is_edited: bool) -> None:
    """Set aside, without saving, the found lessons that written lines stand for. A person's choice comes first."""
    found, covered = [each for each in lessons if not each.writer], set[int]()
    for line in (each for each in lessons if each.writer):
        own = [each for each in found if not set(line.stands_for).isdisjoint(each.keys)]
        is_decided = any(each.decision or each.reworded for each in own)
        line.left_out = _DECIDED if is_decided else _ALREADY_IN if is_edited and any(e.in_guide for e in own) else ""
        if line.runs:
            line.runs = max(1, len(cited_by(line)), *(each.runs for each in own))
        is_wanted = line.runs and (line.decision or not (line.left_out or line.set_aside))
        if is_wanted or line.decision == Lesson.Decision.TAKEN_OUT:
            covered.update(map(id, own))
    for lesson in found:
        if id(lesson) in covered:
            lesson.set_aside = SAID_BY_A_WRITER
        elif lesson.set_aside == SAID_BY_A_WRITER:
            lesson.set_aside = ""


def cited_by(lesson: Lesson) -> set[int]:
    return {each["run"] for each in lesson.citations}


def ask_for_writing(guide: Procedure) -> None:
    """List the guide for a writer again, because its written lines no longer cover its runs."""
    RunsWrittenUp.objects.filter(pk=guide.pk).update(runs_when_written=0, runs_when_asked=0)


def ranked(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Number the lessons in this order, but with the written ones first."""
    ordered = sorted(lessons, key=lambda each: not (each.writer and each.runs))
    for rank, lesson in enumerate(ordered):
        lesson.rank = rank
    return ordered
