"""A procedure's mistakes stopped, as its statistics give them. They are read from the worker's counts."""

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from procedures_app.core.documents.rendering import body, estimate_tokens
from procedures_app.core.effect import wording
from procedures_app.core.effect.comparing import Count, LineCounts, Verdict
from procedures_app.core.effect.lines import Kind, lines_of
from procedures_app.core.effect.savings import saving_of, that_stop_mistakes, total_of
from procedures_app.core.learning.lessons.types import Detour
from procedures_app.models import Effect, Procedure
from procedures_app.outcomes.effect.counting import StoredCounts


class LineEffect(BaseModel):
    key: SkipJsonSchema[str] = Field(default="", exclude=True)
    text: str
    kind: Kind = Field(description="A pitfall is a `fix`. A run hits a `rule` if its user says it.")
    before: Count = Field(description="Runs that began before the line was first published.")
    after: Count = Field(description="Runs that have loaded it since.")
    verdict: Verdict
    detour: Detour | None = Field(description="What it cost a run that hit it, on average.")
    stopped: int = Field(description="An estimate, which is 0 unless the fall is clear.")
    summary: str


class Savings(BaseModel):
    runs: int = Field(description="The counted runs that loaded the procedure.")
    stopped: int
    detours: Detour = Field(description="What those mistakes would have cost.")
    own_tokens: int = Field(description="The size of the procedure's text.")
    own_tokens_read: int = Field(description="That size, once for each call of those runs and once for each answer.")
    summary: str
    note: str


def effect_of(procedure: Procedure) -> tuple[list[LineEffect], Savings | None]:
    """Return the counts for each line of the canonical version, and their total if it has any lines."""
    document = procedure.canonical.document if procedure.canonical else None
    if not document or not (lines := lines_of(document)):
        return [], None
    row = Effect.objects.filter(pk=procedure.pk).values_list("counts", flat=True).first()
    stored = StoredCounts.model_validate(row or {})
    counted = {line.key: stored.lines.get(line.key, LineCounts()) for line in lines}
    savings = {key: saving_of(counted[key], counted[key].after) for key in that_stop_mistakes(counted)}
    effects = [
        LineEffect(
            **line._asdict(),
            before=counts.before,
            after=counts.after,
            verdict=counts.verdict,
            detour=counts.detour,
            stopped=savings[line.key].stopped if line.key in savings else 0,
            summary=_summary(counts),
        )
        for line, counts in zip(lines, counted.values(), strict=True)
    ]
    total = total_of(savings.values())
    return effects, Savings(
        runs=stored.loaded_by,
        **total._asdict(),
        own_tokens=estimate_tokens(body(document)),
        note=wording.note_on(total, is_cut=stored.is_cut),
        own_tokens_read=stored.tokens_read,
        summary=f"{wording.saving_in_words(total)} {wording.own_tokens_in_words(total, stored.tokens_read)}".strip(),
    )


def _summary(counts: LineCounts) -> str:
    sentences = [wording.counts_in_words(counts)] if counts.verdict != "not_counted" else []
    sentences.append(wording.verdict_in_words(counts))
    if counts.detour:
        sentences.append(f"On average it cost such a run {wording.detour_in_words(counts.detour)}.")
    return " ".join(sentences)
