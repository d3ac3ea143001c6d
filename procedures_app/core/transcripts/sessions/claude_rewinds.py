"""Tells the work that a user rewound in a Claude Code session from the work that a compaction only moved."""

from typing import Any

from procedures_app.core.transcripts.sessions import branches
from procedures_app.core.transcripts.sessions.claude_prompts import is_prompt


def rewound(lines: list[dict[str, Any]]) -> tuple[set[str], int]:
    """Return the ids of the lines that a rewind undid, and a count of them that never falls as the session grows."""
    linked = [line for line in lines if isinstance(line.get("uuid"), str) and "parentUuid" in line]
    by_id = {line["uuid"]: line for line in linked}
    parents = {uuid: str(line.get("parentUuid") or line.get("logicalParentUuid") or "") for uuid, line in by_id.items()}
    prompts = {uuid: line.get("sessionId") for uuid, line in by_id.items() if is_prompt(line)}
    undone = branches.undone(parents | _parents_after_compactions(linked), prompts)
    return undone, max(len(undone), len(branches.undone(parents, prompts)))


def _parents_after_compactions(lines: list[dict[str, Any]]) -> dict[str, str]:
    """Return the true parents of the lines that a compaction hung in the wrong place.

    From its second compaction on, Claude Code may write earlier lines again. With or without that, it hangs the
    session's continuation on a line from before the first, as if all the work since had been rewound.
    """
    first_parents: dict[str, str] = {}
    mended: dict[str, str] = {}
    since_last_said: list[str] = []
    last_said, follows_a_copy, has_compacted = "", False, False
    for line in lines:
        uuid, parent = line["uuid"], str(line.get("parentUuid") or line.get("logicalParentUuid") or "")
        if uuid in first_parents:
            mended.setdefault(uuid, first_parents[uuid])
            follows_a_copy = True
            continue
        first_parents[uuid] = parent
        if follows_a_copy and has_compacted and last_said:
            mended[uuid] = last_said
        follows_a_copy = False
        if line.get("type") in ("user", "assistant"):
            last_said, since_last_said = uuid, []
        elif line.get("subtype") != "compact_boundary":
            since_last_said.append(uuid)
        elif has_compacted and last_said:
            mended |= dict.fromkeys([*since_last_said, uuid], last_said)
            since_last_said = []
        else:
            has_compacted = True
    return mended
