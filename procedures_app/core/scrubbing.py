"""Taking given pieces of text out of documents and transcripts."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from procedures_app.core.document import Document

MARK = "[purged]"


class Scrubber:
    def __init__(self, pieces: Iterable[str]) -> None:
        forms = {piece for piece in pieces if piece}
        for _ in range(2):  # A tool's result is often JSON inside JSON.
            forms |= {json.dumps(form, ensure_ascii=only_ascii)[1:-1] for form in forms for only_ascii in (True, False)}
        self._forms = sorted(forms, key=len, reverse=True)
        self._lowered = [" ".join(form.lower().split()) for form in self._forms]

    def finds(self, text: str) -> bool:
        return any(form in text for form in self._forms)

    def finds_in_any_case(self, value: Any) -> bool:
        """In any string or key of a JSON value. What is mined from a run may be lowered, with its spaces tidied."""
        text = json.dumps(value, ensure_ascii=False).lower()
        return any(form in text for form in self._lowered)

    def text(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, MARK)
        return text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def document(self, document: Document, dropped_files: set[str]) -> Document:
        data = document.model_dump()
        scrubbed = {**self.value(data), "name": document.name, "scope": document.scope}
        for key in "inputs", "outputs":
            scrubbed[key] = [new | {"type": old["type"]} for old, new in zip(data[key], scrubbed[key], strict=True)]
        scrubbed["files"] = [file for file in data["files"] if file["sha256"] not in dropped_files]
        return Document.model_validate(scrubbed)


def lines_of(document: Document) -> set[str]:
    """Every line that someone wrote in it, but for its name and the names of tools."""
    data = document.model_dump(exclude={"name": True, "scope": True, "files": True, "tools_used": True})
    data["steps"] = [[step.title, step.details] for step in document.steps]
    data["inputs"] = data["outputs"] = [each.description for each in [*document.inputs, *document.outputs]]
    return {
        line.strip() for text in _strings(data) for line in re.split("[\r\n]", text) if re.search(r"\w.*\w.*\w", line)
    }


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
