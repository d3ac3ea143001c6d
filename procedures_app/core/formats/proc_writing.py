"""A document as a `.proc` file."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from procedures_app.core.documents.document import Document


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # YAML takes these three for line ends unless they are escaped.
        style = '"' if re.search("[\x85\u2028\u2029]|^\n|\n\n\\Z", text) else "|" if "\n" in text else None
        if style is None and re.search(r"[^\S ]", text):  # Unquoted, a no-break space may be refused as a mistake.
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_fraction(self, number: float) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:float", json.dumps(number))


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(float, _Dumper.represent_fraction)
# The reader takes 1e+16 for a number, as JSON does, so the same letters as text need quotes.
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"-?\d+e[+-]\d+$"), list("-0123456789"))


def proc_text(document: Document, labels: Mapping[str, str] | None = None) -> str:
    """Write a `.proc` file. It always names the scope, since importing a file without one keeps the existing scope."""
    data: dict[str, Any] = document.model_dump(exclude_defaults=True) | {"scope": document.scope}
    data |= document.model_dump(include={"inputs", "outputs"} & set(data))
    for step in data.get("steps", []):
        step.setdefault("details", "")
    ordered = {key: data[key] for key in Document.model_fields if key in data}
    return yaml_text({"name": document.name, **(labels or {}), **ordered})


def strict_proc_text(document: Document) -> str:
    """Write a `.proc` file with only the format's own keys, folding the rest of the guidance into them."""
    steps = []
    for step in document.steps:
        tools = f"Tool: {' or '.join(step.tools)}" if step.tools else ""
        details = _paragraphs("This step is optional." * step.optional, step.details, tools)
        steps.append({"title": step.title, "details": details or step.title})
    steps = steps or [{"title": "Follow these instructions", "details": ""}]
    lists = _bullets("Rules", document.rules), _bullets("Pitfalls", [*document.pitfalls, *document.further_fixes])
    steps[0]["details"] = _paragraphs(document.overview, *lists, steps[0]["details"])
    steps[-1]["details"] = _paragraphs(steps[-1]["details"], _bullets("Verification", document.verification))
    when = "" if document.when in document.description else f"When to use: {document.when}"
    data: dict[str, Any] = {"name": document.name, "description": _paragraphs(document.description, when)}
    for key in ("inputs", "outputs"):
        data[key] = [p.model_dump() | {"description": p.description.strip() or p.name} for p in getattr(document, key)]
    data["tools_used"] = list(dict.fromkeys([*document.tools_used, *(t for s in document.steps for t in s.tools)]))
    return yaml_text({key: value for key, value in data.items() if value} | {"steps": steps})


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())


def _bullets(title: str, items: list[str]) -> str:
    return "\n- ".join([f"{title}:", *items]) if items else ""


def yaml_text(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
