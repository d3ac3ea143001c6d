"""How long the review page takes with `semantic` and without, when its routing check has 200 long requests.

uv run --extra semantic python benchmarks/review_page.py
"""

import random
import time
from statistics import median

from matching_figures import METHODS, library

# isort: split
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from matching_sets import toole

from orgchart.actor import Actor
from orgchart.admin.pages import url_of
from orgchart.curators import add_curator
from procedures_app.core.transcripts.transcript import Report
from procedures_app.learning.requests.embedding import RECENT_RUNS
from procedures_app.models import Procedure, RequestVector
from procedures_app.runs.intake import report_run
from procedures_app.tasks import run_due_jobs

_ROUNDS = 5
_CHARACTERS = 2_000  # All that matching reads of a request.


def report(actor: Actor, run_id: str, request: str, tools: list[str]) -> None:
    calls = [{"tool": tool, "arguments": {}, "result": "ok"} for tool in tools]
    transcript = {"request": request, "tool_calls": calls}
    report_run(actor, Report.model_validate({"id": run_id, "success": True, "transcript": transcript}))


def seconds_for(browser: Client, page: str, method: str, *, says: str) -> float:
    settings.PROCLIB_EMBEDDING_MODEL = METHODS[method]
    began = time.perf_counter()
    response = browser.get(page)
    seconds = time.perf_counter() - began
    if says not in response.text:
        raise SystemExit(f"The page does not say: {says}")
    return seconds


def main() -> None:
    settings.ALLOWED_HOSTS, settings.PROCLIB_USE_BATCH_SECONDS = ["testserver"], 0
    settings.PROCLIB_EMBEDDING_MODEL = METHODS["semantic"]
    data, chance = toole(), random.Random(0)
    actor = library(data.procedures, examples=True)
    for number, thing in enumerate(["room", "desk", "car", "table", "court"]):
        report(actor, f"job-{number}", f"Book a {thing} for tomorrow", ["find_slot", "book_slot"])
    for number in range(RECENT_RUNS):
        request = " ".join(each["request"] for each in chance.sample(data.asked, 40))[:_CHARACTERS]
        report(actor, f"long-{number}", request, ["answer"])
    run_due_jobs()
    if RequestVector.objects.count() != RECENT_RUNS:
        raise SystemExit("The worker has not stored every vector.")
    add_curator(actor, "curator@example.com")
    (browser := Client()).force_login(User.objects.get())
    page, all_tried = url_of(Procedure.objects.get(source="extracted"), "review"), f"Of {RECENT_RUNS} recent requests"

    def compare(title: str, says: str) -> None:
        rounds = [
            (seconds_for(browser, page, "words", says=all_tried), seconds_for(browser, page, "semantic", says=says))
            for _ in range(1 + _ROUNDS)
        ][1:]  # The first loads the templates and the search index.
        words, semantic = (median(each) for each in zip(*rounds, strict=True))
        print(f"{title:18}words {words * 1000:.0f} ms  semantic {semantic * 1000:.0f} ms  ratio {semantic / words:.2f}")

    compare("vectors stored", all_tried)
    RequestVector.objects.all().delete()
    compare("vectors missing", f"{RECENT_RUNS} of them were matched by words alone")


if __name__ == "__main__":
    main()
