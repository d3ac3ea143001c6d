"""How a search's time grows from 10,000 runs to 100,000, and what the index adds to intake and to disk.

uv run python benchmarks/search.py {growth,cost}

It uses a throwaway SQLite database, or the empty database at DATABASE_URL.
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import django

HOME = tempfile.TemporaryDirectory()
os.environ |= {"PROCLIB_HOME": HOME.name, "DJANGO_SETTINGS_MODULE": "proclib.settings"}
os.environ |= {"PROCLIB_EMBEDDING_MODEL": "none"}
django.setup()

# ruff: noqa: E402
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, connections, transaction
from django.test import Client

from orgchart.actor import Actor, operator
from orgchart.admin.pages import url_of
from orgchart.curators import add_curator
from orgchart.teams import create_team
from orgchart.tokens import create_token
from procedures_app import tasks
from procedures_app.core.search.terms import terms_of_run
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.lifecycle.create import create
from procedures_app.models import Evidence, Job, Run, RunContent, RunTerms
from procedures_app.runs import intake
from procedures_app.runs.search.indexing import rows_for
from proclib.run_files import read_run_files

DATA = Path(__file__).resolve().parents[2] / "shared/data"
_ORIGINALS = 2_000  # These are made up, and the database copies them.
_ROUNDS = 5
_VOCABULARY = [f"word{number}" for number in range(5_000)]
_RARE_LINE = "Error: cannot open quokka.lock"
_SEARCHES = {  # Each with the number of runs on REST's first page.
    "A rare word": ({"q": "quokka"}, 6),
    "A rare error line": ({"q": _RARE_LINE}, 6),
    "A word of every run": ({"q": "please"}, 100),
    "A line of a tenth of the runs": ({"q": "Error: cannot open the file"}, 100),
    "Ten common words that no run has together": ({"q": "please get order id " + " ".join("abcdef")}, 0),
    "1,100 words": ({"q": " ".join(_VOCABULARY[:1_100])}, 0),
    "A procedure's name": ({"q": "cancel-order"}, 100),
    "A word of every run, with a filter that six pass": ({"q": "please", "status": "failed"}, 6),
}


def made_up(number: int, error: str | None) -> Transcript:
    chance = random.Random(number)
    words = chance.choices(_VOCABULARY, k=12) + chance.sample("abcdef", 3)
    calls = [{"tool": "get_order", "arguments": {"id": f"W{number}"}, "result": " ".join(words[4:]), "error": error}]
    return Transcript.model_validate({"request": f"Please {' '.join(words[:4])}", "tool_calls": calls})


@transaction.atomic
def store_originals(actor: Actor) -> None:
    """Store the six runs with the rare line, and then those that are copied."""
    errors = [_RARE_LINE] * 6 + [None if number % 10 else "Error: cannot open the file" for number in range(_ORIGINALS)]
    runs = {pk: made_up(pk, error) for pk, error in enumerate(errors, 1)}
    Run.objects.bulk_create(
        Run(pk=pk, team_id=actor.team_id, run_id=f"run-{pk}", status="failed" if pk <= 6 else "learned") for pk in runs
    )
    RunContent.objects.bulk_create(
        RunContent(run_id=pk, request=each.request, text=each.model_dump_json()) for pk, each in runs.items()
    )
    terms = {pk: terms_of_run(actor.team_id, each.model_dump_json()) for pk, each in runs.items()}
    RunTerms.objects.bulk_create(row for pk, each in terms.items() for row in rows_for(pk, each))
    procedure = create(actor, {"name": "cancel-order", "description": "Made up.", "steps": [{"title": "Cancel it"}]})
    shared = {"team_id": actor.team_id, "procedure": procedure, "succeeded": True, "signature": [], "facts": {}}
    Evidence.objects.bulk_create(Evidence(pk=pk, run_id=pk, **shared) for pk in runs if pk % 10 == 0)


def copy_up_to(size: int) -> None:
    """Copy the originals inside the database. Each copy gets a term of its own, so that the vocabulary grows too."""
    own_term = "terms || ' ' || ({})" if connection.vendor == "sqlite" else "terms || ({})::text::tsvector"
    with transaction.atomic(), connection.cursor() as cursor:
        for shift in range(Run.objects.count() - 6, size, _ORIGINALS):
            row_id = f"id + {shift * RunTerms.ROWS_PER_RUN}"
            changes: list[tuple[Any, str, dict[str, str]]] = [
                (Run, "id", {"run_id": f"'run-' || (id + {shift})"}),
                (RunContent, "run_id", {}),
                (RunTerms, "content_id", {"id": row_id, "terms": own_term.format(row_id)}),
                (Evidence, "run_id", {"id": f"id + {shift}"}),
            ]
            for model, key, changed in changes:
                table, columns = model._meta.db_table, [each.column for each in model._meta.concrete_fields]
                values = [(changed | {key: f"{key} + {shift}"}).get(each, each) for each in columns]
                cursor.execute(
                    f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(values)} FROM {table} "
                    f"WHERE {key} BETWEEN 7 AND {_ORIGINALS + 6} ORDER BY {key}"
                )
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have by then.


def copy_of_the_database() -> Any:
    """Return a connection to a copy of the database as it is now. On PostgreSQL its name ends in `_small`."""
    copy = connection.copy()
    copy.settings_dict["NAME"] = name = f"{connection.settings_dict['NAME']}_small"
    if connection.vendor == "sqlite":
        connection.cursor().execute("VACUUM INTO %s", [name])
    else:
        connection.cursor().execute(f'CREATE DATABASE "{name}" TEMPLATE "{connection.settings_dict["NAME"]}"')
    return copy


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def ways_in(actor: Actor) -> dict[str, Callable[..., Any]]:
    """Return a function for REST and one for the admin. Each takes a query, and gives the first page."""
    add_curator(actor, "curator@example.com")
    (browser := Client()).force_login(User.objects.get())
    api = Client(headers={"Authorization": f"Bearer {create_token(actor, ['curate'])[1]}"})
    return {"REST": partial(api.get, "/api/v1/runs"), "admin": partial(browser.get, url_of(Run))}


def growth(actor: Actor) -> None:
    """The two sizes take turns, so that other work on the machine slows both alike."""
    ways = ways_in(actor)
    store_originals(actor)
    copy_up_to(10_000)
    databases = copy_of_the_database(), connections["default"]
    copy_up_to(100_000)

    def time_on(database: Any, way: str, query: dict[str, str], hits: int) -> float:
        connections["default"], began = database, time.perf_counter()
        page = ways[way](query)
        if page.status_code != 200 or (way == "REST" and len(page.json()["results"]) != hits):
            raise SystemExit(f"{way} gave a wrong answer to {query}.")
        return (time.perf_counter() - began) * 1000

    for title, (query, hits) in _SEARCHES.items():
        print(f"{title:50}", end="")
        for way in ways:
            rounds = [[time_on(each, way, query, hits) for each in databases] for _ in range(_ROUNDS)]
            small, large = map(min, zip(*rounds, strict=True))
            print(f"{way} {small:4.0f} → {large:4.0f} ms, {large / small:.1f}", end="    ")
        print()


def stored_megabytes() -> float:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_database_size(current_database())")
        else:
            cursor.execute(
                "SELECT (page_count - freelist_count) * page_size "
                "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            )
        return float(cursor.fetchone()[0] / 1e6)


def cost(actor: Actor) -> None:
    reports = [read_report(run.data) for run in read_run_files([DATA / "sessions"])]
    empty, queueing, queue = stored_megabytes(), [], vars(intake)["queue_indexing"]
    with mock.patch.object(intake, "queue_indexing", lambda *run: queueing.append(milliseconds(partial(queue, *run)))):
        taking_in = sum(milliseconds(partial(intake.report_run, actor, each)) for each in reports)
    Job.objects.exclude(kind="index").delete()
    stored, indexing = stored_megabytes(), milliseconds(tasks.run_due_jobs)
    count, added = len(reports), stored_megabytes() - stored
    print(f"{count} sessions, {stored - empty:.1f} MB. The index adds {added:.1f} MB.")
    print(f"Intake takes {taking_in / count:.0f} ms each, of which {sum(queueing) / count:.1f} ms queue the indexing.")
    print(f"The worker takes {indexing / count:.0f} ms to index each.")
    rest = ways_in(actor)["REST"]
    for text in "flaky", "test", "No such file or directory", "File has not been read yet. Read it first":
        ask = partial(rest, {"q": text})
        print(f"{text:45}{len(ask().json()['results'])} hits, {min(milliseconds(ask) for _ in range(_ROUNDS)):.0f} ms")


if __name__ == "__main__":
    measure = {"growth": growth, "cost": cost}[sys.argv[1]]
    settings.ALLOWED_HOSTS = ["testserver"]
    call_command("migrate", verbosity=0)
    if Run.objects.exists():
        raise SystemExit("This database has runs. Give an empty one.")
    measure(operator(create_team("benchmark", "Benchmark")))
