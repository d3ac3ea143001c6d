"""Choosing a format, refusing what is not understood, and the formats that other packages add."""

import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from orgchart.errors import Invalid
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.registry import format_of
from proclib.client.run_files.left_out import LeftOut
from proclib.run_files import read_run_files
from tests.commands.calling import proclib
from tests.core.transcripts.plug_in import DIARY, installed
from tests.core.transcripts.writers import WRITERS, asked
from tests.needs import ROOT

CALLS = [("find", {"a": number}, "ok", False) for number in range(4)]
LOGS = {name: log for name, write in WRITERS.items() if isinstance(log := write("Go", CALLS), list) and len(log) > 6}
for file in Path(__file__).with_name("inputs").glob("[pdq]*.jsonl"):
    LOGS[file.name] = [json.loads(line) for line in file.read_text().splitlines()]


@pytest.mark.parametrize("name", LOGS)
def test_one_line_of_another_format_does_not_decide(name):
    log = LOGS[name]
    strays = [asked("<returncode>0</returncode>"), *(line for other in LOGS.values() for line in other[:2])]
    assert {format_of([stray, *log]).name for stray in strays} == {format_of(log).name}


def test_one_known_line_among_unknown_ones_is_no_format():
    assert format_of([{"type": "compaction"}, *[{"event": "spoke"}] * 9]) is None


@pytest.mark.parametrize(
    ("reply", "sign"),
    [
        ({"content": [{"type": "toolInvocation", "name": "find"}]}, "toolInvocation"),
        ({"content": "", "functionCalls": [{"name": "find"}]}, "functionCalls"),
        ({"content": '<tool_call>\n{"name": "find"}\n</tool_call>'}, "<tool_call>"),
    ],
)
def test_a_run_whose_calls_were_all_missed_is_refused_by_name(reply, sign):
    with pytest.raises(Invalid, match=f"such as '{sign}', but read as Model messages"):
        read_report([asked("Go"), {"role": "assistant", **reply}])


def test_a_run_that_made_no_calls_is_kept():
    reply = {
        "role": "assistant",
        "content": "Use <tool_call>",
        "tool_calls": [],
        "usage": {"server_tool_use": {"a": 0}},
    }
    assert read_report([asked("How?"), reply]).transcript.request == "How?"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"event": "spoke", "n": 1}\n' * 1019, "keys 'event', 'n'"),
        ("7\n" * 1019, "no known format"),
        ("Dear diary\n" * 1019, "Not valid JSON"),
        ('{"messages": [{"from": "gpt"}]}\n' * 1019, "keys 'messages'"),
        ('{"tool_calls": [7]}\n' * 1019, "other 1,018"),
        ("\n# aider chat started at 2026-09-14 09:07:39\n\n#### Go\n", "Aider's chat history. It names no tools"),
    ],
    ids=range(6),
)
def test_a_file_that_is_not_understood_gets_one_message(tmp_path, text, says):
    (file := tmp_path / ("aider.chat.history.md" if "aider" in text else "log.jsonl")).write_text(text)
    left_out = LeftOut((warnings := []).append)
    for found in read_run_files([file]):
        try:
            left_out.problem(found.place, found.problem or read_report(found.data))
        except Invalid as refusal:
            left_out.problem(found.place, refusal.message)
    assert (list(left_out.finish()), [says in each for each in warnings]) == ([], [True])


def test_the_manuals_table_is_the_registrys():
    assert f"\n\n{proclib('formats', '--markdown')}\n" in (ROOT / "docs/reporting-runs.md").read_text()


def test_another_package_adds_a_format(tmp_path, monkeypatch):
    (tmp_path / "monday.diary").write_text(DIARY)
    with installed(tmp_path, monkeypatch):
        assert "Garden diary" in proclib("formats")
        (found,) = read_run_files([tmp_path])
        assert [call.tool for call in read_report(found.data).transcript.tool_calls] == ["find_bed", "water"]
        with pytest.raises(Invalid, match="Garden diary failed with KeyError"):
            read_report([{"entry": "did"}])
    assert "Garden diary" not in proclib("formats")


def test_a_format_that_cannot_be_loaded_is_named_and_the_others_still_work(tmp_path, monkeypatch):
    with installed(tmp_path, monkeypatch, target="no_such_module"):
        with pytest.raises(CommandError, match="'diary' could not be loaded from no_such_module"):
            proclib("formats")
        assert read_report(LOGS["chat"]).transcript.request == "Go"
