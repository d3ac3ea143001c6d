"""Harbor's Agent Trajectory Interchange Format."""

from typing import Any

from procedures_app.core.transcripts.content import Record, an_object, join, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format
from procedures_app.core.transcripts.messages import with_role


def recognises(data: Any) -> bool:
    return isinstance(data, dict) and str(data.get("schema_version")).startswith("ATIF")


def read(records: list[Record], conversation: Conversation) -> None:
    for data, path in records:
        _read_trajectory(data, path.removeprefix("body"), conversation)


def _read_trajectory(data: dict[str, Any], path: str, conversation: Conversation) -> None:
    # Its `session_id` is not the run's id: subagents and continuations may share one.
    agent = an_object(data.get("agent") or {}, join(path, "agent"))
    conversation.define(agent.get("tool_definitions"), join(path, "agent.tool_definitions"))
    conversation.cost.tokens = tokens_in(data.get("final_metrics"), "total_prompt_tokens", "total_completion_tokens")
    for step, at in objects(data.get("steps"), join(path, "steps")):
        source = step.get("source")
        conversation.notes.time(step.get("timestamp"))
        if source not in ("user", "agent", "system"):
            conversation.count_unread("source", source)
        # A continuation repeats earlier work for the model to see. Only the task that began it is kept.
        elif source != "system" and (not step.get("is_copied_context") or (source == "user" and conversation.is_empty)):
            conversation.say("user" if source == "user" else "assistant", text_of(step.get("message"), f"{at}.message"))
            with_role.count_unknown_parts(step.get("message"), conversation)
            if source == "agent":
                _read_calls(step, at, conversation)


def _read_calls(step: dict[str, Any], path: str, conversation: Conversation) -> None:
    conversation.meter.begin_reply()
    conversation.meter.spent(tokens_in(step.get("metrics"), "prompt_tokens", "completion_tokens"))
    ids = []
    for call, at in objects(step.get("tool_calls"), f"{path}.tool_calls"):
        ids.append(f"{path} {call.get('tool_call_id') or at}")  # A result belongs to a call of its own step.
        conversation.call(call.get("function_name"), call.get("arguments"), path=f"{at}.function_name", call_id=ids[-1])
    observation = an_object(step.get("observation") or {}, f"{path}.observation")
    results = [result for result, _ in objects(observation.get("results"), f"{path}.observation.results")]
    # A single unnamed result for several calls is the terminal's output after the last of them.
    for result, by_place in zip(reversed(results), [*reversed(ids), *[None] * len(results)], strict=False):
        call_id = f"{path} {result['source_call_id']}" if result.get("source_call_id") else by_place
        if call_id:
            conversation.answer(result.get("content"), call_id=call_id)
        else:
            conversation.count_unread("result with no call")


FORMAT = Format(
    name="ATIF",
    give="The trajectory object, or the folder of a Harbor trial",
    notes="Leaves out copied context, except the task.",
    keys=("schema_version steps",),
    read=read,
    recognises=recognises,
    records_in=lambda data: [data] if recognises(data) else None,
    quotes_calls=True,
)
