"""Stores a writer's verdict that a draft is worth nothing, is two tasks, or repeats another."""

from collections.abc import Iterable, Mapping

from django.utils.text import Truncator

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.core.privacy.redaction import redact_json
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.masking import Masking, personal_data_by_shape
from procedures_app.core.writer_briefs.parts import Verdict
from procedures_app.models import Procedure, RunContent, RunsWrittenUp, WriterProposal

_LONGEST_REMARK = 600


def safe_remark(text: str, runs: Iterable[WorkflowRun]) -> str:
    """Return a model's remark for the reviewer, without secrets or personal data. Agents never get it."""
    text, _ = redact_json(text[: 10 * _LONGEST_REMARK])
    for run in runs:
        text = run.masking.text(text) if run.masking.personal_data_in(text) else text
    text = Masking(Transcript()).text(text) if personal_data_by_shape(text) else text
    return Truncator(" ".join(text.split())).chars(_LONGEST_REMARK)


def store_verdict(
    actor: Actor, procedure: Procedure, verdict: Verdict, runs: Mapping[int, WorkflowRun], writer: str
) -> None:
    """Replace the procedure's verdict. Its reason must have been made safe, and the caller holds the team's lock."""
    others = visibility.proposable_procedures(actor).filter(name=verdict.of or "").exclude(pk=procedure.pk)
    repeated = others.filter(project=procedure.project_id).first() or others.first()
    shown = RunsWrittenUp.objects.filter(pk=procedure.pk).values_list("shown_runs", flat=True).first() or []
    withdraw_verdict(procedure)
    WriterProposal.objects.create(
        procedure=procedure,
        is_applied=False,
        verdict=verdict.kind,
        repeats=repeated if verdict.kind == "repeats" else None,
        draft={},
        parts=[{"wording": f"verdict\n{verdict.reason}", "writer": writer, "citations": []}],
    ).runs.add(*runs, *RunContent.objects.filter(pk__in=shown).values_list("pk", flat=True))


def withdraw_verdict(procedure: Procedure) -> None:
    procedure.proposals.exclude(verdict="").delete()
