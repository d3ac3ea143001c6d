"""The history that browser-use saves: steps, each with the model's actions and their results."""

from procedures_app.core.text.tags import inside
from procedures_app.core.transcripts.content import Record, an_object, as_text, objects
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format, Json, list_under


def recognises(step: Json) -> bool:
    return {"model_output", "result", "state"} <= step.keys()


def read(records: list[Record], conversation: Conversation) -> None:
    asked = ""
    for step, at in records:
        if not recognises(step):
            conversation.count_unread("record", step.get("type"))
            continue
        if (request := inside(str(step.get("state_message")), "user_request") or asked) != asked:
            conversation.say("user", asked := request)
        about = an_object(step.get("metadata") or {}, f"{at}.metadata")
        conversation.at(about.get("step_start_time"), "assistant", tokens_in(about, "input_tokens"))
        conversation.at(about.get("step_end_time"))
        actions = objects(an_object(step["model_output"] or {}, f"{at}.model_output").get("action"), f"{at}.action")
        # The actions after a failure or a change of page were never run, and have no result.
        for (action, place), (result, _) in zip(actions, objects(step["result"], f"{at}.result"), strict=False):
            if tool := next((name for name in action if action[name] is not None), None):
                conversation.call(tool, action[tool], path=place)
                content = result.get("extracted_content") or result.get("long_term_memory")
                conversation.answer(result.get("error") or content, failed=bool(result.get("error")))
                conversation.say("assistant", as_text(content or "") if result.get("is_done") else "")


FORMAT = Format(
    name="browser-use",
    give="A history from `save_to_file`, before release 1.0",
    notes="Older histories have no request: send `request` beside one.",
    keys=("model_output result state",),
    read=read,
    recognises=recognises,
    records_in=lambda data: list_under(data, "history", recognises),
)
