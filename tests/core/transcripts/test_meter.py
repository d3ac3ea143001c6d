import pytest

from procedures_app.core.transcripts.fingerprint import fingerprint
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.splitting import sorted_values

START = 1_780_000_000


def costs(records):
    report = read_report(records)
    if isinstance(records, list):
        assert read_report([each.data for each in sorted_values(("", record) for record in records)]) == report
    return [(call.seconds, call.tokens) for call in report.transcript.tool_calls], tuple(dict(report.cost).values())


def said(at, content="Go on"):
    return {"type": "user", "sessionId": "s", "timestamp": START + at, "message": {"content": content}}


def reply(at, reply_id, written, call_id=None, tool="Bash"):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 90}
    content = [{"type": "tool_use", "id": call_id, "name": tool, "input": {}}] if call_id else "Hm."
    message = {"id": reply_id, "content": content, "usage": usage | {"output_tokens": written}}
    return said(at) | {"type": "assistant", "message": message}


def result(at, call_id, error=""):
    return said(
        at, [{"type": "tool_result", "tool_use_id": call_id, "content": error or "ok", "is_error": error != ""}]
    )


def test_a_reply_on_several_rows_counts_once_and_its_calls_share_it():
    rows = [said(0), reply(2, "m1", 1), reply(3, "m1", 1, "a"), result(5, "a"), reply(6, "m1", 51, "b"), result(9, "b")]
    assert costs([*rows, reply(10, "m2", 7)]) == ([(5, 525), (4, 526)], (10, 2058))


def test_the_wait_for_a_prompt_belongs_to_no_call_and_not_to_the_run():
    rows = [said(0), reply(4, "m1", 0), said(300), reply(302, "m2", 0, "a"), result(305, "a")]
    assert costs(rows) == ([(5, 1000)], (9, 2000))


@pytest.mark.parametrize(
    ("tool", "wait", "error"),
    [
        ("mcp__host__AskUserQuestion", 200, ""),
        ("Edit", 200, ""),
        ("Bash", 200, "The user doesn't want to proceed with this tool use."),
        ("Bash", 40_000, ""),
    ],
)
def test_a_call_that_waited_for_a_person_has_only_the_models_time(tool, wait, error):
    assert costs([said(0), reply(2, "m1", 0, "a", tool), result(wait, "a", error)]) == ([(2, 1000)], (2, 1000))


def test_a_run_stored_without_costs_is_still_the_same_run():
    rows = [said(0), reply(2, "m1", 0, "a"), result(3, "a")]
    bare = [row | {"timestamp": None, "message": row["message"] | {"usage": None}} for row in rows]
    assert costs(bare) == ([(None, None)], (None, None))
    assert fingerprint(read_report(rows).transcript) == fingerprint(read_report(bare).transcript)


def test_codex_counts_a_repeated_token_count_once():
    def row(at, kind, **payload):
        return {"timestamp": START + at, "type": kind, "payload": payload}

    def count(at, last, total):
        info = {"last_token_usage": {"input_tokens": last, "cached_input_tokens": 5, "output_tokens": 1}}
        return row(at, "event_msg", type="token_count", info=info | {"total_token_usage": {"total_tokens": total}})

    def call(at, call_id):
        return [
            row(at, "response_item", type="function_call", name="exec_command", call_id=call_id, arguments="{}"),
            row(at + 3, "response_item", type="function_call_output", call_id=call_id, output="ok"),
        ]

    prompt = row(0, "response_item", type="message", role="user", content="Fix it")
    rows = [prompt, *call(1, "a"), count(4, 99, 100), count(5, 99, 100), *call(6, "b"), count(9, 199, 300)]
    assert costs(rows) == ([(4, 100), (5, 200)], (9, 300))


def test_gemini_opencode_and_mini_swe_agent_give_each_calls_cost():
    call = {"name": "run_shell_command", "args": {}, "result": "ok", "timestamp": START + 5}
    gemini = [
        {"id": "1", "type": "user", "content": "Fix it", "timestamp": START},
        {"id": "2", "type": "gemini", "timestamp": START + 2, "tokens": {"total": 70}, "toolCalls": [call]},
    ]
    state = {"input": {}, "output": "ok", "time": {"start": START + 2, "end": START + 5}}
    tokens = {"input": 10, "output": 5, "reasoning": 5, "cache": {"read": 50, "write": 0}}
    parts = [{"type": "step-start"}, {"type": "tool", "tool": "bash", "state": state}]
    opencode = [
        {"info": {"role": "user", "time": {"created": START}}, "parts": [{"type": "text", "text": "Fix it"}]},
        {"info": {"role": "assistant"}, "parts": [*parts, {"type": "step-finish", "tokens": tokens}]},
    ]
    extra = {"actions": [{"command": "ls"}], "timestamp": START + 2, "response": {"usage": {"total_tokens": 70}}}
    messages = [
        {"role": "user", "content": "Fix it", "timestamp": START},
        {"role": "assistant", "content": "", "extra": extra},
        {"role": "user", "content": "ok", "timestamp": START + 5},
    ]
    for log in (gemini, opencode, {"trajectory_format": "mini-swe-agent-1.1", "messages": messages}):
        assert costs(log) == ([(5, 70)], (5, 70))


def test_a_sender_may_state_costs_as_numbers_or_as_text():
    run = {"tool_calls": [{"tool": "a", "seconds": "1.5", "tokens": 9}], "duration_seconds": "12.5"}
    assert costs(run | {"total_tokens": "40"}) == ([(1.5, 9)], (12.5, 40))


@pytest.mark.parametrize("value", ["12 minutes", "nan", -1, True, {"wall": 3}])
def test_a_cost_that_is_no_amount_is_listed_as_unread(value):
    report = read_report({"tool_calls": [{"tool": "a"}], "duration_seconds": value})
    assert (report.cost.seconds, report.transcript.unread) == (None, {"duration_seconds that is not an amount": 1})
