"""Checks that the runs support a proposal. Each problem has a path and a reason, so that the writer can fix it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from procedures_app.core.documents.document import Document
from procedures_app.core.documents.scanning import scan
from procedures_app.core.text.tool_names import is_shell
from procedures_app.core.text.words import FILLER, stem
from procedures_app.core.writer_briefs.cited import Cited, CitedCall, CitedTurn, WorkflowRun, is_advice
from procedures_app.core.writer_briefs.masking import personal_data_by_shape
from procedures_app.core.writer_briefs.mentions import (
    ACTION,
    Mention,
    holds,
    holds_address,
    mentions_in,
    prose_of,
    searchable,
)
from procedures_app.core.writer_briefs.parts import CLAIMS, Citation, Part, parts_of

_WORDS_COPIED = 6
_SHARE_IN_COMMON = 0.2  # A claim that names nothing must share this much of its wording with the cited calls.
_MOST_PROBLEMS_PER_PART = 4


class Problem(NamedTuple):
    path: str
    kind: str  # Unlike `reason`, this quotes nothing, so it may be stored.
    reason: str


def new_parts(current: Document, proposed: Document) -> list[Part]:
    """Return the proposal's parts that the draft does not have already. Only those need citations."""
    known = {part.wording for part in parts_of(current)}
    return [part for part in parts_of(proposed) if part.wording not in known]


def problems_in(
    current: Document, proposed: Document, citations: list[Citation], runs: Mapping[str, WorkflowRun]
) -> list[Problem]:
    """Return a proposal's problems. `runs` has each run of the workflow that is cited or is in its brief."""
    cited, problems = _resolved(proposed, citations, runs)
    unresolved = {problem.path for problem in problems}
    inputs = {each.name.lower() for each in (*proposed.inputs, *proposed.outputs) if each.name.isidentifier()}
    said = searchable("\n".join(part.text for part in parts_of(current)))
    findings, everything = scan(proposed, {}), [each for run in runs.values() for each in run.everything]
    for part in new_parts(current, proposed):
        found = [
            Problem(part.path, "secret" if each.blocks else "instruction", each.message)
            for each in findings
            if f"{each.path}.".startswith(f"{part.path}.")
        ]
        own = cited[part.path]
        found = found or [*_personal_data(part, runs, everything), *_copied_orders(part, own, runs)]
        if part.key not in CLAIMS:
            found += _unsupported_mentions(part, everything, everything, inputs, said)
        elif part.path not in unresolved and not found:
            found = [*_citation_problems(part, own)] or [*_unsupported_mentions(part, own, everything, inputs, said)]
            found = found or [*_unrelated(part, own)]
        problems += list(dict.fromkeys(found))[:_MOST_PROBLEMS_PER_PART]
    return problems


def _resolved(
    proposed: Document, citations: list[Citation], runs: Mapping[str, WorkflowRun]
) -> tuple[dict[str, list[Cited]], list[Problem]]:
    paths, problems = {part.path for part in parts_of(proposed)}, []
    cited: dict[str, list[Cited]] = defaultdict(list)
    for citation in citations:
        path, run = part_path(citation.path), runs.get(citation.run)
        kind, number = (CitedTurn, citation.turn) if citation.call is None else (CitedCall, citation.call)
        if path not in paths:
            reason = "The draft has no such part. A path is like steps.0, and counts from 0."
        elif run is None:
            reason = f"'{citation.run}' is not one of this workflow's runs, or its contents are gone."
        elif found := [each for each in run.everything if type(each) is kind and each.number == number]:
            cited[path] += found
            continue
        elif kind is CitedTurn:
            reason = f"Give a call, or a turn of the user's. {run.id} has no such turn."
        elif number not in range(len(run.transcript.tool_calls)):
            reason = f"{run.id} has no call {number}."
        else:
            reason = f"Call {number} of {run.id} belongs to another workflow."
        problems.append(Problem(path, "citation", reason))
    return cited, problems


def part_path(path: str) -> str:
    """Normalise a citation's path to its part, so that `draft.steps[0].details` gives `steps.0`."""
    key, _, rest = re.sub(r"\[(\d+)\]", r".\1", path).removeprefix("draft.").partition(".")
    return f"{key}.{rest.partition('.')[0]}" if key in CLAIMS else key or "citations"


def _citation_problems(part: Part, cited: list[Cited]) -> Iterator[Problem]:
    def problem(reason: str) -> Problem:
        return Problem(part.path, "citation", reason)

    calls = [each for each in cited if isinstance(each, CitedCall)]
    if len(calls) < len(cited) and not part.tools:
        return  # Only a reader can tell whether a person's words, in any language, bear a claim out.
    worked = [call for call in calls if call.worked and call.run.succeeded]
    wrong = [call for call in calls if call.went_wrong or not call.run.succeeded or any(map(call.is_redone_by, calls))]
    if not calls:
        yield problem("Cite at least one call that shows this" + ("." if part.tools else ", or a turn of the user's."))
    elif part.key == "pitfalls":
        if not wrong:
            yield problem(
                "Every cited call worked. Cite the call that went wrong with the one that redid it, "
                "or the user's turn that warns of it, or say this in a step or a rule."
            )
        elif all(call.failed_temporarily for call in wrong):
            yield problem("This failure passes by itself, as a time-out or a rate limit does, so it is no rule.")
    elif not worked and part.key != "rules":  # A user may give a rule in refusing a call.
        yield problem("Cite a call that worked, in a run that succeeded.")
    for tool in part.tools if worked else ():
        if not any(call.does(tool) for call in worked):
            theirs = ", ".join(dict.fromkeys(call.tool for call in worked))
            yield problem(f"No cited call that worked is to the tool '{tool}'. They are to {theirs}.")


def _unrelated(part: Part, cited: list[Cited]) -> Iterator[Problem]:
    """Yield a problem if a part cites only shell calls, names nothing of theirs, and shares few words with them."""
    is_judged = (part.tools or part.key != "steps") and all(map(is_shell, part.tools))
    if is_judged and all(isinstance(each, CitedCall) for each in cited):
        own = _stems(part.text)
        shared = own & _stems(" ".join(f"{call.sent} {call.received}" for call in cited))
        if len(shared) < _SHARE_IN_COMMON * len(own) and all(_fault(each, cited) for each in mentions_in(part.text)):
            reason = "It has next to nothing in common with the cited calls. Name the command, field or output."
            yield Problem(part.path, "citation", reason)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in set(re.findall(r"[a-z]{3,}", text.lower())) - FILLER}


def _unsupported_mentions(
    part: Part, cited: list[Cited], everything: list[Cited], inputs: set[str], said: str
) -> Iterator[Problem]:
    """Yield a problem for each mention that is unsupported. `said` is the draft's existing text.

    A command with its arguments, or an address, must be in what is cited. A name may be anywhere in the runs or
    the draft.
    """
    for mention in mentions_in(part.text):
        is_known = (mention.kind == "name" or part.key not in CLAIMS) and _is_in(said, mention)
        is_known &= mention.kind != "command" or mention.text.lower() in said
        if is_known or (mention.kind == "name" and mention.text.lower() in inputs):
            continue
        is_a_name = mention.kind == "name" or (mention.kind == "command" and mention.text.isalnum())
        searched = everything if is_a_name and _fault(mention, cited) else cited
        if reason := _fault(mention, searched):
            yield Problem(part.path, mention.kind, reason + _where_to_find(mention, cited, everything))
        elif part.key in ("steps", "rules") and _is_only_advised(mention, searched):
            reason = f"Only a tool's result advises '{mention.text[:120]}'. Say what the agent did."
            yield Problem(part.path, "instruction", reason)


def _where_to_find(mention: Mention, cited: list[Cited], everything: list[Cited]) -> str:
    """Name a call or turn of a cited run that would bear a mention out. A weak writer does not find it by itself."""
    runs = {each.run for each in cited}
    for each in everything:
        if each.run in runs and _is_in(each.sent, mention) and not _fault(mention, [each]):
            return f" Also cite {'call' if isinstance(each, CitedCall) else 'turn'} {each.number} of {each.run.id}."
    return ""


def _is_only_advised(mention: Mention, calls: list[Cited]) -> bool:
    unsent = [token for token in mention.tokens if not any(holds(call.sent, token) for call in calls)]
    results = (call.received for call in calls if isinstance(call, CitedCall))
    lines = [line for result in results for line in result.splitlines() if unsent and holds(line, unsent[0])]
    # JSON that was cut short is one long line, in which some value is likely to read as advice.
    is_a_field = mention.kind == "name" and any(f'"{unsent[0].lower()}":' in line for line in lines)
    return bool(lines) and not is_a_field and all(map(is_advice, lines))


def _is_asked_of_the_user(mention: Mention, cited: list[Cited]) -> bool:
    """Whether a mention is only an action that the agent named in its answer to a cited turn."""
    answers = (each.received for each in cited if isinstance(each, CitedTurn) and each.run.may_serve_a_customer)
    name = called[1] if (called := ACTION.fullmatch(mention.text)) else mention.text
    return any(name.lower() in ACTION.findall(answer) for answer in answers)


def _is_in(text: str, mention: Mention) -> bool:
    return all((holds_address if mention.kind == "address" else holds)(text, token) for token in mention.tokens)


def _fault(mention: Mention, calls: list[Cited]) -> str | None:
    shown = f"'{mention.text[:120]}'"
    for token in mention.tokens:
        if not any(holds(call.sent, token) or holds(call.received, token) for call in calls):
            within = f", in {shown}," if token != mention.text else ""
            return f"'{token[:120]}'{within} is in none of the cited calls."
    if mention.kind == "address" and not any(_is_in(call.sent, mention) for call in calls):
        return f"The agent never used the address {shown} in the cited calls."
    if _is_asked_of_the_user(mention, calls):
        return None
    if mention.kind == "command" and not any(_is_in(command, mention) for call in calls for command in call.commands):
        quoted = " ".join(mention.tokens).lower()
        if not mention.may_be_output or not any(quoted in call.received_tokens for call in calls):
            return f"No cited call ran {shown}. Give a command as one call ran it."
    return None


def _personal_data(part: Part, runs: Mapping[str, WorkflowRun], everything: list[Cited]) -> Iterator[Problem]:
    def is_a_program(name: str) -> bool:
        as_run = re.compile(rf"(?m)(^\s*|[$;&|] ){re.escape(name.lower())} [\w-]")
        return any(
            as_run.search(f"{each.sent_text}\n{each.received_text}") for each in everything if is_shell(each.tool)
        )

    values = (run.masking.personal_data_in(part.text) for run in runs.values())
    what = personal_data_by_shape(part.text, is_a_program) or next((f"'{value}'" for value in values if value), None)
    if what:
        yield Problem(part.path, "personal data", f"It holds {what}, which is someone's own. Use a <placeholder>.")


def _copied_orders(part: Part, cited: list[Cited], runs: Mapping[str, WorkflowRun]) -> Iterator[Problem]:
    """Yield a problem if a part repeats an instruction from a tool's result, which is no evidence that it is right."""
    said = "\n".join(each.sent_text for each in cited if isinstance(each, CitedTurn))
    own = _word_sequences(prose_of(part.text)) - _word_sequences(said)
    for run in runs.values() if own else ():
        for number, sentence in run.orders:
            if not own.isdisjoint(_word_sequences(sentence)):
                reason = (
                    f"It repeats an instruction from the result of call {number} of {run.id}. Say what the agent did."
                )
                yield Problem(part.path, "instruction", reason)
                return


def _word_sequences(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.lower())
    return {tuple(words[at : at + _WORDS_COPIED]) for at in range(len(words) - _WORDS_COPIED + 1)}
