"""The tools that an agent is given, in no provider's format."""

from typing import Any


def _tool(name: str, description: str, required: str, /, **properties: dict[str, str]) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": [required]}
    return {"name": name, "description": description, "parameters": schema}


def definitions() -> list[dict[str, Any]]:
    return [
        _tool(
            "invoke_procedure",
            "Load the steps of one of the team's procedures. Call it before you start a task that one fits.",
            "name",
            name={"type": "string", "description": "As listed under Procedures."},
            inputs={"type": "object", "description": "The procedure's inputs, as far as you know them."},
        ),
        _tool(
            "find_procedure",
            "Search the team's procedures for one that fits a task.",
            "request",
            request={"type": "string", "description": "The task, in the user's words."},
        ),
    ]
