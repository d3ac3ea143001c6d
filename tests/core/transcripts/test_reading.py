import pytest

from orgchart.errors import Invalid, TooLarge
from procedures_app.core import limits
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.transcript import ToolCall
from tests.core.transcripts.samples import ASK, ORDER, SAMPLES, TRACE, export, span


def calls(*messages):
    return [(call.tool, call.result) for call in read_report(list(messages)).transcript.tool_calls]


def asks(*tools, **more):
    return {"role": "assistant", "tool_calls": [{"function": {"name": tool}, **more} for tool in tools]}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_run(name):
    transcript = read_report(SAMPLES[name]).transcript
    assert transcript.request == ASK
    assert transcript.tool_calls == [
        ToolCall(tool="get_order", arguments=ORDER, result="paid"),
        ToolCall(tool="refund", arguments=ORDER, error="Error: late"),
    ]


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "plain"])
def test_any_transcript_can_stand_under_messages(name):
    report = read_report({"id": "r1", "success": False, "confidence": 1, "messages": SAMPLES[name]})
    assert (report.id, report.success, report.confidence) == ("r1", False, 1)
    assert report.transcript == read_report(SAMPLES[name]).transcript


def test_a_session_and_a_trace_bring_their_own_id_and_outcome():
    assert read_report(SAMPLES["claude code"]).id == "s1"
    report = read_report(export(span(2, {"proclib.success": False}), span(1, {"proclib.success": True})))
    assert (report.id, report.success) == (TRACE, True)


@pytest.mark.parametrize("same_id", [{}, {"id": "0"}])
def test_results_without_useful_ids_go_to_the_latest_calls_in_order(same_id):
    results = [{"role": "tool", "content": text, "tool_call_id": same_id.get("id")} for text in "123"]
    assert calls(asks("lost", **same_id), asks("a", "b", **same_id), *results) == [
        ("lost", None),
        ("a", "1"),
        ("b", "2"),
    ]


def test_a_result_may_come_after_a_later_reply():
    late = {"role": "tool", "tool_call_id": "1", "content": "done"}
    assert calls(asks("slow", id="1"), asks("quick", id="2"), late) == [("slow", "done"), ("quick", None)]


@pytest.mark.parametrize("text", ['{"id": ', "ls -l", "[" * 5000])
def test_arguments_that_are_not_json_stay_text(text):
    assert read_report({"tool_calls": [{"tool": "a", "arguments": text}]}).transcript.tool_calls[0].arguments == text


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("Error: no such order", True),
        ("ValueError: bad", True),
        ('{"error": "not found"}', True),
        ({"isError": True, "content": [{"type": "text", "text": "no"}]}, True),
        ("Error rate is 2%", False),
        ('{"error": null}', False),
        ({"job": 7, "error": "disk full"}, False),
    ],
)
def test_an_error_that_is_only_text_is_an_error(result, failed):
    assert bool(read_report({"tool_calls": [{"tool": "a", "result": result}]}).transcript.tool_calls[0].error) is failed


def test_tool_definitions_come_in_three_shapes():
    definitions = [
        {"type": "function", "function": {"name": "a", "description": "A"}},
        {"name": "b", "description": "B", "input_schema": {}},
        {"name": "c", "inputSchema": {}, "annotations": {"readOnlyHint": True}},
    ]
    read = read_report({"tool_calls": [], "tool_definitions": definitions}).transcript.tool_definitions
    assert [tuple(tool.model_dump().values()) for tool in read] == [("a", "A", None), ("b", "B", None), ("c", "", True)]


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ("text", "body"),
        ({}, "tool_calls"),
        ({"tool_calls": "a"}, "tool_calls"),
        ({"tool_calls": [{}]}, "tool_calls.0.tool"),
        ({"tool_calls": [{"tool": "a" * 201}]}, "tool_calls.0.tool"),
        ({"tool_calls": [{"tool": "a\nb"}]}, "tool_calls.0.tool"),
        ({"tool_calls": [], "id": "a/b"}, "id"),
        ({"tool_calls": [], "id": ".."}, "id"),
        ({"tool_calls": [], "success": "yes"}, "success"),
        ({"tool_calls": [], "confidence": 2}, "confidence"),
        ({"tool_calls": [], "tool_definitions": [{}]}, "tool_definitions.0.name"),
        ({"messages": [{"role": "user", "content": 5}]}, "messages.0.content"),
        ({"schema_version": "ATIF-v1.6", "steps": [7]}, "steps.0"),
        ({"id": "t", "timestamp": "2026", "observations": ["only an id"]}, "body.observations"),
        ({"messages": [{"text": "hi"}]}, "messages.0"),
        (export(span(1, {}), span(1, {}, trace="ab" * 16)), "resourceSpans"),
    ],
)
def test_a_refusal_names_the_field(data, field):
    with pytest.raises(Invalid) as refusal:
        read_report(data)
    assert list(refusal.value.fields) == [field]


def test_the_limit_on_tool_calls_is_exact():
    assert len(calls(asks(*["a"] * limits.RUN_TOOL_CALLS))) == limits.RUN_TOOL_CALLS
    with pytest.raises(TooLarge, match="5,000"):
        calls(asks(*["a"] * (limits.RUN_TOOL_CALLS + 1)))


def test_results_without_calls_count_towards_the_limit():
    with pytest.raises(TooLarge, match="5,000"):
        calls(*[{"role": "tool", "content": "ok"}] * (limits.RUN_TOOL_CALLS + 1))


def test_words_are_kept_whatever_their_part_is_called_and_reasoning_is_not():
    parts = [{"type": "reasoning", "text": "Hmm"}, {"text": ASK}, {"type": "image", "source": {}}]
    assert read_report([{"role": "user", "content": parts}]).transcript.request == ASK


def test_arguments_with_half_an_emoji_are_still_arguments():
    given = {"tool": "a", "arguments": '{"a": "\\ud83d", "b": NaN}'}
    (call,) = read_report({"tool_calls": [given]}).transcript.tool_calls
    assert call.arguments == {"a": "\ufffd", "b": "NaN"}
