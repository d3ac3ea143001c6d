"""Turns a run into one `Observation` per episode."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from procedures_app.core.learning.boilerplate import RequestMarks
from procedures_app.core.learning.facts import (
    AskedWith,
    Chose,
    LoadedSkill,
    Passed,
    Ran,
    Repeated,
    WasAConversation,
    WasAnEpisode,
)
from procedures_app.core.learning.keys import Fact, joined
from procedures_app.core.learning.observe.facts import facts_of
from procedures_app.core.learning.signature import RunSignature
from procedures_app.core.masking.literals import literal
from procedures_app.core.masking.placeholders import Placeholders, opening_request
from procedures_app.core.masking.values import TOPICS, leaves
from procedures_app.core.steps.calls import StepCall, loaded_skill, step_calls
from procedures_app.core.steps.edits import edit_of, own_scripts
from procedures_app.core.steps.effects import canonical_step, is_exploration, prepares
from procedures_app.core.steps.episodes import Episode, episodes, with_users_words
from procedures_app.core.text.host_text import passages, without_passages
from procedures_app.core.text.requests import gist, task_statement
from procedures_app.core.text.words import content_words, terms
from procedures_app.core.transcripts.transcript import Transcript

_MOST_STEPS = 40
_LONGEST_SEQUENCE = 200
_SHORT_REQUEST = 1_000
_LONG_REQUEST = 8_000
_MOST_WORDS = 300
_MOST_PASSAGES = 300  # At each end of a request.


@dataclass(frozen=True)
class Observation:
    """What one episode shows: its signature, facts, request and steps."""

    first_call: int
    last_call: int
    is_main: bool  # Whether this episode holds more of the run's work than any other.
    is_whole_run: bool
    signature: RunSignature
    facts: dict[str, int]  # The key of each, with the index of the call that shows it.
    example: str  # The request, short and with placeholders.
    sequence: list[tuple[str, int]]  # The steps that worked, in order, each with its call's index.
    marks: RequestMarks | None  # None for a request of one sentence, which holds no boilerplate.


def observe(
    transcript: Transcript, steps: list[StepCall] | None = None, boilerplate: frozenset[int] = frozenset()
) -> list[Observation]:
    """Return an observation of each episode of a run. Pass `steps` if they have been worked out already."""
    parts = episodes(transcript, step_calls(transcript) if steps is None else steps)
    main = max(parts, key=lambda part: part.work, default=None)
    return [_observation(part, boilerplate, is_main=part is main, is_whole_run=len(parts) == 1) for part in parts]


def _observation(episode: Episode, boilerplate: frozenset[int], *, is_main: bool, is_whole_run: bool) -> Observation:
    transcript = with_users_words(episode.transcript, lambda text: without_passages(text, boilerplate))
    placeholders = Placeholders(transcript)
    steps, background = _without_background(episode.steps, is_whole_run=is_whole_run)
    request = opening_request(transcript)
    example = gist(placeholders.generalise(task_statement(request)))
    facts = dict[Fact, int].fromkeys([Ran(), *map(AskedWith, content_words(example))], episode.first_call)
    facts |= {} if is_whole_run else {WasAnEpisode(): episode.first_call}
    facts |= facts_of(steps, background, transcript, placeholders)
    later = [
        turn.text
        for turn in transcript.turns
        if turn.role == "user" and turn.calls_before <= episode.last_call and turn.text not in (request, "")
    ]
    facts |= {WasAConversation(): episode.first_call} if later else {}
    for at, call in enumerate(transcript.tool_calls, episode.first_call):
        facts |= {LoadedSkill(literal(name, placeholders)): at} if (name := loaded_skill(call)) else {}
    signature = RunSignature(
        *_actions(steps, facts),
        asked=_asked(request, steps, placeholders),
        said=terms(placeholders.without_values(" ".join(later)), 40),
    )
    worked = groupby((each for each in steps if not each.failed), key=lambda each: each.step)
    sequence = [(step, next(calls).index) for step, calls in worked][-_LONGEST_SEQUENCE:]
    marks = _marks(episode, signature, boilerplate)
    keys = {fact.key: call for fact, call in facts.items()}
    return Observation(
        episode.first_call, episode.last_call, is_main, is_whole_run, signature, keys, example, sequence, marks
    )


def _marks(episode: Episode, signature: RunSignature, boilerplate: frozenset[int]) -> RequestMarks | None:
    turns = episode.transcript.turns
    opening = [turn.text for turn in turns if turn.role == "user" and turn.calls_before <= episode.first_call]
    found = passages("\n".join(dict.fromkeys([episode.transcript.request, *opening])))
    if len(found) < 2:
        return None
    ends = frozenset([*found[:_MOST_PASSAGES], *found[-_MOST_PASSAGES:]])
    scripts = set(map(id, own_scripts(episode.steps)))
    edits = (edit_of(each) for each in episode.steps if id(each) not in scripts)
    files = sorted({edit.path.rpartition("/")[2] for edit in edits if edit and edit.path})[:_MOST_STEPS]
    steps, written = (
        frozenset(zlib.crc32(name.encode(errors="replace")) for name in names)
        for names in (signature.changes or signature.tools, files)
    )
    return RequestMarks(ends, ends & boilerplate, steps, written)


def _without_background(steps: list[StepCall], *, is_whole_run: bool) -> tuple[list[StepCall], list[StepCall]]:
    """Split steps into the workflow's own and those that only explore.

    In a run with almost no other steps, exploring is the workflow.
    """
    acting = {each.step: each.acts for each in steps if not is_exploration(each.step)}
    if len(acting) < 2 and is_whole_run:
        acting = {each.step: each.acts for each in steps}
    # In a sprawling run, keep what changed something before what was only read.
    kept = set(sorted(acting, key=lambda step: not acting[step])[:_MOST_STEPS])
    return [each for each in steps if each.step in kept], [each for each in steps if each.step not in acting]


def _actions(steps: list[StepCall], facts: Iterable[Fact]) -> tuple[frozenset[str], frozenset[str], frozenset[int]]:
    changes = {canonical_step(each.step) for each in steps if each.acts and not each.failed and not prepares(each.step)}
    tools = {canonical_step(each.step) for each in steps if not (each.acts and each.failed)}
    details: dict[str, set[tuple[str, ...]]] = {tool: set() for tool in tools if canonical_step(tool) == tool}
    for fact in facts:
        if isinstance(fact, Passed) and fact.step in details:
            details[fact.step].add((fact.kind, fact.argument))
        elif isinstance(fact, Chose) and fact.step in details:
            details[fact.step].add((fact.kind, fact.argument, fact.option))
        elif isinstance(fact, Repeated) and fact.step in details and fact.step in changes:
            details[fact.step].add((fact.kind,))
    usages = (zlib.crc32(joined(tool, *map(" ".join, sorted(details.get(tool, ())))).encode()) for tool in tools)
    return frozenset(changes), frozenset(tools), frozenset(usages)


def _asked(request: str, steps: list[StepCall], placeholders: Placeholders) -> frozenset[int]:
    if len(request) > _SHORT_REQUEST:  # A long request has few values among its words, and may state the task anywhere.
        half = _LONG_REQUEST // 2
        return terms(request[:half], _MOST_WORDS // 2) | terms(request[half:][-half:], _MOST_WORDS // 2)
    # What the agent searched for is the request again, in plainer words.
    topics = [leaf.text for each in steps[:5] for leaf in leaves(each.call.arguments) if leaf.field in TOPICS]
    return terms(placeholders.without_values(request), 100) | terms(placeholders.without_values(" ".join(topics)), 6)
