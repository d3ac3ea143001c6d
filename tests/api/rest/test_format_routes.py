"""The light client finds the same runs through the server's routes as `learn` does by itself."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from procedures_app.core.transcripts.reading import read_report
from procedures_app.models import Run
from proclib.client.errors import ProclibError
from proclib.client.run_files import on_server
from proclib.client.run_files.finding import find_runs
from proclib.run_files import read_run_files
from tests.cast import run
from tests.core.transcripts.logs import session
from tests.core.transcripts.plug_in import DIARY, installed
from tests.core.transcripts.samples import SAMPLES, export, tool_span
from tests.core.transcripts.writers import WRITERS
from tests.needs import ROOT

pytestmark = pytest.mark.one_database

IMAGE = "iVBORw0KGgo" + "A" * 100
CALLS = [("find", {"id": "W1"}, f"See data:image/png;base64,{IMAGE}", False), ("refund", {"id": "W1"}, "Late", True)]


@pytest.fixture
def through_the_server(api, client):
    headers, bodies = {"Authorization": f"Bearer {api('report').token}"}, []

    def send(method, path, body):
        if len(body or b"") > 500 and b"behind-a-proxy" in body:
            raise ProclibError("Too large", status=413)
        bodies.append(body or b"")
        return client.generic(method, f"/api/v1{path}", body or b"", "application/json", headers=headers)

    def find(*paths, report_with=None):
        readers = on_server.ServersReaders(SimpleNamespace(_send=send), report_with)
        return list(find_runs(list(paths), readers, lambda *_: None)), b"".join(bodies).decode()

    return find


def reports(found):
    return sorted((each.place, each.problem or read_report(each.data).model_dump_json()) for each in found)


def write(path: Path, *values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))


def test_every_format_gives_the_same_runs_and_no_image_is_sent(through_the_server, tmp_path):
    written = SAMPLES | {f"written as {name}": each("Refund W1", CALLS) for name, each in WRITERS.items()}
    for name, value in written.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(value, indent=1), encoding="utf-16")
    paths = [tmp_path, ROOT / "tests/core/transcripts/inputs"]
    found, sent = through_the_server(*paths)
    assert reports(found) == reports(read_run_files(paths))
    assert sum(each.place.startswith(str(tmp_path)) and not each.problem for each in found) == len(written)
    assert IMAGE not in sent and not Run.objects.exists()


def test_a_large_file_goes_in_batches_and_reads_the_same(through_the_server, tmp_path, monkeypatch):
    monkeypatch.setattr(on_server, "_BATCH_BYTES", 400)
    write(tmp_path / "session.jsonl", *WRITERS["claude code"]("Go", CALLS * 2))
    write(tmp_path / "runs.jsonl", *(run(f"run-{number}") for number in range(4)))
    write(tmp_path / "spans.jsonl", *(export(tool_span(n, "a", trace=f"a{n % 2}" * 16)) for n in range(2, 6)))
    found, sent = through_the_server(tmp_path)
    assert (reports(found), len(found)) == (reports(read_run_files([tmp_path])), 7)
    assert sent.count('"is_whole":false') > 6


def test_settings_and_credentials_in_a_folder_stay_on_the_machine(through_the_server, tmp_path):
    write(tmp_path / "auth.json", {"type": "oauth", "tokens": {"access": "PRIVATE"}, "data": {}})
    (tmp_path / "config.json").write_text('// Managed by the agent.\n{"key": "PRIVATE"}')
    write(tmp_path / "run.json", run())
    found, sent = through_the_server(tmp_path)
    assert ([each.problem for each in found], "PRIVATE" in sent) == ([None], False)


OTHER_FILES = {
    "postman.json": {"item": [{"request": {"header": "PRIVATE"}}]},
    "en.json": {"messages": {"hello": "PRIVATE"}},
    "chat.json": {"messages": [{"type": "Default", "author": "Ann", "content": "PRIVATE"}]},
    "memory.jsonl": {"type": "entity", "name": "Ann", "observations": ["PRIVATE"]},
    "log.jsonl": {"type": "http", "traceId": "1", "spanId": "2", "request": "PRIVATE"},
    "argo.json": {"kind": "Application", "source": "PRIVATE", "batches": 3},
    "notes.txt": "PRIVATE",
}


def test_other_files_stay_on_the_machine_even_if_a_shells_star_names_them(through_the_server, tmp_path):
    for name, value in OTHER_FILES.items():
        (tmp_path / name).write_text(value if isinstance(value, str) else json.dumps(value))
    named = list(tmp_path.iterdir())
    (tmp_path / "node_modules").mkdir()
    write(tmp_path / "node_modules/fixture.json", run())
    found, sent = through_the_server(tmp_path, *named)
    assert (sent, [bool(each.problem) for each in found]) == ("", [True] * (1 + len(named)))


def test_small_runs_pass_a_proxy_that_refuses_their_whole_file(through_the_server, tmp_path):
    runs = [{"request": "x" * size, "tool_calls": []} for size in (100, 100, 600, 100)]
    write(tmp_path / "behind-a-proxy.jsonl", *runs)
    found, _ = through_the_server(tmp_path)
    assert [each.problem for each in found] == [None, None, "This run is too large for the server.", None]


def test_a_format_that_only_the_server_has_works_through_the_client(through_the_server, tmp_path, monkeypatch):
    (tmp_path / "monday.diary").write_text(DIARY)
    with installed(tmp_path, monkeypatch):
        (found,), _ = through_the_server(tmp_path)
        assert read_report(found.data).transcript.request == "Water the ferns"


def test_values_that_unpack_to_too_much_are_refused(api, monkeypatch):
    monkeypatch.setattr("procedures_app.api.rest.formats._MOST_BYTES_FOUND", 10_000)
    assert api("report").post("/formats/runs", {"values": [["a" * 1000, [7] * 20]]}).status_code == 413


@pytest.mark.parametrize("body", [{}, {"values": [7]}, {"values": [[7, {}]]}, {"values": [], "whole": True}])
def test_a_wrong_body_is_refused(api, body):
    assert api("report").post("/formats/runs", body).status_code == 400


def test_a_session_is_sent_once_and_stored_as_its_file_is_sorted(through_the_server, tmp_path):
    file = tmp_path / "session.jsonl"
    write(file, *session("a"))
    for is_new in True, False:
        (found,), _ = through_the_server(file, report_with={"default_success": True, "project": "till"})
        assert (found.data.id, found.data.is_new) == ("a", is_new)
    assert list(Run.objects.values_list("success", "project__name", "calls")) == [(True, "till", 2)]
    write(file, *session("a", commands=[("ls", "ok")]))
    (found,), _ = through_the_server(file, report_with={})
    assert found.problem == "A different run already has the id a."


def test_a_session_that_is_stored_at_once_keeps_the_limit_on_calls(through_the_server, tmp_path, monkeypatch):
    monkeypatch.setattr("procedures_app.core.limits.RUN_TOOL_CALLS", 1)
    write(tmp_path / "session.jsonl", *session("a"))
    (found,), sent = through_the_server(tmp_path, report_with={})
    assert ("at most 1 tool calls" in found.problem, sent.count("make build"), Run.objects.count()) == (True, 1, 0)


def test_a_subagents_log_and_other_runs_are_given_back_and_not_stored(through_the_server, tmp_path):
    write(tmp_path / "child.jsonl", *(line | {"isSidechain": True} for line in session("a")))
    write(tmp_path / "two.jsonl", session("b"), session("c"))
    write(tmp_path / "trace.jsonl", export(tool_span(2, "a")))
    write(tmp_path / "trajectory.json", SAMPLES["atif"])
    found, _ = through_the_server(tmp_path, report_with={})
    assert ([type(each.data) for each in found], Run.objects.count()) == ([dict] * 5, 0)
