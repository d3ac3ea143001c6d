"""What a writer is shown of a guide: its lessons, the project's own file, and excerpts of its runs."""

from collections.abc import Collection
from typing import Any

from procedures_app.core.learning.lessons.types import Citation
from procedures_app.core.text.words import terms
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.cutting import cut_around, size_of
from procedures_app.core.writer_briefs.excerpts import shown_runs
from procedures_app.core.writer_briefs.guide_excerpts import evidence_of, guide_excerpts, project_file
from procedures_app.learning.guides.places import Place
from procedures_app.learning.guides.reading import latest_signs
from procedures_app.models import Lesson, Procedure

_LATEST_RUNS, _FILE_RUNS = 100, 10
_MOST_LESSONS, _MOST_DECLINED = 30, 20
_SHARE_FOR_LESSONS, _SHARE_FOR_THE_FILE = 0.2, 0.12


def shown_of(guide: Procedure, room: int) -> tuple[dict[int, WorkflowRun], dict[str, Any]]:
    """Return the runs that the brief draws on, and its `lessons`, `project_file` and `runs`."""
    signs = latest_signs(Place.of(guide).runs())
    wanted = guide.lessons.exclude(runs=0).exclude(decision=Lesson.Decision.TAKEN_OUT)
    further = set(guide.draft.further_fixes)
    loaded = {each for each in wanted if each.in_guide and each.line not in further}
    lessons = sorted(wanted, key=lambda each: each not in loaded)[:_MOST_LESSONS]
    evidence = {each: evidence_of([Citation(**cited) for cited in each.citations]) for each in lessons}
    with_file = [pk for pk, each in signs.items() if each.instructions][-_FILE_RUNS:]
    runs = runs_of(
        guide, {*list(signs)[-_LATEST_RUNS:], *with_file, *(e.run for own in evidence.values() for e in own)}
    )

    listed: list[dict[str, Any]] = []
    for lesson in lessons:
        places = [_place(each, runs[each.run]) for each in evidence[lesson] if each.run in runs]
        entry = {"kind": lesson.kind, "text": lesson.line, "runs": lesson.runs, "evidence": places}
        # The words of a rule that was left out are among the users' turns, for the writer to judge afresh.
        is_listed = lesson.in_guide or lesson.kind == Lesson.Kind.FIX
        if places and is_listed and size_of([*listed, entry]) <= _SHARE_FOR_LESSONS * room:
            listed.append(entry)
    texts = project_file([run for pk, run in runs.items() if pk in with_file])
    text = "\n".join(run.masked_speech(text) for run, text in texts)
    words = frozenset[int]().union(*(terms(each.line) for each in lessons))
    shown = {
        "lessons": listed,
        "project_file": cut_around(text, int(_SHARE_FOR_THE_FILE * room), lambda line: len(words & terms(line))),
    }
    cited = [(each.line, each in loaded, citation) for each in lessons for citation in evidence[each]]
    excerpts = guide_excerpts(runs, signs, cited)
    order = [run.id for run in runs.values()]
    excerpted = sorted(shown_runs(excerpts, room - size_of(shown)), key=lambda run: order.index(run["id"]))
    return runs, shown | {"runs": excerpted}


def declined_lines(guide: Procedure) -> list[str]:
    taken_out = guide.lessons.filter(decision=Lesson.Decision.TAKEN_OUT).exclude(runs=0)
    return [each.line for each in taken_out[:_MOST_DECLINED]]


def runs_of(guide: Procedure, run_pks: Collection[int]) -> dict[int, WorkflowRun]:
    """Return those of these runs that the guide learns from, the newest first. A lesson needs no outcome."""
    runs = Place.of(guide).runs().filter(pk__in=run_pks, is_erased=False).select_related("content")
    return {
        run.pk: WorkflowRun(run.run_id, transcript, set(range(len(transcript.tool_calls))), succeeded=True)
        for run in runs.order_by("-started_at", "-pk").iterator(10)
        if (transcript := run.transcript())
    }


def _place(citation: Citation, run: WorkflowRun) -> dict[str, Any]:
    return {"run": run.id} | ({"turn": citation.turn} if citation.call is None else {"call": citation.call})
