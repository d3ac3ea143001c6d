"""A session of Google's Agent Development Kit: events that hold Gemini's parts, with keys in either case."""

from typing import Any, Literal

from pydantic.alias_generators import to_camel

from procedures_app.core.transcripts.content import Record, an_object, objects
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format, Json, list_under
from procedures_app.core.transcripts.messages import with_role


def recognises(event: Json) -> bool:
    return "author" in event and bool(event.keys() & {"invocation_id", "invocationId", "actions"})


def records_in(data: Json) -> list[Any] | None:
    return [data] if list_under(data, "events", recognises) else None


def read(records: list[Record], conversation: Conversation) -> None:
    session, path = records[0]
    if records_in(session):
        records = list(objects(session["events"], f"{path}.events"))
        conversation.name_session(session.get("id"), unique_with=records[0][0].get("id"))  # Programs choose the id.
    for event, at in _not_rewound(records, conversation):
        if not recognises(event):
            conversation.count_unread("event", event.get("type"))
        elif not event.get("partial") and (content := an_object(event.get("content") or {}, f"{at}.content")):
            parts = [part for part, _ in objects(content.get("parts"), f"{at}.content.parts")]
            role: Literal["user", "assistant"] = "user" if event["author"] == "user" else "assistant"
            speaker = None if any(_get(part, "function_response") for part in parts) else role
            used = tokens_in(_get(event, "usage_metadata"), "total_token_count", "totalTokenCount")
            conversation.at(event.get("timestamp"), speaker, used)
            for number, part in enumerate(parts):
                with_role.read_part(role, part, f"{at}.content.parts.{number}", conversation)


def _not_rewound(records: list[Record], conversation: Conversation) -> list[Record]:
    kept: list[Record] = []
    starts: dict[str, int] = {}
    for event, at in records:
        if (target := _get(event.get("actions"), "rewind_before_invocation_id")) and str(target) in starts:
            conversation.rewound += 1
            del kept[starts[str(target)] :]
        else:
            starts.setdefault(str(_get(event, "invocation_id")), len(kept))
            kept.append((event, at))
    return kept


def _get(data: Any, key: str) -> Any:
    return data.get(key) or data.get(to_camel(key)) if isinstance(data, dict) else None


FORMAT = Format(
    name="Google ADK",
    give="A saved session, or a list of its events",
    notes="Leaves out rewound work.",
    keys=("author content invocation_id", "author content invocationId", "author content actions"),
    read=read,
    recognises=lambda record: recognises(record) or bool(records_in(record)),
    records_in=records_in,
)
