"""A run that is sent again with more in it."""

import gzip
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from orgchart.errors import Conflict
from procedures_app.core.privacy import redaction
from procedures_app.erasing.purge import scrub
from procedures_app.models import Run, RunContent, TeamSettings
from procedures_app.runs import contents
from tests.backups.snapshot import RELEASED
from tests.core.transcripts.logs import WORK, session
from tests.runs.sending import send

MIGRATION = import_module("procedures_app.migrations.0041_session_progress_and_retention")
LOGIN, BARE = ("mysql -pmarmalade77", "ok"), ("cat notes", "try marmalade77")


def grown(*commands):
    return session("a", commands=[*WORK, *commands])


@pytest.fixture
def searched(monkeypatch):
    texts, detect = [], redaction.detect
    monkeypatch.setattr(redaction, "detect", lambda text, kinds: texts.append(text) or detect(text, kinds))
    return texts


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_only_the_new_part_is_searched_for_secrets_unless_the_rules_have_changed(
    owner, searched, monkeypatch, is_upgraded
):
    send(owner, grown(("make old", "old output")))
    searched.clear()
    if is_upgraded:
        monkeypatch.setattr(contents, "_redactor", lambda: "later")
    send(owner, grown(("make old", "old output"), ("make new", "new output")))
    assert ("old output" in searched, "new output" in searched) == (is_upgraded, True)


@pytest.mark.parametrize(("first", "later"), [(LOGIN, BARE), (BARE, LOGIN)])
def test_a_secret_that_one_part_shows_is_taken_out_of_the_other(owner, first, later):
    send(owner, grown(first), grown(first, later), grown(first, later, BARE))
    text = RunContent.objects.get().text
    assert (text.count("try [REDACTED]"), "marmalade77" in text) == (2, False)


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        ("zorblax", "[purged]"),
        ("say zorblax, zorblax or marmalade77", "say [purged], [purged] or [REDACTED]"),
        ("token=abcd1234efgh opens zorblax", "token=[REDACTED] opens [purged]"),
        ('{"token":"abcd1234efgh","zorblax":1}', '{"token": "[REDACTED]", "[purged]": 1}'),
    ],
)
def test_a_scrubbed_secret_does_not_come_back_with_the_next_turn(owner, output, kept):
    commands = [("cat door", output), LOGIN, ("cat again", "it is zorblax")]
    send(owner, grown(*commands[:1]))
    scrub(replace(owner, is_superuser=True), "zorblax", "A door code.")
    send(owner, grown(*commands[:1]), grown(*commands[:2]), grown(*commands), grown(*commands))
    results = [call.result for call in Run.objects.get().transcript().tool_calls[-3:]]
    assert results == [kept, "ok", "it is [purged]"]


@pytest.mark.parametrize("release", ["schema-0007", "schema-0020"])
def test_a_session_that_a_release_stored_is_continued_though_it_reads_otherwise_now(owner, release):
    with closing(sqlite3.connect(":memory:")) as released:
        released.executescript(json.loads(gzip.decompress((RELEASED / f"{release}.json.gz").read_bytes()))["sql"])
        held = [json.loads(text) for (text,) in released.execute("SELECT fingerprint FROM procedures_app_run")]
    stored = max(held, key=lambda each: each.get("calls", 0))
    Run.objects.create(team_id=owner.team_id, run_id="a", person=owner.person or "", fingerprint=stored)
    TeamSettings.objects.update_or_create(team_id=owner.team_id, defaults={"retention_days": 30_000})
    for operation in MIGRATION.Migration.operations:
        operation.code(apps, SimpleNamespace(connection=connection))
    assert TeamSettings.of(owner.team_id).retention_days == 10_000
    with pytest.raises(Conflict):
        send(owner, session("a", commands=[BARE] * (stored["calls"] - 1)))
    send(owner, session("a", commands=[BARE] * stored["calls"]))
    assert len(Run.objects.get().transcript().tool_calls) == stored["calls"]


def test_no_word_of_a_scrubbed_phrase_comes_back_from_beside_a_redacted_secret(owner):
    commands = [LOGIN, ("cat door", "zorblax quuxly marmalade77"), ("cat again", "it is zorblax quuxly")]
    send(owner, grown(*commands[:2]))
    scrub(replace(owner, is_superuser=True), "zorblax quuxly", "A door code.")
    send(owner, grown(*commands))
    results = [call.result for call in Run.objects.get().transcript().tool_calls[-2:]]
    assert results == ["[purged] [REDACTED]", "it is [purged]"]
