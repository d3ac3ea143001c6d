"""Each format as its own program writes it, from a request and calls of the form (tool, arguments, result, failed)."""

import json

WRITERS = {}


def writes(name):
    return lambda writer: WRITERS.setdefault(name, writer)


def numbered(calls):
    return [(f"call_{number}", *call) for number, call in enumerate(calls)]


def flat(lists):
    return [item for each in lists for item in each]


def asked(request):
    return {"role": "user", "content": request}


@writes("chat")
def chat(request, calls):
    return [
        asked(request),
        *flat(
            [
                {"role": "assistant", "tool_calls": [{"id": i, "function": {"name": n, "arguments": json.dumps(a)}}]},
                {"role": "tool", "tool_call_id": i, "content": r, "status": "error" if f else "success"},
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]


@writes("responses")
def responses(request, calls):
    return [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": request}]},
        *flat(
            [
                {"type": "function_call", "call_id": i, "name": n, "arguments": json.dumps(a)},
                {"type": "function_call_output", "call_id": i, "output": r, "status": "failed" if f else "completed"},
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]


def in_parts(request, calls, call, result, *, key="content", roles=("assistant", "user")):
    return [
        asked(request),
        *flat(
            [{"role": roles[0], key: [call(i, n, a)]}, {"role": roles[1], key: [result(i, n, r, f)]}]
            for i, n, a, r, f in numbered(calls)
        ),
    ]


@writes("anthropic")
def anthropic(request, calls):
    return in_parts(
        request,
        calls,
        lambda i, n, a: {"type": "tool_use", "id": i, "name": n, "input": a},
        lambda i, n, r, f: {"type": "tool_result", "tool_use_id": i, "content": r, "is_error": f},
    )


@writes("bedrock")
def bedrock(request, calls):
    return in_parts(
        request,
        calls,
        lambda i, n, a: {"toolUse": {"toolUseId": i, "name": n, "input": a}},
        lambda i, n, r, f: {"toolResult": {"toolUseId": i, "content": [{"text": r}], "status": "error" if f else None}},
    )


def function_response(i, n, r, f):
    return {"functionResponse": {"id": i, "name": n, "response": {"error" if f else "output": r}}}


@writes("gemini api")
def gemini_api(request, calls):
    def call(i, n, a):
        return {"functionCall": {"name": n, "args": a}}

    return in_parts(request, calls, call, function_response, key="parts", roles=("model", "user"))


@writes("vercel 4 model messages")
def vercel_4(request, calls):
    return in_parts(
        request,
        calls,
        lambda i, n, a: {"type": "tool-call", "toolCallId": i, "toolName": n, "args": a},
        lambda i, n, r, f: {"type": "tool-result", "toolCallId": i, "toolName": n, "result": r, "isError": f},
        roles=("assistant", "tool"),
    )


@writes("vercel ui messages")
def vercel_ui(request, calls):
    parts = [
        {"type": f"tool-{n}", "toolCallId": i, "input": a}
        | ({"state": "output-error", "errorText": r} if f else {"state": "output-available", "output": r})
        for i, n, a, r, f in numbered(calls)
    ]
    return [{"role": "user", "parts": [{"type": "text", "text": request}]}, {"role": "assistant", "parts": parts}]


@writes("langchain")
def langchain(request, calls):
    return [
        {"type": "human", "content": request},
        *flat(
            [
                {
                    "type": "ai",
                    "content": [{"type": "tool_use", "id": i}],
                    "tool_calls": [{"id": i, "name": n, "args": a}],
                },
                {"type": "tool", "tool_call_id": i, "content": r, "status": "error" if f else "success"},
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]


@writes("claude code")
def claude_code(request, calls):
    return [
        {"type": each["role"], "sessionId": "s", "uuid": str(at + 1), "parentUuid": str(at), "message": each}
        for at, each in enumerate(anthropic(request, calls))
    ]


@writes("codex")
def codex(request, calls):
    items = [{"type": "response_item", "payload": item} for item in responses(request, calls)]
    return [{"type": "session_meta", "payload": {"id": "s"}}, *items]


@writes("gemini cli")
def gemini_cli(request, calls):
    return [{"sessionId": "s", "projectHash": "0"}, {"id": "u", "type": "user", "content": [{"text": request}]}] + [
        {
            "id": i,
            "type": "gemini",
            "content": "",
            "toolCalls": [{"id": i, "name": n, "args": a, "result": [function_response(i, n, r, f)]}],
        }
        for i, n, a, r, f in numbered(calls)
    ]


@writes("gemini cli, streamed")
def gemini_streamed(request, calls):
    return [
        {"type": "init", "session_id": "s"},
        {"type": "message", **asked(request)},
        *flat(
            [
                {"type": "tool_use", "tool_name": n, "tool_id": i, "parameters": a},
                {"type": "tool_result", "tool_id": i, "status": "error" if f else "success", "output": r},
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]


@writes("cursor, streamed")
def cursor_streamed(request, calls):
    return [{"type": "user", "session_id": "s", "message": asked(request)}] + [
        {
            "type": "tool_call",
            "subtype": subtype,
            "session_id": "s",
            "tool_call": {f"{n}ToolCall": {"args": a, "result": {"error" if f else "success": r}}},
        }
        for n, a, r, f in calls
        for subtype in ("started", "completed")
    ]


@writes("copilot cli")
def copilot_cli(request, calls):
    events = [
        ("session.start", {"sessionId": "s"}),
        ("user.message", {"content": request}),
        *flat(
            [
                ("assistant.message", {"content": "", "toolRequests": [{"toolCallId": i, "name": n, "arguments": a}]}),
                ("tool.execution_start", {"toolCallId": i, "toolName": n, "arguments": a}),
                ("tool.execution_start", {"toolCallId": f"{i}.1", "toolName": "a_subagents", "parentToolCallId": i}),
                (
                    "tool.execution_complete",
                    {"toolCallId": i, "success": not f}
                    | ({"error": {"message": r}} if f else {"result": {"content": r}}),
                ),
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]
    return [{"id": str(at), "type": kind, "data": data} for at, (kind, data) in enumerate(events)]


@writes("opencode")
def opencode(request, calls):
    prompt = [{"type": "text", "text": request}, {"type": "text", "text": "Called the Read tool", "synthetic": True}]
    messages = [{"info": {"id": "u", "role": "user"}, "parts": prompt}]
    for i, n, a, r, f in numbered(calls):
        state = {"input": a} | ({"status": "error", "error": r} if f else {"status": "completed", "output": r})
        parts = [{"type": "step-start"}, {"type": "tool", "callID": i, "tool": n, "state": state}]
        messages.append({"info": {"id": i, "role": "assistant"}, "parts": parts})
    return {"info": {"id": "s"}, "messages": messages}


@writes("openhands")
def openhands(request, calls):
    return [
        {"kind": "MessageEvent", "source": "user", "llm_message": asked(request)},
        *flat(
            [
                {
                    "kind": "ActionEvent",
                    "source": "agent",
                    "tool_name": n,
                    "tool_call_id": i,
                    "action": {"kind": "A", **a},
                },
                {"kind": "ObservationEvent", "source": "environment", "tool_call_id": i}
                | {"observation": {"content": [{"type": "text", "text": r}], "is_error": f}},
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]


@writes("openhands, evaluated")
def openhands_evaluated(request, calls):
    events = [
        {"id": "u", "source": "user", "action": "message", "args": {"content": request}},
        *flat(
            [
                {"id": i, "source": "agent", "action": "run", "args": a, "tool_call_metadata": {"function_name": n}},
                {"cause": i, "source": "agent", "observation": "error" if f else "run", "content": r},
            ]
            for i, n, a, r, f in numbered(calls)
        ),
    ]
    return {"instance_id": "case-1", "history": events}


@writes("langsmith")
def langsmith(request, calls):
    earlier = [{"type": "human", "content": "Hello"}, {"type": "ai", "content": "Hi"}]
    root = {"id": "s", "name": "graph", "run_type": "chain", "inputs": {"messages": [*earlier, ["user", request]]}}
    tools = [
        {"id": i, "name": n, "run_type": "tool", "start_time": f"{at:04}", "inputs": {"input": repr(a)}}
        | {"outputs": {"output": {"content": r, "tool_call_id": i, "status": "error" if f else "success"}}}
        | {"child_runs": [{"id": f"{i}.1", "name": "a_subagents", "run_type": "tool"}]}
        for at, (i, n, a, r, f) in enumerate(numbered(calls))
    ]
    return root | {"child_runs": tools[::-1]}


@writes("langfuse")
def langfuse(request, calls):
    root = {"id": "r", "traceId": "s", "type": "AGENT", "input": {"args": [request], "kwargs": {}}}
    return [root] + [
        {"id": i, "traceId": "s", "parentObservationId": "r", "type": "TOOL", "name": n, "startTime": f"{at:04}"}
        | {"input": {"args": [], "kwargs": a}}
        | ({"level": "ERROR", "statusMessage": r} if f else {"output": r})
        for at, (i, n, a, r, f) in enumerate(numbered(calls))
    ]


@writes("langfuse, with only the model traced")
def langfuse_generations(request, calls):
    generation = {"id": "g", "type": "GENERATION", "input": chat(request, calls), "output": {"role": "assistant"}}
    return {"id": "s", "timestamp": "2026-05-04T09:00:00Z", "observations": [generation]}
