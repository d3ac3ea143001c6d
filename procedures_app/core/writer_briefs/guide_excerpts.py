"""Chooses what a guide's writer reads: its lessons' evidence, and what the rules could not judge."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from procedures_app.core.learning.lessons.instruction_files import added_lines, instruction_changes, plain_line
from procedures_app.core.learning.lessons.types import Citation, Failure, Signs
from procedures_app.core.learning.lessons.wording import is_everyday, weight_of
from procedures_app.core.steps.edits import edit_of
from procedures_app.core.text.host_text import typed_text
from procedures_app.core.text.words import terms
from procedures_app.core.transcripts.content import as_text
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.excerpts import Excerpt

_MOST_FAILURES = 8
_LAST = 10  # A rank after all that users said.
_LONG_TURN, _PASTED_TURN = 500, 3_000
_LONGEST_FILE = 40_000
_LINE_NUMBER = re.compile(r"(?m)^ *\d+[→\t]")


def evidence_of(citations: Sequence[Citation]) -> list[Citation]:
    """Return the few of a lesson's citations that a brief shows: two runs' words, or one run's calls."""
    if any(each.turn is not None for each in citations):
        return list(citations[:2])
    return [each for each in citations if each.run == citations[0].run][:4]


def guide_excerpts(
    runs: Mapping[int, WorkflowRun], signs: Mapping[int, Signs], evidence: Sequence[tuple[str, bool, Citation]]
) -> Iterator[Excerpt]:
    """Yield excerpts of runs that come newest first. Each citation comes with its lesson, and whether that is in."""
    for line, is_in, (pk, call, turn) in evidence:
        if (run := runs.get(pk)) and call is not None and call in run.calls:
            yield Excerpt(0 if is_in else 2, run, "call", call, 300, 300, about=line)
        elif run and turn is not None and turn in run.turns:
            yield Excerpt(0 if is_in else 1, run, "turn", turn, _LONG_TURN)
    yield from _users_words(runs, signs)
    yield from _failures(runs, signs, {each for *_, each in evidence})


def _users_words(runs: Mapping[int, WorkflowRun], signs: Mapping[int, Signs]) -> Iterator[Excerpt]:
    """Yield each thing that users said once, but for what only moves the work along.

    Wording moves a turn up and never rules one out, because its marks are English. A short follow-up is likelier to
    hold a rule than an opening request, which describes a task.
    """
    seen: set[frozenset[int]] = set()
    for pk, run in runs.items():
        for at, turn in run.turns.items():
            text = turn.text[:_PASTED_TURN]
            if turn.role != "user" or is_everyday(text):
                continue
            if (words := terms(text)) not in seen:
                seen.add(words)
                marked = min(max(weight_of(text[:_LONG_TURN]), 0), 2)
                rank = 3 + 2 * (not turn.calls_before) + 4 * len(text) / _PASTED_TURN - marked
                yield Excerpt(rank, run, "turn", at, _LONG_TURN)
        # The words with which a user refused a call, and what the agent wrote down when told to remember.
        noted = {each.call for each in signs.get(pk, Signs()).statements if each.call is not None} & run.calls
        yield from (Excerpt(2.5, run, "call", call, 300, 500) for call in sorted(noted))


def _failures(runs: Mapping[int, WorkflowRun], signs: Mapping[int, Signs], shown: set[Citation]) -> Iterator[Excerpt]:
    """Yield one case of each failure that no lesson shows, with what may have cured it.

    Those that came back go first. The others fill what room is left, because one cause can give many errors.
    """
    by_error: dict[str, dict[int, Failure]] = defaultdict(dict)
    for pk, run in runs.items():
        for failure in signs.get(pk, Signs()).failures:
            if failure.call in run.calls:
                by_error[failure.key].setdefault(pk, failure)
    unshown = [same for same in by_error.values() if shown.isdisjoint(Citation(pk, e.call) for pk, e in same.items())]
    for at, same in enumerate(sorted(unshown, key=len, reverse=True)[: 2 * _MOST_FAILURES]):
        pk, failure = max(same.items(), key=lambda item: (any(e.is_sole for e in item[1].cures), bool(item[1].cures)))
        is_telling = at < _MOST_FAILURES and len(same) > 1 and bool(failure.cures or failure.cause)
        rank, about = 2.8 if is_telling else _LAST, " ".join(failure.form.words)
        passed = (e.call for e in signs[pk].tried if e.passed and e.form.name == failure.form.name)
        after = [cure.call for cure in failure.cures[:2]] or [call for call in passed if call > failure.call][:1]
        yield Excerpt(rank, runs[pk], "call", failure.call, 300, 400, about=about)
        yield from (Excerpt(rank, runs[pk], "call", call, 400, 150, about=about) for call in after)


def project_file(runs: Sequence[WorkflowRun]) -> list[tuple[WorkflowRun, str]]:
    """Return each of the project's own files of instructions as runs last saw it whole, with their later edits.

    The runs come newest first. Each text is unmasked, and comes with its run.
    """
    texts: list[tuple[WorkflowRun, str]] = []
    seen_whole: set[str] = set()
    removed_later: set[str] = set()
    for run in runs:
        for file, is_whole, text, removed in reversed(list(_instructions_in(run))):
            if file not in seen_whole:
                kept = (line for line in text[:_LONGEST_FILE].split("\n") if plain_line(line) not in removed_later)
                texts.insert(0, (run, "\n".join(kept)))
                removed_later |= removed
                seen_whole.update([file] * is_whole)
    return texts


def _instructions_in(run: WorkflowRun) -> Iterator[tuple[str, bool, str, set[str]]]:
    if run.transcript.project_instructions:
        yield "", True, run.transcript.project_instructions, set()
    for each in run.steps:
        for change in instruction_changes(Transcript(), [each]):
            edit = edit_of(each)
            text = "\n".join(added_lines(edit)) if edit else typed_text(as_text(each.call.result or ""))
            removed = set(added_lines(edit._replace(old=edit.new, new=edit.old))) if edit else set()
            yield change.file, change.is_whole, _LINE_NUMBER.sub("", text), removed
