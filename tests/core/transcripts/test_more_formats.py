"""What is particular to a host or a framework, beyond its file in `inputs`."""

import gzip
import json

import pytest

from procedures_app.core.transcripts.reading import read_report
from proclib.client.run_files.values import zipfile, zstd
from proclib.run_files import read_run_files
from tests.core.transcripts.test_real_life import INPUTS, summaries
from tests.core.transcripts.test_sessions import item, line, said_and_done, uses
from tests.core.transcripts.writers import WRITERS, asked

DETAILS = "<environment_details>\n# Current Mode\nACT MODE\n</environment_details>"


def loaded(name):
    text = (INPUTS / name).read_text()
    return [json.loads(each) for each in text.splitlines()] if name.endswith("l") else json.loads(text)


def boundary(uuid, parent):
    return line(uuid, None, "", "system", subtype="compact_boundary", logicalParentUuid=parent)


def test_a_second_compaction_that_points_before_the_first_loses_nothing_and_a_rewind_still_counts():
    first = [
        line("1", None, "Go"),
        uses("2", "1", "a"),
        boundary("3", "2"),
        line("4", "3", "More"),
        uses("5", "4", "b"),
    ]
    second = [line("6", "2", "", "system"), boundary("7", "6"), line("8", "7", "Last"), uses("9", "8", "c")]
    assert said_and_done([*first, *second])[1] == ["a", "b", "c"]
    assert said_and_done([*first, *second, line("10", "7", "Instead"), uses("11", "10", "d")])[1] == ["a", "b", "d"]


@pytest.mark.parametrize(("order", "results"), [("ccr", ["1"]), ("crc", ["1"]), ("crcr", ["1", "2"])])
def test_a_repeated_call_counts_only_with_a_result_of_its_own(order, results):
    call, texts = {"role": "assistant", "tool_calls": [{"id": "0", "function": {"name": "test"}}]}, iter("12")
    messages = [
        call if each == "c" else {"role": "tool", "tool_call_id": "0", "content": next(texts)} for each in order
    ]
    assert [each.result for each in read_report(messages).transcript.tool_calls] == results


@pytest.mark.parametrize("heading", ["## My request:", "## My request for Codex:"])
def test_codex_apps_preamble_is_not_the_request(heading):
    browser = item(**asked('<in-app-browser-context source="ui">url: x</in-app-browser-context>'))
    start, *rest = WRITERS["codex"](f"# Files mentioned by the user:\n\n## a.png: /a.png\n\n{heading}\nGo", [])
    assert said_and_done([start, browser, *rest])[0] == ["Go"]


@pytest.mark.parametrize(("suffix", "compress"), [("zst", zstd.compress), ("gz", gzip.compress)])
def test_a_compressed_log_is_read_and_a_cut_one_is_named(tmp_path, suffix, compress):
    data = compress((INPUTS / "codex-rollout.jsonl").read_bytes())
    (file := tmp_path / f"rollout.jsonl.{suffix}").write_bytes(data)
    assert summaries(tmp_path) == summaries(INPUTS / "codex-rollout.jsonl")
    file.write_bytes(data[:-30])
    assert any("Cannot be read" in str(each.problem) for each in read_run_files([tmp_path]))


def test_each_sample_of_an_inspect_archive_is_a_run_with_its_score(tmp_path):
    log = loaded("inspect-log.json")
    (sample,) = log.pop("samples")
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", json.dumps(log))
        for value in "CIP":
            archive.writestr(f"samples/{value}.json", json.dumps(sample | {"scores": {"match": {"value": value}}}))
    for path in tmp_path, tmp_path / "log.eval":
        assert [read_report(each.data).success for each in read_run_files([path])] == [True, False, None]


def user(*texts):
    return asked([{"type": "text", "text": text} for text in (*texts, DETAILS)])


def test_cline_tells_results_and_the_users_words_from_its_own():
    def reply(tool, name):
        return {"role": "assistant", "content": f"<thinking>Hm</thinking>\n<{tool}>\n<{name}>x</{name}>\n</{tool}>"}

    denied = "The user denied this operation and provided the following feedback:\n<feedback>\nUse make\n</feedback>"
    task = [
        user("<task>\nGo\n</task>", "\n# task_progress List\nKeep a list."),
        *(reply("read_file", "path"), user("[read_file for 'x'] Result:", "<task>Only a file</task>")),
        *(reply("execute_command", "command"), user("[execute_command for 'a\nb'] Result:", denied)),
        *({"role": "assistant", "content": "Well"}, user("[ERROR] You did not use a tool")),
        *(reply("ask_followup_question", "question"), user("[ask_followup_question] Result:\n<answer>Yes</answer>")),
    ]
    assert said_and_done(task) == (
        ["Go", "Use make", "Yes"],
        ["read_file", "execute_command!", "ask_followup_question"],
    )
    first = read_report(task).transcript.tool_calls[0]
    assert (first.arguments, first.result) == ({"path": "x"}, "<task>Only a file</task>")


@pytest.mark.parametrize("shape", ["chat", "anthropic"])
def test_roos_native_calls_are_read_in_either_providers_shape(shape):
    calls = [("read_file", {}, "ok", False), ("apply_diff", {}, '{"status":"error","error":"No match"}', False)]
    task = WRITERS[shape](f"<user_message>\nGo\n</user_message>\n{DETAILS}", calls)
    assert said_and_done(task) == (["Go"], ["read_file", "apply_diff!"])


def test_pi_leaves_out_an_abandoned_branch_and_openclaws_notes_on_the_sender():
    rows = loaded("pi-compacted.jsonl")
    text = 'Sender (untrusted metadata):\n```json\n{"name": "Ann"}\n```\n\n[Mon 2026-09-14 09:00 UTC] Just say hello'
    again = {"type": "message", "id": "new", "parentId": rows[1]["id"], "message": asked(text)}
    assert said_and_done([*rows, again]) == (["Just say hello"], [])


def test_qwens_notifications_and_telemetry_are_not_the_users_words():
    rows = loaded("qwen-session.jsonl")
    about = {"sessionId": "s", "parentUuid": rows[-1]["uuid"]}
    notice = {"type": "user", "uuid": "n", "subtype": "notification", "message": {"parts": [{"text": "Done"}]}}
    notes = [{"type": "system", "uuid": str(number), **about} for number in range(20)]
    assert said_and_done([*rows, notice | about, *notes]) == said_and_done(rows)


def test_droids_stream_has_its_calls():
    rows = [
        {"type": "message", "role": "user", "text": "<system-reminder>a</system-reminder>Go"},
        {"type": "tool_call", "id": "c", "toolName": "Execute", "parameters": {"command": "make"}},
        {"type": "tool_result", "id": "c", "value": "No rule", "isError": True},
        {"type": "completion", "finalText": "Done"},
    ]
    assert said_and_done([row | {"session_id": "s"} for row in rows]) == (["Go"], ["Execute!"])


def test_goose_sessions_of_two_machines_have_different_ids_and_its_messages_read_alone():
    export = loaded("goose-export.json")
    assert read_report(export).id != read_report(export | {"created_at": "2026-09-14T11:00:00Z"}).id
    assert said_and_done(export["conversation"]) == said_and_done(export)


def test_swe_agents_typed_commands_are_its_calls_and_a_demonstration_is_not_the_task():
    trajectory = loaded("swe-agent.traj")
    trajectory["history"] = [asked("An example") | {"is_demo": True}, asked("<pr_description>Go</pr_description>")]
    assert said_and_done(trajectory) == (["Go"], ["open", "bash", "edit", "bash", "submit"])


def test_a_smolagents_error_with_no_message_is_still_a_failure():
    steps = loaded("smolagents-steps.json")
    steps[2]["error"]["message"] = ""
    assert said_and_done(steps)[1][1] == "reserve_kiln!"


def test_browser_use_leaves_out_the_actions_that_never_ran():
    step = loaded("browser-use-history.json")["history"][0]
    step |= {"result": step["result"][:1], "state_message": "<user_request>\nGo\n</user_request>"}
    assert said_and_done({"history": [step]}) == (["Go"], ["go_to_url"])
