import csv
import json

import pytest

from procedures_app.core import limits
from procedures_app.core.transcripts.reading import read_report
from proclib.run_files import read_run_files
from tests.core.transcripts.samples import SAMPLES, TRACE, export, tool_span
from tests.needs import shared

RUN = json.dumps(SAMPLES["plain"])


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_run_files([folder / name]))


def lines(values):
    return "\n".join(json.dumps(value) for value in values)


def tools(run):
    return [call.tool for call in read_report(run.data).transcript.tool_calls]


def test_real_transcripts_give_their_known_calls():
    folder = shared("data/formats")
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    expected = {f"{folder / row['file']}:1": row["tools_in_order"].split(",") for row in rows}
    runs = list(read_run_files([folder]))
    assert {run.place: tools(run) for run in runs} == expected
    assert len(runs) == len(expected)
    assert all(read_report(run.data).transcript.request for run in runs)


def test_a_bad_line_is_reported_by_number_and_the_rest_go_in(tmp_path):
    runs = read(tmp_path, "runs.jsonl", f"{RUN}\n\n{{broken\n7\n".encode() + b'"\xff"\n' + RUN.encode())
    assert [(run.place[-1], bool(run.problem)) for run in runs] == [
        ("1", False),
        ("3", True),
        ("4", True),
        ("5", True),
        ("6", False),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f"\ufeff{RUN}\r\n{RUN}\r\n\r\n"),
        ("a.json", f"{RUN}\n{RUN}\n"),
        ("a.JSON", f"[{RUN},\n{RUN}]".encode("utf-16")),
        ("a.jsonl", f"[{RUN},{RUN}]"),
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, name, content):
    assert [run.data for run in read(tmp_path, name, content)] == [SAMPLES["plain"]] * 2


@pytest.mark.parametrize("first", ["{broken", "Loading...", "// Exported today"])
def test_a_bad_first_line_costs_no_run(tmp_path, first):
    assert [bool(run.problem) for run in read(tmp_path, "runs.jsonl", f"{first}\n{RUN}")] == [True, False]


@pytest.mark.parametrize("name", ["claude code", "chat"])
def test_a_message_a_line_is_one_run_even_while_it_is_being_written(tmp_path, name):
    cut, run = read(tmp_path, "session.jsonl", lines(SAMPLES[name]) + '\n{"type": "assis')
    assert "Not valid JSON" in cut.problem
    assert read_report(run.data) == read_report(SAMPLES[name])


def test_a_record_of_claude_codes_that_has_no_session_id_is_not_a_run(tmp_path):
    (run,) = read(tmp_path, "session.jsonl", lines([*SAMPLES["claude code"], {"type": "some-new-record"}]))
    assert read_report(run.data).id == "s1"


def test_a_collectors_file_gives_a_run_for_each_trace(tmp_path):
    batches = [export(tool_span(3, "b"), tool_span(2, "other", trace="ab" * 16)), export(tool_span(2, "a"))]
    runs = read(tmp_path, "traces.jsonl", lines(batches))
    assert {read_report(run.data).id: tools(run) for run in runs} == {TRACE: ["a", "b"], "ab" * 16: ["other"]}


def test_a_line_over_the_limit_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 1000)
    large, run = read(tmp_path, "runs.jsonl", f'"{"a" * 5000}"\n{RUN}')
    assert "at most" in large.problem
    assert run.place.endswith(":2")


def test_what_holds_no_runs_says_so(tmp_path):
    assert "no .json" in next(read_run_files([tmp_path])).problem
    assert "No such file" in next(read_run_files([tmp_path / "absent.jsonl"])).problem
    assert "no runs" in read(tmp_path, "empty.jsonl", "")[0].problem


def test_lines_in_a_json_file_are_held_to_the_limit_on_values_one_by_one(tmp_path, monkeypatch):
    monkeypatch.setattr("procedures_app.core.limits.VALUES", 10)
    line = '{"tool_calls": [{"tool": "a"}]}\n'
    (tmp_path / "runs.json").write_text(line * 5 + str([0] * 11))
    assert [bool(run.problem) for run in read_run_files([tmp_path / "runs.json"])] == [False] * 5 + [True]
