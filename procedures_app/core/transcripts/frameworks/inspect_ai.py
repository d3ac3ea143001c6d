"""A log of Inspect, in which each sample of each epoch is a run."""

from collections.abc import Iterator
from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import Record, an_object, objects
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import amount_in, tokens_in
from procedures_app.core.transcripts.format import Format, Json, Piece, list_under
from procedures_app.core.transcripts.media import without_media
from procedures_app.core.transcripts.messages import history
from procedures_app.core.transcripts.scores import verdict_of

_VERDICTS = {"C": True, "I": False, "N": False}
_KEPT = ("id", "epoch", "uuid", "messages", "scores", "working_time", "model_usage", "started_at", "attachments")
_ATTACHMENT = "attachment://"


def recognises(sample: Json) -> bool:
    return {"epoch", "messages", "input", "target"} <= sample.keys() or "inspect_sample" in sample


def records_in(data: Json) -> list[Any] | None:
    return [data] if recognises(data) else list_under(data, "samples", recognises)


def split(data: Json) -> Iterator[Piece]:
    """Yield each sample without its events, which repeat the messages at every call of the model."""
    for sample, at in objects(records_in(data), "samples"):
        events = [_reduced(event) for event, _ in objects(sample.get("events"), f"{at}.events")]
        kept = {key: sample[key] for key in _KEPT if key in sample}
        yield None, without_media(kept | {"inspect_sample": True, "events": list(filter(None, events))})


def read(records: list[Record], conversation: Conversation) -> None:
    if len(records) > 1:
        problem = f"A run is one sample, and these are {len(records)}. `proclib report` takes a log with any number."
        raise Invalid.at("samples", problem)
    sample, path = records[0]
    conversation.id = sample["uuid"] if isinstance(sample.get("uuid"), str) else None
    conversation.notes.time(sample.get("started_at"))
    attached = an_object(sample.get("attachments") or {}, f"{path}.attachments")
    ends = filter(None, (_reduced(event) for event, _ in objects(sample.get("events"), f"{path}.events")))
    events = {str(each["id"]): each for each in ends}
    for message, at in objects(sample.get("messages"), f"{path}.messages"):
        content, event = message.get("content"), events.get(str(message.get("tool_call_id") or message.get("id")), {})
        if isinstance(content, str) and content.startswith(_ATTACHMENT):
            content = attached.get(content.removeprefix(_ATTACHMENT), content)
        conversation.at(event.get("completed"), message.get("role"), tokens_in(event, "tokens"))
        if message.get("role") == "tool":
            error = an_object(message.get("error") or {}, f"{at}.error")
            conversation.answer(
                error.get("message") or content, call_id=message.get("tool_call_id"), failed=bool(error)
            )
        else:
            history.read_one({"role": message.get("role"), "content": content}, at, conversation)
        for call, place in objects(message.get("tool_calls"), f"{at}.tool_calls"):
            conversation.call(call.get("function"), call.get("arguments"), path=place, call_id=call.get("id"))
    used = an_object(sample.get("model_usage") or {}, f"{path}.model_usage").values()
    conversation.cost.tokens = sum(tokens_in(each, "total_tokens") or 0 for each in used) or None
    conversation.cost.seconds = amount_in(sample, "working_time")
    scores = an_object(sample.get("scores") or {}, f"{path}.scores")
    conversation.take_outcome([_verdict(name, score) for name, score in scores.items()], root_failed=False)


def _reduced(event: Json) -> Json | None:
    """Return when a reply or a call ended, under the id of its message or its call."""
    if event.get("event") not in ("model", "tool"):
        return None
    output = an_object(event.get("output") or {}, "events.output")
    replies = [an_object(each.get("message"), at).get("id") for each, at in objects(output.get("choices"), "choices")]
    tokens = tokens_in(output.get("usage"), "total_tokens") if output else event.get("tokens")
    about = {"id": next(iter(replies), event.get("id")), "completed": event.get("completed"), "tokens": tokens}
    return {"event": event["event"], **about}


def _verdict(name: str, score: Any) -> bool | None:
    value = score.get("value") if isinstance(score, dict) else None
    if isinstance(value, str) and value in _VERDICTS:
        return verdict_of(name, label="correct" if _VERDICTS[value] else "incorrect")
    return verdict_of(name, value)


FORMAT = Format(
    name="Inspect",
    give="A `.eval` or `.json` log",
    notes="Each sample of each epoch is a run. The score `C` is a success, and `I` or `N` a failure.",
    keys=("epoch messages",),
    read=read,
    recognises=recognises,
    records_in=records_in,
    split=split,
    files=("*.eval",),
)
