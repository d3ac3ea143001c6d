"""What Claude Code acts on in a skill, and whether a document means it.

Claude Code reads a skill as a template: it fills in placeholders and runs commands. A skill also replaces any command
of its name. Only a skill that was written for that is given as it is.
"""

import re
from collections.abc import Mapping
from typing import Any

from procedures_app.core.documents.document import Guidance

KEY, HOST = "proclib-template", "claude-code"  # In a document's metadata.
ESCAPED_KEY = "proclib-escaped"  # In the metadata of a synced skill whose placeholders are escaped.
_ARGUMENT = r"\$(?=[0-9]|ARGUMENTS)"
PLACEHOLDER = re.compile(r"(?<!\\)\$(?:[0-9]+(?![0-9A-Za-z_])|ARGUMENTS)|\$\{CLAUDE_[A-Z_]+\}")
COMMAND = re.compile(r"(?<![^\s\ufeff])!`|```!")
# Prices, SQL and awk have `$1` too, so that alone is no sign of a template.
_SIGN = re.compile(r"\$ARGUMENTS|\$\{CLAUDE_(?:SKILL_DIR|SESSION_ID|EFFORT)\}|(?<!\S)!`[^`\n]+`|^ *```! *$", re.M)
_KEYS_OF_A_COMMAND = ("argument-hint", "arguments")
_HAS_NO_ESCAPE = re.compile(rf"\\{_ARGUMENT}|\$\{{CLAUDE_[A-Z_]+\}}|{COMMAND.pattern}")
# Its commands, their other names and its own skills, as of 2.1.
_COMMANDS = """
    add-dir advisor agents allowed-tools android app artifacts auto-mode-setup autocompact autofix-pr background bashes
    batch bg branch btw bug cd checkpoint checkup chrome claude-api clear code-review color compact config context
    continue copy cost dataviz debug deep-research design desktop diff doctor effort exit export extra-usage fast
    feedback fewer-permission-prompts focus fork goal heapdump help hooks ide import init insights install-github-app
    install-slack-app ios keybindings keybindings-help list-agents login logout loop mcp memory mobile model new
    output-style passes permissions plan plugin plugin-authoring plugins powerup privacy-settings proactive quit radio
    rc recap release-notes reload-plugins reload-skills remote-control remote-env rename reset resume review rewind
    routines run run-skill-generator sandbox schedule scroll-speed security-review settings setup-bedrock setup-vertex
    share simplify skill-doctor skills stats status statusline stickers stop subtask synced tasks team-onboarding
    teleport terminal-setup theme tp tui ultraplan ultrareview undo update-config upgrade usage usage-credits verify
    voice web-setup workflow-authoring workflows
"""
COMMAND_NAMES = frozenset(_COMMANDS.split())


def is_template(metadata: Mapping[str, Any]) -> bool:
    return metadata.get(KEY) == HOST or any(key in metadata for key in _KEYS_OF_A_COMMAND)


def as_read(metadata: dict[str, Any], body: str, *, is_export: bool) -> tuple[dict[str, Any], str]:
    """Return a SKILL.md's metadata and text as a document holds them. An export already says if it is a template."""
    if is_export and ESCAPED_KEY in metadata:
        rest = {key: value for key, value in metadata.items() if key != ESCAPED_KEY}
        return rest, re.sub(rf"\\(?={_ARGUMENT})", "", body)
    is_unmarked = not is_export and not is_template(metadata) and _SIGN.search(body)
    return metadata | {KEY: HOST} if is_unmarked else metadata, body


def skill_name(document: Guidance) -> str:
    """Return the name under which the document replaces no command, unless it means to."""
    is_taken = document.name in COMMAND_NAMES and not is_template(document.metadata)
    return f"{document.name}-procedure" if is_taken else document.name


def escaped(text: str) -> str | None:
    """Return the template that gives exactly this text, or None if no template does."""
    return None if _HAS_NO_ESCAPE.search(text) else re.sub(_ARGUMENT, r"\\$", text)
