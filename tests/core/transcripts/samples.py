"""One made-up run in each format: look an order up, then fail to refund it."""

import json

TRACE = "5b8efff798038103d269b633813fc60c"
ASK, ORDER = "Refund W1", {"id": "W1"}
_ORDER = json.dumps(ORDER)


def span(number, attributes, *, parent=1, trace=TRACE, **more):
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if number != 1 else "",
        "startTimeUnixNano": str(number),
        "attributes": [
            {"key": key, "value": {"boolValue" if isinstance(value, bool) else "stringValue": value}}
            for key, value in attributes.items()
        ],
        **more,
    }


def tool_span(number, name, arguments=_ORDER, result="paid", **more):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    return span(
        number, attributes | {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result}, **more
    )


def chat_span(number, text, **more):
    messages = [{"role": "user", "parts": [{"type": "text", "content": text}]}]
    return span(number, {"gen_ai.input.messages": json.dumps(messages)}, **more)


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


_CALLS = [("a", "get_order"), ("b", "refund")]
_FAILED = {"code": 2, "message": "Error: late"}
_ANTHROPIC = [
    {"role": "user", "content": ASK},
    {"role": "assistant", "content": [{"type": "tool_use", "id": i, "name": n, "input": ORDER} for i, n in _CALLS]},
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "b", "content": "Error: late", "is_error": True},
            {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "paid"}]},
        ],
    },
]
_INFERENCE = {"openinference.span.kind": "TOOL", "input.value": _ORDER}
_OUTPUT = "llm.output_messages.0.message.tool_calls"

SAMPLES = {
    "plain": {
        "request": ASK,
        "tool_calls": [
            {"tool": "get_order", "arguments": ORDER, "result": "paid", "error": None},
            {"tool": "refund", "arguments": ORDER, "error": "Error: late"},
        ],
        "tool_definitions": [{"name": "get_order", "annotations": {"readOnlyHint": True}}],
    },
    "chat": [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": ASK}]},
        {
            "role": "assistant",
            "tool_calls": [{"id": i, "function": {"name": n, "arguments": _ORDER}} for i, n in _CALLS],
        },
        {"role": "tool", "tool_call_id": "b", "content": "Error: late"},
        {"role": "tool", "tool_call_id": "a", "content": "paid"},
    ],
    "responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASK}]},
        {"type": "reasoning", "summary": []},
        *({"type": "function_call", "call_id": i, "name": n, "arguments": _ORDER} for i, n in _CALLS),
        {"type": "function_call_output", "call_id": "b", "output": "Error: late"},
        {"type": "function_call_output", "call_id": "a", "output": "paid"},
    ],
    "anthropic": _ANTHROPIC,
    "langchain": [
        {"lc": 1, "type": "constructor", "id": ["langchain", "HumanMessage"], "kwargs": {"content": ASK}},
        {"type": "ai", "data": {"content": "", "tool_calls": [{"id": i, "name": n, "args": ORDER} for i, n in _CALLS]}},
        {"type": "tool", "tool_call_id": "b", "content": "Error: late", "status": "error"},
        {"type": "tool", "tool_call_id": "a", "content": "paid"},
    ],
    "claude code": [
        {"type": "summary", "summary": "Refund"},
        {"type": "user", "sessionId": "s1", "message": {"content": "<command-name>/clear</command-name>"}},
        {"type": "user", "sessionId": "s1", "isSidechain": True, "message": {"content": "A subagent's task"}},
        *({"type": message["role"], "sessionId": "s1", "message": message} for message in _ANTHROPIC),
    ],
    "atif": {
        "schema_version": "ATIF-v1.6",
        "steps": [
            {"source": "user", "message": ASK},
            {
                "source": "agent",
                "tool_calls": [{"tool_call_id": i, "function_name": n, "arguments": ORDER} for i, n in _CALLS],
                "observation": {"results": [{"source_call_id": "a", "content": "paid"}, {"content": "Error: late"}]},
            },
        ],
    },
    "genai": export(
        tool_span(5, "refund", status=_FAILED),
        tool_span(4, "a_subagents_tool", parent=3),
        tool_span(3, "get_order"),
        chat_span(2, ASK),
        span(1, {}),
    ),
    "openinference": export(
        span(1, {"openinference.span.kind": "AGENT", "input.value": ASK}),
        span(2, _INFERENCE | {"tool.name": "get_order", "output.value": "paid"}),
        span(3, _INFERENCE | {"tool.name": "refund"}, status=_FAILED),
    ),
    "model spans only": export(
        span(
            2,
            {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": ASK}
            | {
                f"{_OUTPUT}.{number}.tool_call.{key}": value
                for number, (i, n) in enumerate(_CALLS)
                for key, value in {"id": i, "function.name": n, "function.arguments": _ORDER}.items()
            },
        ),
        span(
            3,
            {
                f"llm.input_messages.{number}.message.{key}": value
                for number, (i, result) in enumerate([("a", "paid"), ("b", "Error: late")])
                for key, value in {"role": "tool", "tool_call_id": i, "content": result}.items()
            },
        ),
    ),
}
