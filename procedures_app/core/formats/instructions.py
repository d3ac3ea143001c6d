"""A repository's AGENTS.md or CLAUDE.md as a guide. Its whole text becomes the overview, word for word."""

import re
from pathlib import PurePath

from procedures_app.core.documents.document import slugify_name, with_suffix
from procedures_app.core.formats import markdown
from procedures_app.core.formats.reading import GUIDE, BadLine, Reading, checked, text_of

_INCLUDE = re.compile(r"(?<!\S)@([\w~./-]{1,200}\.md)\b")


def is_instructions(path: PurePath) -> bool:
    return path.name.lower() in ("agents.md", "claude.md", "gemini.md")


def read_instructions(content: bytes, project: str | None, agent: str | None) -> Reading:
    text = markdown.trimmed(text_of(content))
    if not text:
        raise BadLine(1, "The file is empty.")
    warnings = [] if project else ["It has no project, so callers in every project get it. To limit it, name one."]
    included = list(dict.fromkeys(_INCLUDE.findall(text)))[:20]
    warnings += [f"It includes {path}, whose text is not read in." for path in included]
    data = {
        "name": with_suffix(slugify_name(project or agent or "team") or "project", "guide"),
        "description": f"How to work in {project}." if project else "How to work here.",
        "trigger": "Before any work.",
        "overview": text,
    }
    return Reading(checked(data, {}), False, warnings, kind=GUIDE, is_instructions=True)
