"""Finds a project's usual way to build, test and lint."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from procedures_app.core.learning.lessons.fixes import FEWEST_RUNS
from procedures_app.core.learning.lessons.instruction_files import Instructions
from procedures_app.core.learning.lessons.quoting import usual_form
from procedures_app.core.learning.lessons.types import Citation, FoundLesson, Signs, Tried, lesson_key
from procedures_app.core.steps.checks import CHECKS
from procedures_app.core.text.words import listed, word_set

_STRENGTH = 4.5
_RUNS_TASKS = word_set("make just mise task npm pnpm yarn bun tox nox rake")
_FIRST_GUESS = re.compile(r"(python3? -m )?pytest|(go|cargo|dotnet) (test|build|vet|clippy)( \./\.\.\.)?")


def usual_commands_in(runs: Mapping[int, Signs], instructions: Instructions) -> Iterator[FoundLesson]:
    """Yield one lesson, with each job's command that passed in the most runs, and in most of those that tried it."""
    passed: dict[tuple[str, str], dict[int, Tried]] = defaultdict(dict)
    tries = Counter(name for signs in runs.values() for name in {each.form.name for each in signs.tried})
    for run, signs in runs.items():
        for each in signs.tried:
            if each.job not in ("", "format") and each.passed:
                passed[each.job, each.form.name].setdefault(run, each)
    usual: dict[str, dict[int, Tried]] = {}
    for (job, name), by_run in sorted(passed.items(), key=_preference, reverse=True):
        if len(by_run) >= max(FEWEST_RUNS, 2 / 3 * tries[name]):
            usual.setdefault(job, by_run)
    forms = {job: usual_form(each.form for each in usual[job].values()) for job in CHECKS if job in usual}
    reasons = {job: _reason_against(form, instructions) for job, form in forms.items()}
    if jobs := [job for job in forms if not reasons[job]] or list(forms):
        yield FoundLesson(
            "rule",
            f"Use {listed([f'`{forms[job]}` to {job}' for job in jobs])}.",
            frozenset([lesson_key("usual commands")]),
            frozenset(run for job in jobs for run in usual[job]),
            sorted({Citation(run, each.call) for job in jobs for run, each in usual[job].items()}, reverse=True),
            reasons[jobs[0]],
            strength=_STRENGTH,
        )


def _reason_against(command: str, instructions: Instructions) -> str:
    return "An agent would try this first." if _FIRST_GUESS.fullmatch(command) else instructions.reason_against(command)


def _preference(item: tuple[tuple[str, str], dict[int, Tried]]) -> tuple[bool, int]:
    """A task that the project defines comes before the tool that it calls."""
    (_, name), by_run = item
    return name.split()[0] in _RUNS_TASKS, len(by_run)
