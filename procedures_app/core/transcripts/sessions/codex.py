"""A Codex rollout, which wraps items of OpenAI's Responses, or the events of `codex exec --json`."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from procedures_app.core.transcripts.content import Record, an_object, text_of
from procedures_app.core.transcripts.conversation import Conversation
from procedures_app.core.transcripts.cost import tokens_in
from procedures_app.core.transcripts.format import Format
from procedures_app.core.transcripts.messages import with_role
from procedures_app.core.transcripts.origin.remotes import without_credentials
from procedures_app.core.transcripts.sessions import branches, codex_items, instructions
from procedures_app.core.transcripts.sessions.codex_calls import Calls

_ROLLOUT = (
    "session_meta", "response_item", "event_msg", "turn_context", "compacted", "world_state", "token_usage_record",
    "dynamic_tools_updated", "security_risk_score", "inter_agent_communication", "inter_agent_communication_metadata",
)  # fmt: skip
_STREAMED = re.compile(r"(thread|turn|item)\.(started|updated|completed|failed)")
_LEFT_OUT = ("ghost_snapshot", "agent_message")  # An `agent_message` comes from another agent.
_OWN_START = "subagent_history_start_ordinal"  # Items before this ordinal are a copy of the parent's work.
_KEPT = ("type", "id", "cwd", "num_turns", "parent_thread_id", "info", _OWN_START)
_TOKENS = ("input_tokens", "output_tokens")  # These include the cached and the reasoning tokens.
# Codex sends the project's instructions and its own state as the user, each as a part that is one tagged block.
_NEVER_TYPED = re.compile(r"\s*(?:# AGENTS\.md instructions|<(?:skill|heartbeat|/?image)[ >])")
_BLOCK = re.compile(r"\s*<([a-z]+(?:[_ -][a-z]+){1,20})[ >]")
# These blocks may also stand before the person's words, in the same part.
_LEADING_BLOCKS = re.compile(
    r"\A(?:\s*+<(environment_context|user_instructions|in-app-browser-context|recommended_plugins)[ >].*?</\1>)++", re.S
)
_AFTER_THE_APPS_CONTEXT = re.compile(r"(?m)## My request for Codex:|^## My request:")


def recognises(line: dict[str, Any]) -> bool:
    kind = line.get("type")
    return (kind in _ROLLOUT and "payload" in line) or bool(isinstance(kind, str) and _STREAMED.fullmatch(kind))


def reduced(line: dict[str, Any]) -> dict[str, Any]:
    """Keep only the keys that `read` uses. Most of a rollout repeats its items for display."""
    payload = line.get("payload")
    if not isinstance(payload, dict) or line["type"] == "response_item":
        return line
    kept = {key: payload[key] for key in _KEPT if key in payload}
    if isinstance(git := payload.get("git"), dict):
        kept["git"] = {"branch": git.get("branch"), "repository_url": without_credentials(git.get("repository_url"))}
    return {"type": line["type"], "timestamp": line.get("timestamp"), "payload": kept | codex_items.reduced(payload)}


def parent_of(lines: list[dict[str, Any]], file: PurePosixPath) -> str | None:
    """Return the id of the parent session if this is a subagent's rollout, or else None."""
    about = lines[0].get("payload") if lines[0].get("type") == "session_meta" else None
    return str(about["parent_thread_id"]) if isinstance(about, dict) and about.get("parent_thread_id") else None


def read(records: list[Record], conversation: Conversation) -> None:
    items: list[Record] = []
    done: dict[int, list[Record]] = defaultdict(list)
    prompts_at: list[int] = []
    times: dict[str, Any] = {}  # By an item's path.
    spent: dict[str, int] = defaultdict(int)  # The tokens of each reply, by the path of the item before their count.
    own_start = total = None
    for line, at in branches.without_copies(records, "timestamp", "payload"):
        kind, payload = line.get("type"), an_object(line.get("payload") or {}, f"{at}.payload")
        # Only the first: a fork repeats its parent's record later on.
        if kind in ("session_meta", "thread.started") and not conversation.id:
            conversation.name_session(payload.get("id") or line.get("thread_id"))
            own_start = payload.get(_OWN_START)
            git = payload["git"] if isinstance(payload.get("git"), dict) else {}
            conversation.notes.folder(payload.get("cwd"), git.get("branch"))
            conversation.notes.remote(git.get("repository_url"))
        elif kind == "response_item":
            if not (type(own_start) is int and type(line.get("ordinal")) is int and line["ordinal"] < own_start):
                prompts_at += [len(items)] * bool(_prompt_in(payload, f"{at}.payload"))
                items.append((payload, f"{at}.payload"))
                times[f"{at}.payload"] = line.get("timestamp")
        elif payload.get("type") == "token_count" and isinstance(usage := payload.get("info"), dict):
            # Codex repeats a count, with the same running total, when only its rate limits have changed.
            if items and usage.get("total_token_usage") != total:
                spent[items[-1][1]] += tokens_in(usage.get("last_token_usage"), *_TOKENS) or 0
            total = usage.get("total_token_usage")
        elif kind == "turn.completed":  # It has the thread's running total.
            conversation.cost.tokens = tokens_in(line.get("usage"), *_TOKENS)
        elif payload.get("type") == "thread_rolled_back" and type(payload.get("num_turns")) is int:
            if payload["num_turns"] > 0 and (undone := prompts_at[-payload["num_turns"] :]):
                conversation.rewound += len(items) - undone[0]
                for place in range(undone[0], len(items)):
                    done.pop(place, None)
                del items[undone[0] :], prompts_at[-len(undone) :]
        elif item := codex_items.in_event(payload):
            done[len(items) - 1].append((item, f"{at}.payload.item"))
        elif kind == "item.completed":
            codex_items.read(an_object(line.get("item"), f"{at}.item"), f"{at}.item", conversation)
        elif not recognises(line) and kind != "error":
            conversation.count_unread("record", kind)
    calls = Calls(items, done)
    meter = conversation.meter
    meter.begin_reply()
    for item, at in items:
        meter.at(times[at])
        if item.get("role") in ("user", "developer") or item.get("type") in _LEFT_OUT:
            meter.prompted()
        elif not str(item.get("type")).endswith("_output"):
            meter.replied()
        if item.get("role") == "user":
            conversation.say("user", _prompt_in(item, at))
            with_role.count_unknown_parts(item.get("content"), conversation)
            for part in item["content"] if isinstance(item.get("content"), list) else ():
                conversation.keep_instructions(instructions.in_codex_preamble(text_of([part], at)))
        elif item.get("type") not in _LEFT_OUT:
            calls.read(item, at, conversation)
        if at in spent:
            meter.spent(spent[at])
            meter.begin_reply()


def _prompt_in(item: dict[str, Any], path: str) -> str:
    content = item.get("content") if item.get("role") == "user" else None
    parts = content if isinstance(content, list) else [content]
    texts = [_LEADING_BLOCKS.sub("", text_of([part], path)) for part in parts]
    about = item.get("internal_chat_message_metadata_passthrough")
    kinds = about.get("content_item_kinds") if isinstance(about, dict) else None
    kinds = kinds if isinstance(kinds, list) and len(kinds) == len(texts) else [None] * len(texts)
    typed = "\n".join(text for text, kind in zip(texts, kinds, strict=True) if text and _is_typed(text, kind))
    return _AFTER_THE_APPS_CONTEXT.split(typed)[-1].strip()


def _is_typed(text: str, kind: Any) -> bool:
    """Whether a person typed this part of a message.

    Later releases give each part's kind. Without it, only a part that is one whole tagged block is taken to be from
    Codex, because people write tags too.
    """
    block = _BLOCK.match(text)
    is_a_block = block is not None and not text.partition(f"</{block[1]}>")[2].strip()
    return not _NEVER_TYPED.match(text) and (kind == "user.text" or not is_a_block)


FORMAT = Format(
    name="Codex",
    give="A rollout from `~/.codex/sessions`, compressed or not, or `codex exec --json`",
    notes="Leaves out rolled-back turns and injected context. An `exec` script is stored as the calls that it made.",
    keys=("type=response_item payload", "type=item.completed item"),
    read=read,
    recognises=recognises,
    reduced=reduced,
    quotes_calls=True,
    parent_of=parent_of,
)
