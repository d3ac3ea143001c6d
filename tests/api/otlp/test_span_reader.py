"""Shapes that the real instrumentations in `test_instrumentations.py` do not show, or show only with their group."""

import json

import pytest

from procedures_app.core.transcripts.reading import read_report
from tests.api.otlp.sending import asks, gets, model_span, says
from tests.core.transcripts.samples import ASK, ORDER, export, span, tool_span

USER = says("user", ASK)


def read(*spans):
    return read_report(export(*spans)).transcript


def calls(*spans):
    return [(call.tool, call.arguments, call.result, call.error) for call in read(*spans).tool_calls]


def as_json(attributes):
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}


def vercel_spans(operation, step):
    """As `ai` 5 and 6 write them: a streamed call's input is an object, and any other's is text."""
    history = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
    history.append({"role": "user", "content": [{"type": "text", "text": ASK}]})
    spans = [span(1, as_json({"ai.operationId": operation, "ai.prompt": {"system": "Be kind.", "messages": history}}))]
    for number, (tool, output) in enumerate([("get_order", "text"), ("refund", "error-text")], 1):
        call = {"toolCallId": f"c{number}", "toolName": tool}
        asked = [call | {"input": ORDER if step == "doStream" else json.dumps(ORDER)}]
        model = {"ai.operationId": f"{operation}.{step}", "ai.prompt.messages": history, "ai.response.toolCalls": asked}
        ran = {"ai.operationId": "ai.toolCall", "ai.toolCall.name": tool, "ai.toolCall.id": f"c{number}"}
        ran |= {"ai.toolCall.args": ORDER} | ({"ai.toolCall.result": '"paid"'} if output == "text" else {})
        status = {} if output == "text" else {"code": 2, "message": "Too late"}
        spans += [span(10 - number, as_json(model)), span(20 - number, as_json(ran), status=status)]
        result = {"type": output, "value": "paid" if output == "text" else "Too late"}
        history.append({"role": "assistant", "content": [call | {"type": "tool-call", "input": ORDER}]})
        history.append({"role": "tool", "content": [call | {"type": "tool-result", "output": result}]})
    last = {"ai.operationId": f"{operation}.{step}", "ai.prompt.messages": history, "ai.response.text": "Sorry"}
    return [each | {"startTimeUnixNano": "1000000"} for each in [*spans, span(2, as_json(last))]]  # One millisecond.


@pytest.mark.parametrize("with_tool_spans", [True, False])
@pytest.mark.parametrize(("operation", "step"), [("ai.generateText", "doGenerate"), ("ai.streamText", "doStream")])
def test_vercel_ai(operation, step, with_tool_spans):
    spans = [each for each in vercel_spans(operation, step) if with_tool_spans or "ai.toolCall" not in str(each)]
    assert calls(*spans) == [("get_order", ORDER, "paid", None), ("refund", ORDER, None, "Too late")]
    assert [(turn.text, turn.calls_before) for turn in read(*spans).turns] == [(ASK, 0), ("Sorry", 2)]
    assert read(*spans).unread == {}


MESSAGE = {"content": "Too late", "type": "tool", "tool_call_id": "c1", "status": "error"}
OPENLLMETRY = {"traceloop.span.kind": "tool", "traceloop.entity.name": "refund"}
OPENINFERENCE = {"openinference.span.kind": "TOOL", "tool.name": "refund"}


@pytest.mark.parametrize(
    "attributes",
    [
        OPENLLMETRY
        | {
            "traceloop.entity.input": {"input_str": str(ORDER), "inputs": inputs, "kwargs": {"color": "green"}},
            "traceloop.entity.output": {"output": {"lc": 1, "kwargs": MESSAGE}, "kwargs": {}},
        }
        for inputs in (ORDER, None)
    ]
    + [
        OPENLLMETRY | {"traceloop.entity.input": {"args": [], "kwargs": ORDER}, "traceloop.entity.output": MESSAGE},
        OPENINFERENCE | {"input.value": str(ORDER), "output.value": {"type": "tool", "data": MESSAGE}},
        OPENINFERENCE | {"input.value": ORDER, "output.value": {"graph": None, "update": {"messages": [MESSAGE]}}},
    ],
)
def test_langchains_wrappers_are_taken_off(attributes):
    assert calls(span(1, as_json(attributes))) == [("refund", ORDER, None, "Too late")]


def test_a_lone_argument_gets_its_name_from_the_model():
    ran = span(3, OPENINFERENCE | {"input.value": "W1", "output.value": "ok"})
    assert calls(model_span(2, [USER], asks("refund", "c1", id="W1")), ran) == [("refund", ORDER, "ok", None)]


def test_a_later_turn_has_its_own_request_and_none_of_the_earlier_work():
    history = [says("user", "Yes"), asks("old", "0"), gets("ok", "0"), says("assistant", "More?"), says("user", "Yes")]
    for outer in [], [span(1, {"gen_ai.input.messages": json.dumps(history[-1:])})]:
        transcript = read(*outer, model_span(2, history, asks("new", "1")))
        assert ([turn.text for turn in transcript.turns], len(transcript.tool_calls)) == (["Yes"], 1)
    chat = {"messages": [{"role": "user", "content": "Old"}, {"type": "human", "data": {"content": ASK}}]}
    assert read(span(1, as_json({"input.value": chat}))).request == ASK


def test_a_handoff_gives_no_call():
    handoffs = [
        span(3, {"openinference.span.kind": "TOOL", "input.value": "desk"}, name="handoff to clerk"),
        span(4, {"gen_ai.operation.name": "handoff", "traceloop.span.kind": "handoff"}),
    ]
    asked = model_span(2, [USER], asks("transfer_to_clerk", "1"))
    assert [call[0] for call in calls(asked, *handoffs, tool_span(5, "transfer_to_bank"))] == ["transfer_to_bank"]


def test_a_call_with_no_span_of_its_own_is_kept_beside_those_with_one():
    first = [USER, asks("no_such_tool", "1"), gets("Error: unknown tool", "1")]
    spans = model_span(2, [USER], first[1]), model_span(3, first, asks("refund", "2", **ORDER)), tool_span(4, "refund")
    assert calls(*spans) == [("no_such_tool", {}, None, "Error: unknown tool"), ("refund", ORDER, "paid", None)]


def test_a_call_whose_model_span_was_lost_comes_from_the_history():
    history = [USER, asks("a", "1"), gets("one", "1"), asks("b", "2"), gets("two", "2")]
    spans = model_span(2, history[:1], history[1]), model_span(4, history, says("assistant", "Done"))
    assert calls(*spans) == [("a", {}, "one", None), ("b", {}, "two", None)]


def test_a_tools_span_is_named_by_its_own_name_if_need_be():
    assert calls(span(1, {"gen_ai.operation.name": "execute_tool"}, name="execute_tool refund"))[0][0] == "refund"


def test_what_is_not_read_is_counted_once():
    odd = {"role": "user", "parts": [{"type": "hologram"}, {"type": "text", "content": ASK}]}
    assert read(
        model_span(2, [odd], attributes={"gen_ai.tool.definitions": '[{"name": 5}]'}),
        model_span(3, [odd], events=[{"name": "gen_ai.choice"}], droppedAttributesCount=3),
        span(4, {"gen_ai.output.messages": '[{"role": "assi'}),
        span(5, {"gen_ai.operation.name": "execute_tool"}),
    ).unread == {
        "part 'hologram'": 1,
        "tool definition": 1,
        "message in a span event": 1,
        "span over its sender's limit of attributes": 1,
        "list of messages that was cut short": 1,
        "tool call without a name": 1,
    }
