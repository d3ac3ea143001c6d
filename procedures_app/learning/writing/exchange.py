"""The questions that a model is asked to write up a procedure, and what is done with its answers.

A caller only passes prompts and replies along. Each prompt stands alone, for a call with no history. The first asks for
a proposal. A refusal gives one more try, and an accepted proposal gives its second reading.
"""

import re
from typing import Any, Literal, NamedTuple

from orgchart.actor import Actor
from orgchart.errors import Invalid, TooLarge
from procedures_app import visibility
from procedures_app.core.validation import made_storable
from procedures_app.core.writer_briefs.instructions import reply_schema
from procedures_app.core.writer_briefs.prompt import prompt_of
from procedures_app.core.writer_briefs.replies import proposal_in
from procedures_app.core.writer_briefs.second_reading import reading_schema
from procedures_app.learning.writing import reading
from procedures_app.learning.writing.briefs import brief_for
from procedures_app.learning.writing.checking import Unsupported
from procedures_app.learning.writing.proposals import propose
from procedures_app.models import Procedure, RunsWrittenUp, WriterProposal

_WRITING = re.compile(r"(write|rewrite)\.([0-9]{1,9})")
_READING = re.compile(r"read\.(applied|suggested)\.([0-9a-f]{16})")
_PART = re.compile(r"(steps|pitfalls|verification|rules)\.[0-9]{1,3}|name|description|trigger|overview|inputs|outputs")
_LONGEST_REPEATED = 30_000
_PROBLEMS_STORED = 8
_SECOND_TRY = """

You have answered this once, and the server refused the answer.

Your answer:
{answer}

The refusal:
{refusal}

Answer again in full, with JSON alone. Mend those parts or leave them out, and keep the rest as it was."""
_TAKEN = {
    "applied": "It is now the draft.",
    "suggested": "It waits as suggestions, since a person has edited or published this.",
    "declined": "The writer found nothing new to change.",
}


class Question(NamedTuple):
    step: str  # Opaque to callers, who send it back with the answer.
    prompt: str
    schema: dict[str, Any]


class Taken(NamedTuple):
    status: Literal["applied", "suggested", "declined", "refused"]  # It is final once there is no next question.
    message: str
    next: Question | None = None


def first_question(actor: Actor, procedure_id: int) -> Question:
    """Ask for a proposal or, if an exchange was interrupted before its second reading, for that reading."""
    procedure = visibility.proposable_procedure(actor, procedure_id)
    if RunsWrittenUp.objects.filter(pk=procedure_id, awaits_reading=True).exists():
        is_applied = procedure.curated_revision == 0 and procedure.state == Procedure.State.DRAFT
        if question := _reading_question(procedure, "applied" if is_applied else "suggested"):
            return question
    return _writing_question(actor, procedure, "write")


def take_answer(actor: Actor, procedure_id: int, step: str, text: str) -> Taken:
    """Take a model's raw reply. Raises `Conflict` if someone has changed the procedure since the question."""
    procedure = visibility.proposable_procedure(actor, procedure_id)
    text = made_storable(text)
    if asked := _WRITING.fullmatch(step):
        return _take_proposal(actor, procedure, int(asked[2]), text, is_last_try=asked[1] == "rewrite")
    if asked := _READING.fullmatch(step):
        claims, judged, failed = reading.take_reading(actor, procedure_id, asked[2], text)
        status: Literal["applied", "suggested"] = "applied" if asked[1] == "applied" else "suggested"
        found = f"{failed} of {judged} claims failed the second reading." if judged else "It has had no second reading."
        missed = f" {claims - judged} more had none." if 0 < judged < claims else ""
        return Taken(status, f"{_TAKEN[status]} {found}{missed}")
    raise Invalid.at("step", "Send the `step` of the question, unchanged.")


def _take_proposal(actor: Actor, procedure: Procedure, revision: int, text: str, *, is_last_try: bool) -> Taken:
    try:
        proposed = proposal_in(text, revision, is_name_fixed=procedure.versions.exists())
        status = propose(actor, procedure.pk, proposed, tries_left=0 if is_last_try else 1)
    except (Invalid, TooLarge) as refusal:
        if is_last_try:
            RunsWrittenUp.objects.update_or_create(procedure=procedure, defaults={"problem": _unquoted(refusal)})
            return Taken("refused", refusal.message)
        more = _SECOND_TRY.format(answer=text[-_LONGEST_REPEATED:], refusal=refusal.message)
        return Taken("refused", refusal.message, _writing_question(actor, procedure, "rewrite", more))
    if proposed.verdict:
        return Taken(status, f"The writer's verdict: {WriterProposal.Verdict(proposed.verdict.kind).label.lower()}.")
    procedure = visibility.proposable_procedure(actor, procedure.pk)
    return Taken(status, _TAKEN[status], None if status == "declined" else _reading_question(procedure, status))


def _writing_question(actor: Actor, procedure: Procedure, step: str, more: str = "") -> Question:
    brief = brief_for(actor, procedure.pk)
    schema = reply_schema([run["id"] for run in brief["runs"]], procedure.kind)
    return Question(f"{step}.{brief['revision']}", prompt_of(brief) + more, schema)


def _reading_question(procedure: Procedure, status: str) -> Question | None:
    claims = reading.unread_claims(procedure)
    RunsWrittenUp.objects.filter(pk=procedure.pk).update(awaits_reading=bool(claims))
    if not claims:
        return None
    step = f"read.{status}.{reading.fingerprint_of(claims)}"
    return Question(step, reading.prompt_for(procedure, claims), reading_schema())


def _unquoted(refusal: Invalid | TooLarge) -> str:
    """Say why a proposal was refused without quoting it, so that this can be kept when its runs are erased."""
    if not isinstance(refusal, Unsupported):
        return "Its text was refused twice. It was not JSON in the shape of a proposal."
    failed = [f"{each.path if _PART.fullmatch(each.path) else 'a citation'} ({each.kind})" for each in refusal.problems]
    listed = ", ".join(list(dict.fromkeys(failed))[:_PROBLEMS_STORED])
    return f"Its text was refused twice. The runs do not bear out: {listed}."
