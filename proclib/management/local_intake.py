"""Takes the runs in files into this installation's own database, in their order, and shows how far it is."""

from itertools import accumulate
from pathlib import Path

from tqdm import tqdm

from orgchart.actor import Actor
from orgchart.errors import Invalid, Overloaded, Refusal
from procedures_app import parallel, tasks, visibility
from procedures_app.job_kinds import KINDS
from procedures_app.management.progress import FOR_THE_WORKER
from procedures_app.models import Run
from procedures_app.runs.intake import report_run
from proclib.client.run_files.left_out import LeftOut
from proclib.run_files import ReadRun, read_run, read_run_files

MUCH_TO_READ = 5_000_000  # Bytes. Less is read in a few seconds, and each process takes one to start.
# Its slow part is done as each run is read, so storing it can go on while the next runs are.
_DONE_WHILE_READING = {"guide"}
_CALLS_HELD = 20
_STORED_IDS = 2_000  # The latest go with each run to its process. An older run is only read at more cost.


def take_in(
    actor: Actor, paths: list[Path], sizes: dict[str, int], left_out: LeftOut, *, success: bool, infer: bool
) -> tuple[set[int], int]:
    """Return the keys of the runs, and how many of them are new."""
    stored_ids = frozenset(visibility.curated_runs(actor).values_list("run_id", flat=True)[:_STORED_IDS])
    given = {"default_success": success or None}, stored_ids
    calls = ((found.place, (found, *given)) for found in read_run_files(paths, left_out.file))
    starts, total = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False)), sum(sizes.values())
    is_hidden = False if total > MUCH_TO_READ else None  # With None, only a terminal shows it.
    runs: set[int] = set()
    new = 0
    ahead: list[parallel.Made] = []
    bar = tqdm(desc="Reading", total=total, unit="B", unit_scale=True, miniters=0, disable=is_hidden, leave=False)
    with bar:
        for place, found in parallel.results(read_run, calls):
            try:
                run, is_new = _store(actor, place, found, left_out, infer=infer)
            except Refusal as refusal:
                left_out.problem(place, refusal.message)
            else:
                runs.add(run.pk)
                new += is_new
                ahead += found.ahead if isinstance(found, ReadRun) else []
            if len(ahead) >= _CALLS_HELD:
                _do_jobs(actor.team_id, ahead)
            bar.set_postfix_str(f"{len(runs):,} runs", refresh=False)
            bar.update(max(0, starts.get(place.rpartition(":")[0], 0) - bar.n))
    if ahead:
        _do_jobs(actor.team_id, ahead)
    return runs, new


def _do_jobs(team_id: int, ahead: list[parallel.Made]) -> None:
    with parallel.knowing(ahead):
        tasks.run_due_jobs(team_id, leave=KINDS.keys() - _DONE_WHILE_READING)
    ahead.clear()


def _store(actor: Actor, place: str, found: ReadRun | str, left_out: LeftOut, *, infer: bool) -> tuple[Run, bool]:
    if isinstance(found, str):
        raise Invalid(found)
    report, contents, _ = found
    report.infer |= infer
    try:
        run, is_new = report_run(actor, report, contents=contents)
    except Overloaded:
        tasks.run_due_jobs(actor.team_id, leave=FOR_THE_WORKER)
        run, is_new = report_run(actor, report, contents=contents)
    left_out.run(place, report.transcript.unread)
    return run, is_new
