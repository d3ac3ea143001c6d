"""Finds the failures that come back in run after run, and what cures them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import log2

from procedures_app.core.learning.lessons.faults import MOST_NAMED, Seen, fault_in
from procedures_app.core.learning.lessons.instruction_files import Instructions
from procedures_app.core.learning.lessons.quoting import usual_form
from procedures_app.core.learning.lessons.types import Citation, Cure, FoundLesson, Signs, lesson_key
from procedures_app.core.text.words import listed

FEWEST_RUNS = 3
_RARE = 0.05  # As a share of the runs.
_ADVICE = {
    "step": "run `{}` first",
    "variable": "set `{}`",
    "command": "use `{}` instead",
    "flag": "add `{}`",
    "folder": "run it in `{}`",
    "quotes": "put a pattern with `*`, `?` or `[` in {}",
}


def fixes_in(runs: Mapping[int, Signs], instructions: Instructions) -> Iterator[FoundLesson]:
    by_error = defaultdict(list)
    for run, signs in runs.items():
        for failure in signs.failures:
            by_error[failure.key, failure.in_own_script].append(Seen(run, failure))
    by_cure: dict[tuple[str, object], list[Seen]] = defaultdict(list)
    for key, seen in by_error.items():
        by_cure[seen[0].failure.cause, _joining_cure(seen) or key] += seen
    passed = [each.form for signs in runs.values() for each in signs.tried if each.passed]
    ever_passed = {form.start for form in passed} | {form.words[0] for form in passed}
    uses = Counter(name for signs in runs.values() for name in {each.form.name for each in signs.tried if each.passed})
    usual = {name for name, count in uses.items() if 2 * count > len(runs)}
    taught: set[str] = set()
    for seen in sorted(by_cure.values(), key=lambda seen: all(each.failure.in_own_script for each in seen)):
        if len({run for run, _ in seen}) >= FEWEST_RUNS and (lesson := _lesson(seen, ever_passed, instructions)):
            errors = {failure.key for _, failure in seen}
            if errors <= taught:
                lesson = lesson._replace(left_out="Another fix is for the same error.")
            elif len(lesson.runs) < _RARE * len(runs) and _is_cured_by(seen, usual):
                lesson = lesson._replace(left_out="It is rare, and its cure is the command that most runs use anyway.")
            yield lesson
            taught |= set() if lesson.left_out else errors


def _joining_cure(seen: list[Seen]) -> str:
    """Return the cure that makes an error one failure with others of its cause, if there is one.

    `tsc` and `eslint` are both missing until an install. With a wrong variable, each task's code fails in its own way.
    """
    cures = [cure for cured in _ranked_cures(seen)[:1] for cure in cured.values()]
    joining = (each for each in cures if seen[0].failure.cause or each.kind == "variable")
    return next(map(_cure_key, joining), "")


def _is_cured_by(seen: list[Seen], commands: set[str]) -> bool:
    cures = [cure for cured in _borne_out(seen)[:1] for cure in cured.values()]
    return any(cure.kind == "command" and cure.form.name in commands for cure in cures)


def _cure_key(cure: Cure) -> str:
    """What makes two cures the same. `pip install a` is not `pip install b`."""
    operands = [word for word in cure.form.words[cure.form.head :] if word[:1] != "-" and cure.kind == "step"]
    return " ".join([cure.kind, cure.form.name, *operands * ("build" not in cure.form.name)])


def _ranked_cures(seen: list[Seen]) -> list[dict[int, Cure]]:
    """Return each cure by the runs in which it worked, the likeliest first."""
    cures: dict[str, dict[int, Cure]] = defaultdict(dict)
    for run, failure in seen:
        for cure in failure.cures:
            cured = cures[_cure_key(cure)]
            if run not in cured or cure.is_sole:
                cured[run] = cure
    failing = Counter(start for _, start in {(run, failure.form.start) for run, failure in seen})

    def support(cured: dict[int, Cure]) -> float:
        # A command that itself often fails in this way is no cure.
        against = max(failing[each.form.start] * (each.kind == "command") for each in cured.values())
        return len(cured) + 0.5 * sum(each.is_sole for each in cured.values()) - against

    return sorted((cured for cured in cures.values() if support(cured) > 0), key=support, reverse=True)


def _borne_out(seen: list[Seen]) -> list[dict[int, Cure]]:
    """Return the cures that enough runs bear out.

    Most runs must, unless the error points at the set-up or the cure is a variable, which no error in code needs.
    """
    runs = len({run for run, _ in seen})
    chosen: list[dict[int, Cure]] = []
    for cured in _ranked_cures(seen):
        others = cured.keys() - {run for each in chosen for run in each}
        is_sole = not chosen and any(each.is_sole for each in cured.values())
        is_a_variable = next(iter(cured.values())).kind == "variable"
        needed = 2 if seen[0].failure.cause or is_a_variable else max(runs // 2 + 1, 2)
        if len(others) >= needed or (is_sole and (seen[0].failure.cause or is_a_variable)):
            chosen.append(cured)
    return chosen[:MOST_NAMED]


def _lesson(seen: list[Seen], ever_passed: set[str], instructions: Instructions) -> FoundLesson | None:
    cures, runs = _borne_out(seen), frozenset(run for run, _ in seen)
    fault, left_out = fault_in(seen, cures, ever_passed), ""
    if cures:
        forms = list(dict.fromkeys((next(iter(each.values())).kind, _cure_form(each)) for each in cures))
        advice = listed([_ADVICE[kind].format(form) for kind, form in forms], "or")
        fails = "fails" if fault.never_works else "can fail"
        text = f"{fault.subject} {fails} with {fault.error}. {advice[0].upper()}{advice[1:]}."
        left_out = _already_said(forms[0][1], fault.quotes, instructions)
    elif fault.never_works and fault.runs_of_the_first >= FEWEST_RUNS:
        text = f"Do not try {fault.subject}, which fails with {fault.error}."
    elif seen[0].failure.cause and len({run for run, failure in seen if not failure.in_own_script}) >= FEWEST_RUNS:
        text, left_out = f"{fault.subject} can fail with {fault.error}.", "No run shows a safe cure."
    else:
        return None
    bypass = next((cure.bypass for cured in cures for cure in cured.values() if cure.bypass), "")
    return FoundLesson(
        "fix",
        text,
        frozenset(lesson_key("fix", failure.key, *["script"] * failure.in_own_script) for _, failure in seen),
        runs,
        _citations(seen, cures),
        left_out,
        f"The cure {bypass}. A user ordered it." if bypass else "",
        (4 if cures or fault.never_works else 1) + 1.5 * log2(len(runs)),
    )


def _citations(seen: list[Seen], cures: list[dict[int, Cure]]) -> list[Citation]:
    """Cite the failures and their cures. Runs that were cured come first, and then the latest."""
    cured = {Citation(run, cure.call) for each in cures for run, cure in each.items()}
    cured_runs, failed = {each.run for each in cured}, {Citation(run, failure.call) for run, failure in seen}
    return sorted(failed | cured, key=lambda each: (each.run not in cured_runs, -each.run, each.call))


def _cure_form(cured: dict[int, Cure]) -> str:
    return usual_form((each.form for each in cured.values()), is_whole=next(iter(cured.values())).kind == "step")


def _already_said(cure: str, errors: list[str], instructions: Instructions) -> str:
    return next(filter(None, (instructions.reason_against(cure, error) for error in errors)), "")
