"""Any spans give a run or a clear refusal, and a well-formed trace gives every call once."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orgchart.errors import Invalid, TooLarge
from procedures_app.core.transcripts.reading import read_report, read_trace
from procedures_app.core.transcripts.traces.joining import joined, split
from procedures_app.core.transcripts.traces.spans import Span, read_span
from procedures_app.core.validation import check_storable
from tests.api.otlp.sending import asks, gets, model_span, says
from tests.core.transcripts.samples import export, span

seeded = settings(deadline=None, derandomize=True, max_examples=200, suppress_health_check=list(HealthCheck))

ATTRIBUTES = """gen_ai.operation.name gen_ai.tool.name gen_ai.tool.call.id gen_ai.tool.call.arguments
    gen_ai.tool.call.result gen_ai.tool.definitions gen_ai.input.messages gen_ai.output.messages gen_ai.prompt.0.role
    gen_ai.prompt.0.content gen_ai.completion.0.tool_calls.0.name gen_ai.conversation.id openinference.span.kind
    tool.name input.value output.value llm.input_messages.0.message.role llm.input_messages.0.message.content
    llm.input_messages.0.message.contents.0.message_content.text llm.tools.0.tool.json_schema traceloop.span.kind
    traceloop.entity.input traceloop.entity.output ai.operationId ai.toolCall.name ai.prompt ai.prompt.messages
    ai.response.text ai.response.toolCalls error.type proclib.success""".split()  # noqa: SIM905
KEYS = """role parts content type text id name arguments response output value function tool_calls tool_call_id
    toolName toolCallId input messages prompt kwargs data update input_str inputs args status code""".split()  # noqa: SIM905
WORDS = ["user", "assistant", "tool", "text", "tool_call", "tool_call_response", "tool-result", "chat", "image", ""]
WORDS += ["\x00", "\ud83d", "{", '"', "{'a': {1}}", "{'a': 1e999}", "[" * 2000, '"\\ud83d"', "[NaN]"]

anything = st.recursive(
    st.sampled_from(WORDS) | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)
odd_keys = st.dictionaries(st.sampled_from(KEYS), anything, max_size=3)
parts = st.builds(lambda kind, more: {"type": kind} | more, st.sampled_from(WORDS[3:7]), odd_keys)
messages = st.builds(
    lambda role, parts, more: {"role": role, "parts": parts} | more,
    st.sampled_from(WORDS[:3]),
    st.lists(parts, max_size=3),
    odd_keys,
)
values = anything | st.lists(messages, max_size=3)
attributes = st.dictionaries(st.sampled_from(ATTRIBUTES), values | values.map(json.dumps), max_size=6)
FIELDS = ["spanId", "parentSpanId", "startTimeUnixNano", "status", "events", "attributes", "name", "context"]


@st.composite
def odd_spans(draw):
    spans = [
        span(number, {}, parent=draw(st.integers(1, 4))) | {"attributes": draw(attributes)}
        for number in range(1, draw(st.integers(2, 5)))
    ]
    spans[-1] |= draw(st.just({}) | st.dictionaries(st.sampled_from(FIELDS), anything, max_size=1))
    return spans


@seeded
@given(odd_spans())
def test_any_spans_give_a_run_that_can_be_stored_or_a_refusal(spans):
    try:
        report = read_report(export(*spans))
    except (Invalid, TooLarge) as refusal:
        assert refusal.message.endswith(".")
        return
    check_storable(json.loads(report.transcript.model_dump_json()))
    stored = [read_span(each, "").model_dump_json(exclude_defaults=True) for each in spans]
    assert read_trace([Span.model_validate_json(text) for text in stored]) == report


@st.composite
def chats(draw):
    """A well-formed trace in any order, and its calls. Few names and values, so that calls repeat."""
    call = st.tuples(st.sampled_from("ab"), st.fixed_dictionaries({"n": st.integers(0, 1)}), st.sampled_from("xy"))
    replies = draw(st.lists(st.lists(call, min_size=1, max_size=3), max_size=4))
    id_of = draw(st.sampled_from([lambda number: f"c{number}", lambda number: "same", lambda number: None]))
    has_tool_spans, recorders = draw(st.booleans()), draw(st.integers(1, 2))
    earlier = [says("user", "Go"), asks("a", id_of(0), n=0), gets("x", id_of(0)), says("assistant", "Done")]
    history, spans = [*earlier * draw(st.integers(0, 1)), says("user", "Go")], [span(1, {})]
    for reply in [*replies, []]:
        ids = [id_of(10 * len(spans) + place) for place in range(len(reply))]
        asked = [asks(tool, call_id, **arguments) for call_id, (tool, arguments, _) in zip(ids, reply, strict=True)]
        for _ in range(recorders):
            spans.append(model_span(len(spans) + 1, history, *asked or [says("assistant", "Done")]))
        history += asked
        for call_id, (tool, arguments, result) in zip(ids, reply, strict=True):
            history.append(gets(result, call_id))
            ran = {
                "name": tool,
                "call.id": call_id or "",
                "call.arguments": json.dumps(arguments),
                "call.result": result,
            }
            spans += [span(len(spans) + 1, {f"gen_ai.tool.{key}": ran[key] for key in ran})] * has_tool_spans
    return draw(st.permutations(spans)), [call for reply in replies for call in reply]


@seeded
@given(chats())
def test_every_call_comes_once_in_order_with_its_own_result(chat):
    spans, calls = chat
    transcript = read_report(export(*spans)).transcript
    assert [(call.tool, call.arguments, call.result) for call in transcript.tool_calls] == calls
    assert [(turn.text, turn.calls_before) for turn in transcript.turns] == [("Go", 0), ("Done", len(calls))]


@settings(seeded, max_examples=30)
@given(st.lists(chats(), min_size=1, max_size=3))
def test_joined_traces_come_apart_as_they_were(found):
    parts = [read_report(export(*spans)).transcript for spans, _ in found]
    assert split(joined(parts), [(len(part.tool_calls), len(part.turns)) for part in parts]) == parts
