"""A word that has left the runs is in no index, whichever way it went."""

import random
from dataclasses import replace

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from procedures_app.core.search.terms import as_terms
from procedures_app.core.search.words import folded
from procedures_app.erasing.contents import erase_expired
from procedures_app.erasing.purge import purge, scrub
from procedures_app.erasing.runs import erase_one_run, erase_runs
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Run, RunContent, RunTerms
from procedures_app.runs.search import compacting
from procedures_app.runs.search.indexing import queue_unindexed_runs
from tests.cast import published
from tests.runs.search.conftest import saying, work_on_the_index

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite's index is compacted")


def is_in_the_index(team_id, word):
    """Looks in the index's own tables. FTS5 leaves out the letters that a term shares with the one before it."""
    tables = ["run_search_data", "run_search_idx"] * (connection.vendor == "sqlite") + [RunTerms._meta.db_table]
    with connection.cursor() as cursor:
        stored = str([(cursor.execute(f"SELECT * FROM {table}"), cursor.fetchall())[1] for table in tables])
    assert word not in stored
    terms = as_terms(team_id, [folded(word), f"before {folded(word)}", f"{folded(word)} after"])
    return any(term[2:] in stored for term in terms)


def expire(owner, run_id, word):
    RunContent.objects.filter(run__run_id=run_id).update(stored_at="2000-01-01T00:00Z")
    erase_expired(owner.team_id)


def purge_a_version(owner, run_id, word):
    procedure = published(owner, run_id, overview=f"Say {word}.")
    unpublish(owner, procedure.pk)
    purge(replace(owner, is_superuser=True), procedure.pk, 1, "It leaked.", secret=word)


WAYS = {
    "one run": lambda owner, run_id, word: erase_one_run(owner, run_id),
    "by text": lambda owner, run_id, word: erase_runs(owner, containing=word),
    "scrub": lambda owner, run_id, word: scrub(replace(owner, is_superuser=True), word, "It leaked."),
    "expiry": expire,
    "purge": purge_a_version,
}


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=2, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(letters=st.lists(st.sampled_from("abzÉñЖß7"), min_size=3, max_size=8).map("".join), is_continued=st.booleans())
def test_an_erased_word_is_in_no_index(owner, send, found, way, letters, is_continued):
    number = Run.objects.count()
    word, run_id = f"qx{letters}x{number}", f"run-{number}"
    send(saying(run_id, f"before {word} after"), saying(f"kept-{number}", "before and after"))
    if is_continued:
        send(saying(run_id, f"before {word} after", "more"))
    assert is_in_the_index(owner.team_id, word) and found(word) == [run_id]
    WAYS[way](owner, run_id, word)
    assert found(word) == []
    work_on_the_index()
    assert not is_in_the_index(owner.team_id, word) and f"kept-{number}" in found("before after")


@on_sqlite
def test_a_large_index_is_merged_in_steps_until_the_word_is_gone(owner, send, found, monkeypatch):
    for name, value in {"_SMALL_INDEX": 0, "_PAGES_PER_STEP": 1, "_STEPS_PER_JOB": 2}.items():
        monkeypatch.setattr(compacting, name, value)
    chance = random.Random(0)
    send(*(saying(f"r{n}", f"before aardvark{n} after", str(chance.sample(range(10**5), 300))) for n in range(5)))
    for n in range(3):
        erase_one_run(owner, f"r{n}")
        assert is_in_the_index(owner.team_id, f"aardvark{n}")
        work_on_the_index()
        assert not is_in_the_index(owner.team_id, f"aardvark{n}")
    assert found("before") == ["r4", "r3"]


@on_sqlite
def test_an_index_that_has_been_merged_too_often_is_made_afresh(owner, send, found, monkeypatch):
    monkeypatch.setattr(compacting, "_SMALL_INDEX", 0)
    monkeypatch.setattr(compacting, "_LONGEST_STRUCTURE", 0)
    send(saying("gone", "aardvark"), saying("kept", "bandicoot"))
    erase_one_run(owner, "gone")
    work_on_the_index()
    queue_unindexed_runs(owner.team_id)
    work_on_the_index()
    assert found("bandicoot") == ["kept"] and not is_in_the_index(owner.team_id, "aardvark")
