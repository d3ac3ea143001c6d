"""Takes the sentences that a user typed in a run, each weighed by its wording and by what the agent did next."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from procedures_app.core.learning.lessons.instruction_files import added_lines, is_for_agents
from procedures_app.core.learning.lessons.types import Statement
from procedures_app.core.learning.lessons.wording import (
    AGENTS_FILE,
    STANDING,
    has_a_subject,
    is_a_reminder,
    is_everyday,
    weight_of,
)
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.edits import edit_of
from procedures_app.core.steps.effects import is_exploration
from procedures_app.core.text.host_text import typed_text
from procedures_app.core.transcripts.transcript import Transcript

_LONGEST_TURN = 3_000  # A longer one is a pasted document or a log.
_LONG_TURN = 700
_SHORT_TURN = 140  # A shorter one is quoted whole.
_LONGEST_QUOTE = 240
_MOST_WRITTEN_LINES = 2
_REFUSAL = re.compile(r"(?s)The user doesn't want to proceed.{0,300}?the user said:\s*(.+?)(\n\nNote: |$)")
_ASKS_TO_NOTE = re.compile(rf"(?i)remember|memori[sz]e|(note|write|add|put|save) (this|that|it)|{AGENTS_FILE}")
_ACCEPTS_A_CORRECTION = re.compile(r"(?i)you'?re (\w+ )?right|\bsorry|apolog|my (mistake|bad)|\bnoted\b|going forward")
_WHERE_TO_NOTE_IT = re.compile(
    rf"(?i)^.*({AGENTS_FILE}|skill|memory)\b.{{0,80}}?\b(that|mention|says?|sure)[,:]? (makes? sure,? )?(?=.{{30}})"
)
_PASTED = re.compile(r"(?s)```.*?(```|$)|<(\w+)>.*?(</\2>|$)")
_LIST_MARK = re.compile(r"^\s*([-*•]|\d{1,2}[.)]?)\s+|\\$")
_NOT_PROSE = re.compile(r"^[^\w`\"'(¿¡「]|^[!-~]+$|\t| {3}|[{};]$|^\S+: (.*: |\S+$)")
_BETWEEN_SENTENCES = re.compile(r"(?<=[^.][.!?]) +|(?<=[。！？])")
_BETWEEN_ORDERS = re.compile(r"(?i)[,;] +(?:(?:and|but|then|also) )*| and (?:then |also )?")


class _Words(NamedTuple):
    text: str
    calls_before: int
    turn: int | None = None
    call: int | None = None  # A call that the user refused with these words.
    answer: str = ""


def statements_in(transcript: Transcript, steps: list[StepCall], copied_calls: int) -> Iterator[Statement]:
    """Yield the user's sentences, still unmasked."""
    said = sorted(_users_words(transcript), key=lambda each: each.calls_before)
    ends = [each.calls_before for each in said[1:]] + [len(transcript.tool_calls)]
    notes = [(each.index, edit) for each in steps if (edit := edit_of(each)) and is_for_agents(edit.path)]
    # Whoever talks to an agent that has no shell and no files may be a customer, whose wishes are nobody else's rules.
    is_on_files = any(each.command or is_exploration(each.step) or edit_of(each) for each in steps)
    for words, end in zip(said, ends, strict=False):
        if words.calls_before < copied_calls:
            continue
        written = [(call, edit) for call, edit in notes if words.calls_before <= call < end]
        sentences = list(filter(has_a_subject, _sentences(words.text)))
        if written and not sentences and len(words.text) < _SHORT_TURN and _ASKS_TO_NOTE.search(words.text):
            for line in added_lines(written[0][1])[:_MOST_WRITTEN_LINES]:
                yield Statement(text=_cut(line), turn=words.turn, call=written[0][0], weight=STANDING + 1, is_own=False)
        for sentence, weight in _weighed(sentences, words, was_written=bool(written)):
            is_a_follow_up = words.calls_before and not is_everyday(sentence)
            if weight >= STANDING or (is_on_files and (weight or is_a_follow_up)):
                quoted = _cut(_WHERE_TO_NOTE_IT.sub("", sentence))
                source = crc32(words.text.encode(errors="replace"))
                whole = Statement(text=quoted, source=source, turn=words.turn, call=words.call, weight=weight)
                yield from [whole, *(_clauses(whole) if is_on_files and words.calls_before else ())]


def _users_words(transcript: Transcript) -> Iterator[_Words]:
    for at, turn in enumerate(transcript.turns):
        if turn.role == "user":
            answer = "".join(each.text[:200] for each in transcript.turns[at + 1 : at + 2] if each.role == "assistant")
            yield _Words(typed_text(turn.text).replace("’", "'"), turn.calls_before, turn=at, answer=answer)
    for at, call in enumerate(transcript.tool_calls):
        if refusal := _REFUSAL.match(call.error or ""):
            yield _Words(refusal[1], at + 1, call=at)


def _sentences(text: str) -> list[str]:
    if len(text) > _LONGEST_TURN or re.search(r"(?m)^#{1,4} \w", text):
        return []
    lines = (_LIST_MARK.sub("", line).strip() for line in _PASTED.sub("", text).splitlines())
    prose = [line for line in lines if line and not _NOT_PROSE.search(line)]
    if len(prose) == 1 and len(prose[0]) <= (_LONGEST_QUOTE if is_a_reminder(prose[0]) else _SHORT_TURN):
        return prose
    return [each for line in prose for each in _BETWEEN_SENTENCES.split(line) if each]


def _weight(text: str) -> float:
    """A short turn is quoted whole, and one sentence of it that is outright a rule makes it one."""
    parts = [part for part in _BETWEEN_SENTENCES.split(text) if part != text]
    return max([weight_of(text), *(w for w in map(weight_of, parts) if w >= STANDING)])


def _weighed(sentences: list[str], words: _Words, *, was_written: bool) -> Iterator[tuple[str, float]]:
    # An opening request describes a task, and the longer it is, the less of it speaks to the agent.
    is_opening = not words.calls_before and len(words.text) > _SHORT_TURN
    doubt = 0.5 * is_opening + (len(words.text) > _LONG_TURN) * (1 + is_opening)
    weights = [max(_weight(each) - doubt, 0) for each in sentences]
    heeded = 1 if was_written else 0.5 * bool(words.call is not None or _ACCEPTS_A_CORRECTION.search(words.answer))
    for sentence, weight in zip(sentences, weights, strict=True):
        yield sentence, weight + (heeded if weight and weight == max(weights) else 0)


def _clauses(sentence: Statement) -> Iterator[Statement]:
    """A rule that a user repeats is often one order among others: "fix it, keep the commits small, then push"."""
    clauses = _BETWEEN_ORDERS.split(sentence.text)
    for clause in clauses if len(clauses) > 1 and sentence.weight < STANDING else ():
        if not is_everyday(clause):
            yield sentence.model_copy(update={"text": clause, "weight": max(weight_of(clause), 0), "is_clause": True})


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rpartition(" ")[0] + " …"
