"""The steps in a smolagents agent's memory."""

from procedures_app.core.transcripts.content import Record, an_object, as_text, objects, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format, Json, list_under

_KEYS = ("task task_images", "tool_calls model_output observations", "plan model_output_message")


def recognises(step: Json) -> bool:
    return any(set(keys.split()) <= step.keys() for keys in _KEYS)


def read(records: list[Record], conversation: Conversation) -> None:
    for step, at in records:
        timing = step["timing"] if isinstance(step.get("timing"), dict) else step
        tokens = tokens_in(step.get("token_usage"), "total_tokens")
        if "task" in step:
            conversation.at(None, "user")
            conversation.say("user", text_of(step["task"], f"{at}.task"))
        elif recognises(step):
            conversation.at(timing.get("start_time"), "assistant", tokens or None)
            conversation.at(timing.get("end_time"))
            _read_calls(step, at, conversation)
        elif "system_prompt" not in step:
            conversation.count_unread("step", step.get("type"))


def _read_calls(step: Json, path: str, conversation: Conversation) -> None:
    reply, error = step.get("model_output_message"), step.get("error")
    # A step in which a tool raised has its calls only in the model's reply.
    given = step.get("tool_calls") or (reply.get("tool_calls") if isinstance(reply, dict) else None)
    calls = {}
    for call, at in objects(given, f"{path}.tool_calls"):
        function = an_object(call.get("function") or call, f"{at}.function")
        name, arguments = function.get("name"), function.get("arguments")
        arguments = {"code": arguments} if name == "python_interpreter" and isinstance(arguments, str) else arguments
        calls[at] = conversation.call(name, arguments, path=f"{at}.function.name", call_id=at).tool
    problem = as_text((error.get("message") if isinstance(error, dict) else error) or "")
    if calls:  # Parallel calls have one observation between them, which goes to the last.
        blamed = next((at for at, tool in calls.items() if f"'{tool}'" in problem[:300]), next(reversed(calls)))
        conversation.answer(problem or step.get("observations"), call_id=blamed, failed=bool(error))
    if step.get("is_final_answer"):
        conversation.say("assistant", as_text(step.get("action_output") or step.get("observations") or ""))


FORMAT = Format(
    name="smolagents",
    give="`memory.get_succinct_steps()`, the full steps, or a `RunResult`",
    notes="A `CodeAgent`'s code is one call of `python_interpreter`.",
    keys=_KEYS,
    read=read,
    recognises=recognises,
    records_in=lambda data: list_under(data, "steps", recognises),
    reduced=lambda step: step | {"model_input_messages": None, "observations_images": None},
)
