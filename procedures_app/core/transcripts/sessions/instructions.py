"""Finds a project's AGENTS.md or CLAUDE.md in what a host put before the model. A user's own files are left out."""

import re
from collections.abc import Iterator
from typing import Any

from procedures_app.core.text.tags import inside

_CLAUDE_FILE = re.compile(r"^Contents of [^\n]{1,500}:$", re.MULTILINE)
_AFTER_THE_USERS_OWN = "--- project-doc ---"


def in_claude_reminder(text: str) -> Iterator[str]:
    if "(project instructions" in text and "<system-reminder>" in text:
        for heading, body in zip(_CLAUDE_FILE.findall(text), _CLAUDE_FILE.split(text)[1:], strict=True):
            if "(project instructions" in heading:
                yield body.partition("</system-reminder>")[0]


def claude_project_files(attachment: Any) -> list[dict[str, str]]:
    """Return the project's files in an attachment, which has one as its `content` or several as its `files`."""
    if not isinstance(attachment, dict):
        return []
    files = attachment["files"] if isinstance(attachment.get("files"), list) else [attachment.get("content")]
    ours = [each for each in files if isinstance(each, dict) and each.get("type") == "Project"]
    return [{"type": "Project", "content": each["content"]} for each in ours if isinstance(each.get("content"), str)]


def in_codex_preamble(text: str) -> str:
    if not text.lstrip().startswith(("# AGENTS.md instructions", "<user_instructions>")):
        return ""
    found = inside(text, "INSTRUCTIONS") or inside(text, "user_instructions") or ""
    return found.rpartition(_AFTER_THE_USERS_OWN)[2]
