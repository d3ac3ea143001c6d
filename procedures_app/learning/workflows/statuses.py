"""What came of a run: the procedures that it is evidence for, or why there are none."""

from collections.abc import Iterable

from procedures_app.models import Evidence, Procedure, Run


def supported_procedures(runs: Iterable[Run]) -> dict[int, list[Procedure]]:
    """Return, by run, the procedures that its episodes and routines are evidence for. Its main task's comes first."""
    found: dict[int, list[Procedure]] = {run.pk: [] for run in runs}
    rows = Evidence.objects.filter(run__in=list(found), succeeded=True, counts=True, procedure__isnull=False)
    pairs = dict.fromkeys(rows.order_by("-is_main", "first_call").values_list("run", "procedure"))
    procedures = Procedure.objects.in_bulk({procedure for _, procedure in pairs})
    for run, procedure in pairs:
        found[run].append(procedures[procedure])
    return found


def reason_of(run: Run, supported: list[Procedure]) -> str:
    """Return why a run waits, was skipped or failed, or is evidence for nothing though it was learned from."""
    if run.status != Run.Status.LEARNED or supported:
        return run.reason
    if run.success is None or run.episode_labels:  # Its main task may not be one that succeeded.
        return "What succeeded in it counts once it comes up in another run."
    return "Its main task has not come up in another run yet."
