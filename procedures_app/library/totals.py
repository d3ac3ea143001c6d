"""Keeps each procedure's `EvidenceTotals` equal to the sum of its evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import OuterRef, Q, Subquery

from orgchart.batches import batches
from procedures_app.core.learning.facts import MetError
from procedures_app.core.learning.keys import kind_in
from procedures_app.core.learning.tally import Tally, changed_by
from procedures_app.core.learning.write.draft import with_example
from procedures_app.models import Evidence, EvidenceTotals, Run
from procedures_app.models.learning.evidence import SESSION

# A draft is rewritten after every run up to this many, and then each time that its runs grow by a tenth.
_ALWAYS_REWRITTEN = 20
_COUNTED_FIELDS = ["successes", "failures", "examples", "runs", "edition", "is_stale"]


class Contribution(NamedTuple):
    """What one run adds to one procedure."""

    succeeded: bool
    facts: Collection[str]
    example: str


Contributions = dict[tuple[int, int], Contribution]  # By procedure and `Evidence.session`.


def evidence_of_runs(run_pks: Iterable[int]) -> list[Evidence]:
    return [row for batch in batches(sorted(run_pks)) for row in Evidence.objects.filter(run__in=batch).order_by("pk")]


def evidence_with_copies(run_pks: Iterable[int]) -> list[Evidence]:
    """Return the evidence of these runs, and of every other run that is a fork or a copy of the same session."""
    wanted = set(run_pks)
    rows = {row.pk: row for row in _of_runs_and_their_copies(wanted)}
    rows |= {row.pk: row for row in _of_runs_and_their_copies({row.session for row in rows.values()} - wanted)}
    return list(rows.values())


def _of_runs_and_their_copies(run_pks: Iterable[int]) -> list[Evidence]:
    conditions = (Q(run__in=batch) | Q(original__in=batch) for batch in batches(sorted(run_pks)))
    return [row for condition in conditions for row in Evidence.objects.filter(condition).order_by("pk")]


def contributions(rows: Iterable[Evidence]) -> Contributions:
    """Return what each run adds to each procedure. Pass all of a run's rows, with those of its copies.

    A session that does one workflow five times counts once, by its first success. So do its forks and copies.
    """
    found: Contributions = {}
    for row in sorted(
        rows, key=lambda row: (row.session, not row.succeeded, not row.counts, row.run_id, row.first_call, row.kind)
    ):
        if row.procedure_id and row.counts:
            found.setdefault(
                (row.procedure_id, row.session), Contribution(row.succeeded, row.facts.keys(), row.example)
            )
    return found


def recounted(before: Contributions, after: Contributions) -> dict[int, EvidenceTotals]:
    """Return, unsaved, the totals that change when the contributions `after` replace those `before`."""
    changed: dict[int, list[int]] = defaultdict(list)
    for key in sorted({*before, *after}):
        if before.get(key) != after.get(key):
            changed[key[0]].append(key[1])
    stored = EvidenceTotals.objects.in_bulk(list(changed))
    found = {pk: stored.get(pk) or EvidenceTotals(procedure_id=pk) for pk in changed}
    for pk, runs in changed.items():
        removed, added = ([each[pk, run] for run in runs if (pk, run) in each] for each in (before, after))
        _recount(found[pk], removed, added, runs)
    return found


def save_totals(totals: Iterable[EvidenceTotals]) -> None:
    """Insert or update the totals' counts. The caller holds the team's lock."""
    EvidenceTotals.objects.bulk_create(
        totals, update_conflicts=True, unique_fields=["procedure"], update_fields=_COUNTED_FIELDS
    )


def set_matched_procedures(run_pks: Iterable[int]) -> None:
    """Set each run's `matched_procedure` and `evidence_for` from its main episode."""
    main = Evidence.objects.filter(run=OuterRef("pk"), is_main=True).values("procedure")
    for batch in batches(sorted(run_pks)):
        Run.objects.filter(pk__in=batch).update(
            matched_procedure=Subquery(main[:1]), evidence_for=Subquery(main.filter(succeeded=True, counts=True)[:1])
        )


def _recount(totals: EvidenceTotals, removed: list[Contribution], added: list[Contribution], runs: list[int]) -> None:
    had = Tally(totals.successes).runs + Tally(totals.failures).runs
    for succeeded, field in ((True, "successes"), (False, "failures")):
        changes = Counter(key for each in added if each.succeeded == succeeded for key in each.facts)
        changes.subtract(key for each in removed if each.succeeded == succeeded for key in each.facts)
        setattr(totals, field, changed_by(getattr(totals, field), changes))
    if lost := {each.example for each in removed if each.succeeded}.intersection(totals.examples):
        others = Evidence.objects.filter(procedure=totals.pk, succeeded=True, counts=True, example__in=lost)
        lost -= {text for run, text in others.values_list(SESSION, "example") if run not in runs}
        lost -= {each.example for each in added if each.succeeded}
        totals.examples = [text for text in totals.examples if text not in lost]
        replacements = Evidence.objects.filter(procedure=totals.pk, succeeded=True, counts=True)
        replacements = replacements.alias(counted_as=SESSION).exclude(counted_as__in=runs)
        for text in (
            replacements.exclude(example="").order_by("-pk").values_list("example", flat=True)[: 20 * len(lost)]
        ):
            totals.examples = with_example(totals.examples, text)
    for each in added:
        totals.examples = with_example(totals.examples, each.example) if each.succeeded else totals.examples
    totals.runs = Tally(totals.successes).runs
    totals.edition += 1
    every = 1 if had < _ALWAYS_REWRITTEN else had // 10
    has_error = any(kind_in(key) == MetError.kind for each in added for key in each.facts)
    totals.is_stale |= bool(removed) or has_error or (had + len(added)) // every > had // every
