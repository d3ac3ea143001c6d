"""What one run shows about its job, as facts that hold none of its values.

run                                 true of every run
step S, acts S, repeats S           it took step S; S changed something; it took S more than once
family F                            it took one of the steps that do F
before A B                          A came before B
each S ARG                          it repeated S with different values of ARG
argument S ARG TYPE                 it gave S that argument
source S ARG KIND FROM FIELD        where the value came from
choice S ARG VALUE, flag S FLAG     a fixed option that it chose
confirmed S, asked S                the user said yes to S, or answered a question, just before it
unasked S                           it changed something without asking
subject S ARG                       the argument that names the record which S changed
needs S FROM FIELD VALUE            the state in which FROM had shown the record that S changed
returns S FIELD, state S FIELD VALUE    what came back from S
checked S, reported                 after the last change it took S; it told the user
error S TEXT, fixed S TEXT HOW WHAT     an error, and what then worked
word W                              the request had this word
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

from procedures_app.core.mining.arguments import argument_facts
from procedures_app.core.mining.effects import acts, family, way
from procedures_app.core.mining.grouping import Sketch
from procedures_app.core.mining.placeholders import Placeholders, opening_request
from procedures_app.core.mining.requests import gist
from procedures_app.core.mining.steps import loaded_name, split_step, steps_of
from procedures_app.core.mining.stumbles import CHECKS, Visit, stumbles
from procedures_app.core.mining.tally import fact
from procedures_app.core.mining.values import TOPICS, is_field, leaves
from procedures_app.core.mining.words import content_words, terms
from procedures_app.core.runs.transcript import Transcript

AGAIN = " (again)"  # Marks a step that is taken once more after a change, to see its effect.
_LONG_REQUEST = 1_000
_MOST_STEPS = 40
_MOST_FACTS = 1_500
_YES = re.compile(r"\b(yes|yeah|yep|confirm(ed)?|proceed|go ahead|approved?|do it|sounds good|correct)\b", re.I)


@dataclass(frozen=True)
class Observation:
    sketch: Sketch
    facts: dict[str, int]  # Each with the index of the call that shows it.
    example: str  # The request, short and with placeholders.
    invoked: frozenset[str]  # The procedures that the agent loaded.


def observe(transcript: Transcript) -> Observation:
    visits, placeholders = _visits(transcript), Placeholders(transcript)
    request = opening_request(transcript)
    example = gist(placeholders.generalise(request))
    facts = {"run": 0} | {fact("word", word): 0 for word in content_words(example)}
    for found in (
        _step_facts(visits),
        _conversation_facts(visits, transcript),
        stumbles(visits, placeholders),
        argument_facts(visits, transcript, placeholders),
    ):
        for key, index in found:
            if len(facts) < _MOST_FACTS:
                facts.setdefault(key, index)
    # What the agent searched for is the request again, in plainer words.
    topics = [leaf.text for visit in visits[:5] for leaf in leaves(visit.call.arguments) if leaf.field in TOPICS]
    asked = terms(placeholders.without_values(request)) | terms(placeholders.without_values(" ".join(topics)), 6)
    if len(request) > _LONG_REQUEST:  # After a long preamble, the task comes last.
        asked |= terms(placeholders.without_values(request[-_LONG_REQUEST // 2 :].partition(" ")[2]))
    last_call = len(transcript.tool_calls)
    names = frozenset(filter(None, map(loaded_name, transcript.tool_calls)))
    turns = [turn.text for turn in transcript.turns if turn.role == "user" and turn.calls_before < last_call][:10]
    said = terms(" ".join(map(placeholders.without_values, turns)), 40) if len(turns) > 1 else frozenset()
    return Observation(_sketch(visits, facts, asked, said), facts, example, names)


def _visits(transcript: Transcript) -> list[Visit]:
    defined = {tool.name: tool for tool in transcript.tool_definitions}
    acting: dict[str, bool] = {}
    visits = []
    for index, call in enumerate(transcript.tool_calls):
        for step in steps_of(call):
            if step not in acting:
                acting[step] = acts(step, defined.get(call.tool))
            visits.append(Visit(step, index, call, acting[step]))
    # In a sprawling run, keep what changed something before what was only read.
    kept = set(sorted(acting, key=lambda step: not acting[step])[:_MOST_STEPS])
    return [visit for visit in visits if visit.step in kept]


def _sketch(visits: list[Visit], facts: dict[str, int], asked: frozenset[int], said: frozenset[int]) -> Sketch:
    changes = {way(visit.step) for visit in visits if visit.acts and not visit.failed}
    settings = set()
    for kind, *parts in (key.split("\t") for key in facts):
        if kind == "argument" and parts[0] in changes and family(parts[0]) == parts[0]:
            settings.add(fact(*parts[:2]))
        elif kind == "choice" and parts[1] != "reason":
            settings.add(fact(*parts))
    tools = frozenset(way(visit.step) for visit in visits if not (visit.acts and visit.failed))
    return Sketch(frozenset(changes), tools, frozenset(map(Sketch.checksum, settings)), asked, said)


def _step_facts(visits: list[Visit]) -> Iterator[tuple[str, int]]:
    # A change that was refused is no step of the job; nor is a look-up that never worked, unless it is a check.
    taken = [visit for visit in visits if not visit.failed or CHECKS.search(split_step(visit.step)[1])]
    changes = [at for at, visit in enumerate(taken) if visit.acts]
    places: dict[str, int] = {}
    given: dict[str, list[Any]] = defaultdict(list)
    for at, visit in enumerate(taken):
        step, earlier = visit.step, given[visit.step]
        same = visit.call.arguments in earlier[:20] or bool(CHECKS.search(split_step(step)[1]))
        if earlier and same and not visit.acts and any(places[step] < change < at for change in changes[:50]):
            places[step + AGAIN] = at
        else:
            places.setdefault(step, at)
            earlier.append(visit.call.arguments)
        if changes and at > changes[0] and not visit.acts and not visit.failed and (same or at > changes[-1]):
            yield fact("checked", step), visit.index
    for step, at in places.items():
        index = taken[at].index
        yield fact("step", step), index
        yield fact("family", way(step)), index
        if taken[at].acts:
            yield fact("acts", step), index
        if len(calls := given.get(step, [])) > 1:
            yield fact("repeats", step), index
            if isinstance(calls[0], dict) and isinstance(calls[1], dict):
                varied = [key for key in calls[0] if is_field(key) and calls[0][key] != calls[1].get(key)]
                yield from ((fact("each", step, key), index) for key in varied)
    for first, second in combinations(sorted(places, key=places.__getitem__), 2):
        yield fact("before", first, second), taken[places[second]].index


def _conversation_facts(visits: list[Visit], transcript: Transcript) -> Iterator[tuple[str, int]]:
    turns = transcript.turns
    answers = {
        answer.calls_before: "confirmed" if _YES.search(answer.text[:300]) else "asked"
        for question, answer in pairwise(turns)
        if (question.role, answer.role) == ("assistant", "user") and (question.calls_before or answer is not turns[1])
    }
    done, answer = 0, None
    for visit in visits:
        answer = next((answers[at] for at in range(visit.index, done - 1, -1) if at in answers), answer)
        done = visit.index + 1
        if not visit.acts:
            answer = None
        elif answer:  # One yes covers the changes that follow it without a break.
            yield fact("asked", visit.step), visit.index
            yield fact(answer, visit.step), visit.index
        elif turns:
            yield fact("unasked", visit.step), visit.index
    if visits and any(turn.role == "assistant" and turn.calls_before > visits[-1].index for turn in turns):
        yield "reported", visits[-1].index
