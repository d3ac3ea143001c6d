"""Takes the runs in files into this installation's own database, in their order, and shows how far it is."""

from itertools import accumulate
from pathlib import Path

from tqdm import tqdm

from orgchart.actor import Actor
from orgchart.errors import Invalid, Overloaded, Refusal
from procedures_app import parallel, tasks, visibility
from procedures_app.learning.guides.signs import signs_to_store
from procedures_app.management.progress import FOR_THE_WORKER
from procedures_app.models import Run
from procedures_app.runs.intake import report_run
from proclib.client.run_files.left_out import LeftOut
from proclib.run_files import ReadRun, read_run, read_run_files

MUCH_TO_READ = 5_000_000  # Bytes. Less is read in a few seconds, and each process takes one to start.
_STORED_IDS = 2_000  # The latest go with each run to its process. An older run is only read at more cost.


def take_in(
    actor: Actor, paths: list[Path], sizes: dict[str, int], left_out: LeftOut, *, success: bool, infer: bool
) -> tuple[set[int], int]:
    """Return the keys of the runs, and how many of them are new."""
    stored_ids = frozenset(visibility.curated_runs(actor).values_list("run_id", flat=True)[:_STORED_IDS])
    defaults = {"default_success": success or None}
    calls = ((found.place, (found, defaults, stored_ids)) for found in read_run_files(paths, left_out.file))
    starts, total = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False)), sum(sizes.values())
    is_hidden = False if total > MUCH_TO_READ else None  # With None, only a terminal shows it.
    runs: set[int] = set()
    new = 0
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
            bar.set_postfix_str(f"{len(runs):,} runs", refresh=False)
            bar.update(max(0, starts.get(place.rpartition(":")[0], 0) - bar.n))
    return runs, new


def _store(actor: Actor, place: str, found: ReadRun | str, left_out: LeftOut, *, infer: bool) -> tuple[Run, bool]:
    if isinstance(found, str):
        raise Invalid(found)
    report, contents, signs = found
    report.infer |= infer
    try:
        run, is_new = report_run(actor, report, contents=contents)
    except Overloaded:
        tasks.run_due_jobs(actor.team_id, leave=FOR_THE_WORKER)
        run, is_new = report_run(actor, report, contents=contents)
    if is_new and contents and signs is not None:
        parallel.keep(signs_to_store, (contents.text, 0), signs)
    left_out.run(place, report.transcript.unread)
    return run, is_new
