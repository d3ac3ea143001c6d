"""What is particular to each coding agent's log."""

import json

import pytest

from procedures_app.core.transcripts.reading import read_report
from proclib.run_files import read_run_files
from tests.core.transcripts.writers import WRITERS, asked

FIND, MOVE = ("find", {}, "ok", False), ("move", {}, "ok", False)


def said_and_done(data):
    transcript = read_report(data).transcript
    assert not transcript.unread
    prompts = [turn.text for turn in transcript.turns if turn.role == "user"]
    return prompts, [call.tool + "!" * bool(call.error) for call in transcript.tool_calls]


def from_a_file(folder, lines):
    (path := folder / "session.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (run,) = read_run_files([path])
    return run.data


def line(uuid, parent, content, kind="user", **more):
    return {"type": kind, "sessionId": "s", "uuid": uuid, "parentUuid": parent, "message": {"content": content}, **more}


def uses(uuid, parent, tool):
    return line(uuid, parent, [{"type": "tool_use", "id": uuid, "name": tool}], "assistant")


def fails(uuid, call):
    return line(uuid, call, [{"type": "tool_result", "tool_use_id": call, "content": "no", "is_error": True}])


def test_parallel_calls_branch_without_being_a_rewind():
    lines = [line("1", None, "Go"), uses("2", "1", "a"), uses("3", "2", "b"), fails("4", "2"), fails("5", "3")]
    assert said_and_done([*lines, line("6", "5", "Again")]) == (["Go", "Again"], ["a!", "b!"])


def test_a_rewind_to_the_very_start_leaves_only_the_new_work():
    lines = [line("1", None, "Go"), uses("2", "1", "a"), line("3", None, "Go slowly"), uses("4", "3", "b")]
    assert said_and_done(lines) == (["Go slowly"], ["b"])


@pytest.mark.parametrize("link", [{"parentUuid": None, "logicalParentUuid": "2"}, {"parentUuid": "lost"}])
def test_work_before_a_compaction_or_a_gap_stays(link):
    boundary = {"type": "system", "subtype": "compact_boundary", "sessionId": "s", "uuid": "3", **link}
    later = [line("4", "3", "Summary", isCompactSummary=True), line("5", "4", "Next"), uses("6", "5", "b")]
    assert said_and_done([line("1", None, "Go"), uses("2", "1", "a"), boundary, *later]) == (["Go", "Next"], ["a", "b"])


@pytest.mark.parametrize(
    ("typed", "asked_for"),
    [
        (["<system-reminder>a</system-reminder>Go<system-reminder>b</system-reminder>"], "Go"),
        (["<ide_selection>x = 1</ide_selection>\nGo"], "Go"),
        (["Explain the <system-reminder> tag"], "Explain the <system-reminder> tag"),
        (["<command-name>/a-new-builtin</command-name>", "Go"], "Go"),
        (["Go", "<command-name>/compact</command-name>", "<local-command-stdout>ok</local-command-stdout>"], "Go"),
        (["<command-name>/model-check</command-name><command-args>a < b</command-args>"], "/model-check a < b"),
    ],
)
def test_only_what_the_person_asked_the_model_is_a_request(typed, asked_for):
    lines = [line(str(at + 1), str(at), text) for at, text in enumerate(typed)]
    assert said_and_done([*lines, uses("9", str(len(typed)), "a")]) == ([asked_for], ["a"])


def test_a_prompt_typed_while_the_agent_works_is_kept():
    queued = {"type": "attachment", "sessionId": "s", "attachment": {"type": "queued_command", "prompt": "And push"}}
    assert said_and_done([line("1", None, "Go"), uses("2", "1", "a"), queued])[0] == ["Go", "And push"]


def test_codex_leaves_out_the_turns_that_were_rolled_back():
    first, undone, last = (WRITERS["codex"](*each) for each in [("A", [FIND]), ("B", [FIND]), ("C", [MOVE])])
    back = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    assert said_and_done([*first, *undone[1:], back, *last[1:]]) == (["A", "C"], ["find", "move"])


def test_codex_streams_commands_patches_and_mcp_calls():
    items = [
        {"type": "command_execution", "command": "bash -lc make", "aggregated_output": "no rule", "exit_code": 2},
        {"type": "file_change", "changes": [{"path": "Makefile", "kind": "add"}], "status": "completed"},
        {"type": "mcp_tool_call", "server": "ci", "tool": "start", "status": "failed", "error": {"message": "busy"}},
        {"type": "collab_tool_call", "tool": "spawn_agent", "prompt": "Look", "status": "completed"},
    ]
    events = [{"type": f"item.{stage}", "item": item} for item in items for stage in ("started", "completed")]
    stream = [{"type": "thread.started", "thread_id": "s"}, *events]
    assert said_and_done(stream) == ([], ["exec_command!", "apply_patch", "mcp__ci__start!", "spawn_agent"])


def test_gemini_leaves_out_what_was_rewound_and_keeps_what_was_summed_up():
    log = WRITERS["gemini cli"]("Go", [FIND, MOVE])
    summary = {"id": "x", "type": "user", "content": [{"text": "<state_snapshot>Found it</state_snapshot>"}]}
    assert said_and_done([*log, {"$rewindTo": "call_1"}]) == (["Go"], ["find"])
    assert said_and_done([*log, {"$set": {"messages": [summary]}}]) == (["Go"], ["find", "move"])


def test_copilot_and_opencode_leave_out_what_was_undone():
    rewind = {"type": "session.snapshot_rewind", "data": {"upToEventId": "6", "eventsRemoved": 4}}
    assert said_and_done([*WRITERS["copilot cli"]("Go", [FIND, MOVE]), rewind]) == (["Go"], ["find"])
    export = WRITERS["opencode"]("Go", [FIND, MOVE]) | {"info": {"id": "s", "revert": {"messageID": "call_1"}}}
    assert said_and_done(export) == (["Go"], ["find"])


TASK = asked("Please solve this issue: Mend the build\n\nYou can execute bash commands and edit files.")
AS_TEXT = [
    {"role": "assistant", "content": "THOUGHT: two at once\n```bash\nls\n```\n```bash\npwd\n```"},
    asked("Please always provide EXACTLY ONE action"),
    {"role": "assistant", "content": "THOUGHT: build it\n\n```bash\nmake\n```"},
    asked("<returncode>2</returncode>\n<output>\nno rule\n</output>"),
]
AS_TOOLS = [
    {
        "role": "assistant",
        "tool_calls": [{"id": "c"}],
        "extra": {"actions": [{"command": "make"}]},
    },
    {"role": "tool", "tool_call_id": "c", "content": "{}", "extra": {"raw_output": "no rule", "returncode": 2}},
    {"role": "exit", "content": "", "extra": {"exit_status": "Submitted"}},
]


@pytest.mark.parametrize(
    "trajectory",
    [
        [TASK, *AS_TEXT],
        {"trajectory_format": "mini-swe-agent-1", "messages": [{"role": "system"}, TASK, *AS_TEXT]},
        {"trajectory_format": "mini-swe-agent-1.1", "info": {}, "messages": [TASK, *AS_TOOLS]},
    ],
)
def test_mini_swe_agent_gives_its_task_and_the_commands_that_it_ran(trajectory):
    assert said_and_done(trajectory) == (["Mend the build"], ["bash!"])
    assert read_report(trajectory).transcript.tool_calls[0].arguments == {"command": "make"}


def test_mini_swe_agent_does_not_fail_by_handing_in_its_work():
    actions = [{"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}, {"command": "ls"}]
    not_run = {
        "role": "tool",
        "extra": {"raw_output": "", "returncode": -1, "exception_info": "action was not executed"},
    }
    messages = [TASK, {"role": "assistant", "extra": {"actions": actions}}, not_run, not_run]
    assert said_and_done({"trajectory_format": "mini-swe-agent-1.1", "messages": messages})[1] == ["bash", "bash!"]


def test_claude_codes_notes_on_a_session_are_neither_unread_nor_runs(tmp_path):
    blob = {"type": "api-request-blob", "sessionId": "s", "message": asked("All of the context")}
    notes = [{"type": kind, "sessionId": "s"} for kind in ("cost-state", "tools-used", "call-started", "api-request")]
    asks = {"type": "control_request", "request": {"subtype": "can_use_tool"}}
    sent = from_a_file(tmp_path, [line("1", None, "Go"), blob, asks, uses("2", "1", "a"), *notes])
    assert said_and_done(sent) == (["Go"], ["a"])
    assert "All of the context" not in str(sent)


def test_copilots_output_is_not_taken_for_claude_codes(tmp_path):
    printed = {"type": "tool.shell_output", "data": {"text": "ok"}}
    events = [*WRITERS["copilot cli"]("Go", [FIND])[1:], printed, {"type": "result", "sessionId": "t", "exitCode": 0}]
    assert said_and_done(from_a_file(tmp_path, events)) == (["Go"], ["find"])
    assert read_report(events).id == "t"


def test_gemini_passes_over_changes_to_the_context_and_what_surrounds_a_task_or_result():
    call = ("find", {}, "<untrusted_context>\nok\n</untrusted_context>", False)
    log = WRITERS["gemini cli"]("<loaded_context>Be careful</loaded_context>\nGo", [call])
    assert said_and_done([*log, {"$patch": {"removeIds": ["call_0"]}}]) == (["Go"], ["find"])
    assert read_report(log).transcript.tool_calls[0].result == "ok"


@pytest.mark.parametrize("form", ["gemini cli", "gemini cli, streamed"])
@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("Command exited with code: 2", True),
        ("Command was automatically cancelled after a time", True),
        ("Subagent 'a' finished.\nTermination Reason: TIMEOUT", True),
        ("Subagent 'a' finished.\nTermination Reason: GOAL", False),
    ],
)
def test_gemini_gives_some_failures_the_status_of_a_success(form, result, failed):
    assert said_and_done(WRITERS[form]("Go", [("a", {}, result, False)]))[1] == ["a" + "!" * failed]


def test_a_reply_that_gemini_streams_is_one_turn():
    pieces = [{"type": "message", "role": "assistant", "content": text, "delta": True} for text in ("All", " ", "done")]
    turns = read_report([*WRITERS["gemini cli, streamed"]("Go", [FIND]), *pieces]).transcript.turns
    assert [turn.text for turn in turns] == ["Go", "All done"]


def test_opencode_gives_the_prompt_as_typed_and_fails_invalid_or_stopped_calls():
    states = {"invalid": {"input": {"tool": "deploy", "error": "unknown"}}, "bash": {"metadata": {"exit": None}}}
    parts = [{"type": "tool", "tool": tool, "state": {"status": "completed", **each}} for tool, each in states.items()]
    prompt = {"info": {"role": "user"}, "parts": [{"type": "text", "text": r'"Say \"hi\" now"'}]}
    assert said_and_done([prompt, {"info": {}, "parts": parts}]) == (['Say "hi" now'], ["deploy!", "bash!"])


def item(**payload):
    return {"type": "response_item", "payload": payload}


def done(kind, call_id, **more):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": kind, "id": call_id, **more}}}


def function(call_id, name, output, **more):
    call = item(type="function_call", call_id=call_id, name=name, arguments="{}", **more)
    return [call, item(type="function_call_output", call_id=call_id, output=output)]


def script(call_id, source, *between, output="Script completed"):
    call = item(type="custom_tool_call", call_id=call_id, name="exec", input=source)
    return [call, *between, item(type="custom_tool_call_output", call_id=call_id, output=output)]


def command(call_id, words, exit_code=0):
    return done("CommandExecution", call_id, command=["sh", "-c", words], exit_code=exit_code, aggregated_output="x")


@pytest.fixture(params=["posted", "from a file"])
def rollout(request, tmp_path):
    def sent(*lines):
        lines = [*WRITERS["codex"]("Go", []), *lines]
        return lines if request.param == "posted" else from_a_file(tmp_path, lines)

    return sent


@pytest.mark.parametrize(
    "output", ["apply_patch verification failed: no", "unsupported call: a", "Wall time: 1 seconds\naborted by user"]
)
def test_codex_tells_of_a_refusal_only_in_words(rollout, output):
    printed = function("2", "b", f"Exit code: 0\nOutput:\n{output}")
    assert said_and_done(rollout(*function("1", "a", output), *printed))[1] == ["a!", "b"]


def test_codex_tells_of_other_failures_in_items_of_its_own(rollout):
    timed = [{"type": "input_text", "text": "Wall time: 0.1 seconds\nOutput:"}, {"type": "input_text", "text": "ok"}]
    sent = rollout(
        *function("1", "start", timed, namespace="mcp__ci"),
        *function("2", "exec_command", "Process running with session ID 1"),
        *function("3", "stop", "busy", namespace="mcp__ci__"),
        done("McpToolCall", "3", status="failed"),
        command("2", "make", 2),
    )
    assert said_and_done(sent)[1] == ["mcp__ci__start", "exec_command!", "mcp__ci__stop!"]
    assert read_report(sent).transcript.tool_calls[0].result == "ok"


def test_the_calls_that_a_codex_script_made_stand_for_it(rollout):
    patched = done("FileChange", "exec-3", changes={"Makefile": {"type": "add"}})
    sent = rollout(
        *script(
            "1", "tools.exec_command(a); tools.exec_command(b)", command("exec-1", "make", 2), command("exec-2", "ls")
        ),
        *script("2", "tools.apply_patch(bad)", output="Script failed"),
        *script("3", "tools.exec_command({cmd: 'slow test'})"),
        *script("4", "tools.apply_patch(good); tools.update_plan({})", patched, command("exec-4", "slow test")),
    )
    assert said_and_done(sent)[1] == [
        "exec_command!", "exec_command", "apply_patch!", "exec_command", "apply_patch", "exec",
    ]  # fmt: skip
    calls = read_report(sent).transcript.tool_calls
    assert [call.arguments["cmd"] for call in calls if call.tool == "exec_command"] == ["make", "ls", "slow test"]


def test_codex_keeps_a_prompt_that_has_tags_and_passes_over_its_own_state(rollout):
    kinds = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["user.text"]}}
    sent = rollout(
        {"type": "world_state", "payload": {}},
        {"type": "token_usage_record", "payload": {}},
        item(**asked("<environment_context>here</environment_context>")),
        item(**asked("<bug_report>a</bug_report> Mend it")),
        item(**asked("<my_task>b</my_task>"), **kinds),
        item(role="assistant", content="Done", **kinds),
    )
    assert said_and_done(sent)[0] == ["Go", "<bug_report>a</bug_report> Mend it", "<my_task>b</my_task>"]


def test_a_codex_subagent_is_not_credited_with_its_parents_work(tmp_path):
    start = {"type": "session_meta", "payload": {"id": "child", "subagent_history_start_ordinal": 4}}
    lines = [start, item(**asked("Go")), *function("1", "a", "ok"), item(**asked("Look")), *function("2", "b", "ok")]
    numbered = [each | {"ordinal": number} for number, each in enumerate(lines)]
    assert said_and_done(from_a_file(tmp_path, numbered)) == (["Look"], ["b"])


@pytest.mark.parametrize("held", [str(b"\x89PNG"), {"0": 137, "1": 80}, {"type": "Buffer", "data": [137, 80]}])
def test_a_file_in_a_bedrock_result_is_left_out_however_its_bytes_were_written(held):
    use = {"toolUse": {"toolUseId": "1", "name": "photograph"}}
    result = {"toolResult": {"toolUseId": "1", "content": [{"image": {"format": "png", "source": {"bytes": held}}}]}}
    (call,) = read_report(
        [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    ).transcript.tool_calls
    assert call.result == {"image": {"format": "png", "source": {"bytes": "[file left out]"}}}
