"""What is found in a trace's spans, before it is put in order as a run."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from procedures_app.core.transcripts.traces.spans import Span


@dataclass
class Words:
    span: Span
    role: Literal["user", "assistant"]
    text: str


@dataclass(eq=False)
class Call:
    """A tool call, either as a model asked for it or as a tool's span recorded it."""

    span: Span
    tool: Any
    arguments: Any
    call_id: str = ""
    result: Any = None
    failed: bool = False


def as_key(*values: Any) -> str:
    """Return a dictionary key for JSON values, which is the same for equal values."""
    return json.dumps(values, sort_keys=True)
