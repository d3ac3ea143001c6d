"""The base class of the coding agents that can write. Each runs with its user's login and nothing else of theirs."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from proclib.client.writers.errors import WriterUnusable
from proclib.client.writers.writer import Writer

# In place of the agent's own system prompt, which is long and is about tools that it will not have.
SYSTEM_PROMPT = "You have no tools. Answer the message in one reply, in exactly the form that it asks for."


class AgentWriter(Writer):
    name: str
    program: str

    def __init__(self, model: str | None = None) -> None:
        found = shutil.which(self.program)
        if not found:
            raise WriterUnusable(
                f"{self.title} is not installed: there is no program {self.program!r} on the PATH. "
                "Name another writer, or run `learn` without --writer to make drafts with no model."
            )
        self.path = str(Path(found).absolute())
        self.model_option = [f"--model={model}"] if model else []


def settings_in(file: Path, read: Callable[[str], Any], keys: tuple[str, ...]) -> dict[str, Any]:
    """Return those keys of one of the user's settings files, which may not exist."""
    try:
        text = file.read_text(encoding="utf-8") if file.exists() else ""
        settings = dict(read(text)) if text.strip() else {}
    except (ValueError, TypeError) as error:
        raise WriterUnusable(f"{file} cannot be read. {error}") from None
    return {key: settings[key] for key in keys if key in settings}


def records_in(output: str) -> list[dict[str, Any]]:
    """Return the JSON objects of an output that has one a line. Programs print notices between them."""
    records = []
    for line in output.split("\n"):
        with suppress(ValueError):
            records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]
