"""Removing a text from what the worker has learned, or it would write it into a draft or a suggestion again."""

from typing import TypeVar

from procedures_app.core.mining.tally import wording
from procedures_app.core.scrubbing import Scrubber
from procedures_app.models import Evidence, Lesson, Rewording, Suggestion

_Value = TypeVar("_Value")


def evidence_holding(team_id: int, scrubber: Scrubber) -> list[int]:
    """It reads a row for each run, so call it before taking the team's lock."""
    rows = Evidence.objects.filter(run__team_id=team_id).values_list("pk", "facts", "example")
    return [pk for pk, facts, example in rows.iterator() if scrubber.finds_in_any_case([*map(wording, facts), example])]


def unlearn(team_id: int, scrubber: Scrubber, evidence_ids: list[int]) -> None:
    """The caller holds the team's lock."""
    holds = scrubber.finds_in_any_case

    def clean(facts: dict[str, _Value]) -> dict[str, _Value]:
        return {key: value for key, value in facts.items() if not holds(wording(key))}

    for evidence in Evidence.objects.in_bulk(evidence_ids).values():
        evidence.facts, evidence.example = clean(evidence.facts), "" if holds(evidence.example) else evidence.example
        evidence.save(update_fields=["facts", "example"])
    for lesson in Lesson.objects.filter(procedure__team_id=team_id):
        if holds([*map(wording, [*lesson.successes, *lesson.failures]), lesson.claims, lesson.examples]):
            lesson.successes, lesson.failures = clean(lesson.successes), clean(lesson.failures)
            lesson.claims = {text: claim for text, claim in lesson.claims.items() if not holds([text, claim])}
            lesson.examples = [text for text in lesson.examples if not holds(text)]
            lesson.edition += 1
            lesson.save()
    for rewording in Rewording.objects.filter(procedure__team_id=team_id):
        if holds(rewording.wording):
            rewording.delete()
    for suggestion in Suggestion.objects.filter(procedure__team_id=team_id):
        if holds([suggestion.message, suggestion.evidence, suggestion.change]):
            suggestion.delete()
