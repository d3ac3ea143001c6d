"""The kinds of file that people really have."""

import base64
import json
from pathlib import Path

import pytest

from procedures_app.core.transcripts.media import LEFT_OUT
from procedures_app.core.transcripts.reading import read_report
from proclib.run_files import read_run_files
from tests.core.transcripts.writers import WRITERS, anthropic, asked

INPUTS = Path(__file__).with_name("inputs")
EXPECTED = dict(line.split("\t") for line in (INPUTS / "expected.tsv").read_text().splitlines())
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(60)).decode()


def summaries(*paths):
    transcripts = [read_report(run.data).transcript for run in read_run_files(list(paths))]
    return [f"{t.request} => " + ",".join(c.tool + "!" * bool(c.error) for c in t.tool_calls) for t in transcripts]


def written(path, *values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, values)))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kind_gives_its_request_and_its_calls(name):
    assert summaries(INPUTS / name) == [EXPECTED[name]]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "." in name])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_each_reads_the_same_however_it_was_saved_and_named(tmp_path, name, encoding, line_end):
    other = tmp_path / ("saved.json" if name.endswith("l") else "saved.jsonl")
    other.write_text((INPUTS / name).read_text() + "\n\n", encoding, newline=line_end)
    assert summaries(other) == [EXPECTED[name]]


@pytest.mark.parametrize("name", ["anthropic-image-result.json", "responses-screenshot.json"])
def test_an_images_bytes_are_not_kept(name):
    stored = read_report(json.loads((INPUTS / name).read_text())).transcript.model_dump_json()
    assert "AAAA" not in stored
    assert LEFT_OUT in stored


@pytest.mark.parametrize(
    "result",
    [
        {"content": [{"type": "image", "data": "QUJD", "mimeType": "image/webp"}]},
        {"image": {"format": "png", "source": {"bytes": "QUJD"}}},
        {"inlineData": {"mimeType": "audio/wav", "data": "QUJD"}},
        json.dumps({"screenshot": PNG}),
        "See ![it](data:image/svg+xml;base64,QUJD) here",
    ],
)
def test_a_file_is_left_out_of_arguments_and_results_in_any_wrapping(result):
    calls = [{"tool": "a", "arguments": result, "result": result}, {"tool": "b", "result": result, "error": True}]
    stored = read_report({"tool_calls": calls}).transcript.model_dump_json()
    assert ("QUJD" not in stored, PNG not in stored, stored.count(LEFT_OUT)) == (True, True, 3)


def test_what_is_only_named_like_a_file_stays():
    result = {"type": "file", "content": "hello", "data": "two words", "image": "nginx:1.27"}
    assert read_report({"tool_calls": [{"tool": "a", "result": result}]}).transcript.tool_calls[0].result == result


def test_what_a_reader_does_not_know_is_counted_by_kind():
    reply = {"role": "assistant", "content": [{"type": "act"}, {"doIt": {}}, {"type": "act"}], "actions": [{"a": 1}]}
    messages = [asked("Go"), reply, {"role": "critic"}, {"role": "tool", "content": "?"}, {"type": "not a name"}]
    messages.append({"type": "function_call", "name": "look"})
    assert read_report(messages).transcript.unread == {
        "part 'act'": 2, "part 'doIt'": 1, "key 'actions'": 1, "role 'critic'": 1, "result with no call": 1, "item": 1,
    }  # fmt: skip


def test_a_folder_of_projects_gives_each_session_once_and_names_what_else_it_holds(tmp_path):
    session = WRITERS["claude code"]("Fix it", [("Agent", {}, "ok", False)])
    subagent = [line | {"isSidechain": True} for line in WRITERS["claude code"]("Look", [("Grep", {}, "ok", False)])]
    others = {
        "app/agent-1.jsonl": subagent,
        "app/s/subagents/agent-2.jsonl": subagent,
        "app/s/tool-results/1.json": [{"messages": [asked("From a chat tool")]}],
        "app/sessions-index.json": [{"version": 1, "entries": []}],
        "app/titles.jsonl": [{"type": "summary", "summary": "Fixing it"}],
        "app/empty.jsonl": [],
        "history.jsonl": [{"display": "Fix it", "sessionId": "s"}],
    }
    for name, lines in {"app/s.jsonl": session, **others}.items():
        written(tmp_path / name, *lines)
    passed_over = []
    (run,) = read_run_files([tmp_path], lambda path, reason: passed_over.append(str(path.relative_to(tmp_path))))
    assert (read_report(run.data).id, sorted(passed_over)) == ("s", sorted(others))
    assert summaries(tmp_path / "app/s/subagents") == ["Look => Grep"]


def test_a_folder_with_one_event_a_file_is_one_run(tmp_path):
    calls = [(f"tool_{number}", {}, "ok", False) for number in range(6)]
    for number, event in enumerate(WRITERS["openhands"]("Fix it", calls)):
        written(tmp_path / f"conversation/events/{number}.json", event)
    written(tmp_path / "conversation/base_state.json", {"id": "c"})
    assert summaries(tmp_path) == ["Fix it => " + ",".join(name for name, *_ in calls)]


def test_an_export_of_many_traces_gives_a_run_for_each(tmp_path):
    first = WRITERS["langfuse"]("One", [("find", {}, "ok", False)])
    second = [each | {"traceId": "t"} for each in WRITERS["langfuse"]("Two", [("move", {}, "no", True)])]
    written(tmp_path / "page.json", {"data": [first[0], *second, first[1]], "meta": {}})
    assert summaries(tmp_path) == ["One => find", "Two => move!"]


def test_a_cursor_transcript_has_the_query_as_its_request_and_its_files_name_as_its_id(tmp_path):
    prompt = "<attached_files>a.py</attached_files>\n<user_query>\nFix it\n</user_query>"
    lines = [{"role": each["role"], "message": {"content": each["content"]}} for each in anthropic(prompt, [])]
    name = "0a1b2c3d-0000-4000-8000-000000000000"
    written(tmp_path / f"{name}.jsonl", *lines, {"type": "turn_ended", "status": "success"})
    report = read_report(next(read_run_files([tmp_path])).data)
    assert (report.id, report.transcript.request, report.transcript.unread) == (name, "Fix it", {})


def test_a_subagents_own_file_and_settings_with_comments_are_passed_over_in_any_agents_folder(tmp_path):
    parent, calls = "0a1b2c3d-0000-4000-8000-000000000000", [("find", {}, "ok", False)]
    codex, gemini = WRITERS["codex"]("Look", calls), WRITERS["gemini cli"]("Look", calls)
    written(tmp_path / f"codex/rollout-2026-05-04-{parent}.jsonl", *WRITERS["codex"]("One", calls))
    written(tmp_path / "codex/rollout-child.jsonl", {**codex[0], "payload": {"parent_thread_id": parent}}, *codex[1:])
    written(tmp_path / "gemini/session-2026-05-04-0a1b2c3d.jsonl", *WRITERS["gemini cli"]("Two", calls))
    written(tmp_path / f"gemini/{parent}/child.jsonl", gemini[0] | {"kind": "subagent"}, *gemini[1:])
    (tmp_path / "config.json").write_text("// Managed by the agent.\n{}")
    assert summaries(tmp_path) == ["One => find", "Two => find"]


def test_the_steps_of_a_vercel_result_are_one_run(tmp_path):
    call = {"toolCallId": "c", "toolName": "find", "input": {}}
    content = [{"type": "tool-call", **call}, {"type": "tool-error", "error": "No", **call}]
    written(tmp_path / "steps.json", [{"content": content, "finishReason": "tool-calls", "request": {}}] * 2)
    assert summaries(tmp_path) == [" => find!,find!"]
