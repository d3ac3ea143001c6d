"""What each kind of suggestion does to a draft."""

from typing import Any

from procedures_app.core.documents.document import Document
from procedures_app.core.stale.naming import replacing


def edited(draft: Document, kind: str, given: dict[str, Any]) -> Document:
    """Return the draft with a suggestion's change, which is `given`."""
    return Document.model_validate(draft.model_dump() | _edits(draft, kind, given))


def _edits(draft: Document, kind: str, given: dict[str, Any]) -> dict[str, Any]:
    steps = [step.model_dump() for step in draft.steps]
    match kind:
        case "add_step":
            tools = [step["tools"] for step in steps]
            if given["step"]["tools"] not in tools:
                places = [tools.index(earlier) + 1 for earlier in given["after"] if earlier in tools]
                steps.insert(max(places, default=0), given["step"])
            return {"steps": steps}
        case "make_optional":
            return {"steps": [step | {"optional": True} if step["tools"] == given["tools"] else step for step in steps]}
        case "missing_tool":
            tools_used = [tool for tool in draft.tools_used if tool not in given["tools"]]
            kept = [step for step in steps if step["tools"] != given["tools"]]
            # A procedure needs a step, so its last one loses only the tool.
            return {"steps": kept or [step | {"tools": []} for step in steps[:1]], "tools_used": tools_used}
        case "add_detail":
            for step in [step for step in steps if step["tools"] == given["tools"]][:1]:
                step["details"] = f"{step['details']} {given['text']}".strip()
            return {"steps": steps}
        case "add_check":
            return {"verification": list(dict.fromkeys([*draft.verification, given["text"]]))}
        case "stale" if "new" in given:
            return replacing(draft, given["old"], given["new"])
        case "add_pitfall" | "stale":
            return {"pitfalls": list(dict.fromkeys([*draft.pitfalls, given["text"]]))}
        case "add_lesson":
            return {given["section"]: [*getattr(draft, given["section"]), given["text"]]}
        case "unheeded":
            return {"rules": list(dict.fromkeys([given["line"], *draft.rules]))}
        case "add_examples":
            return {"examples": list(dict.fromkeys([*draft.examples, *given["examples"]]))}
    raise NotImplementedError(f"Nothing says how a suggestion of the kind {kind} changes the draft.")
