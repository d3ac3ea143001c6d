"""Write docs/commands.md from the commands' own help: python -m docs.commands."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import django
from django.core.management import BaseCommand, load_command_class

from proclib.overview import own_commands

PAGE = Path(__file__).with_suffix(".md")
_HEADER = """# Commands

<!-- Made from each command's help. Change the help, and run `python -m docs.commands`. -->

Run them as `proclib COMMAND`, or in a clone as `uv run proclib COMMAND`.
[Configuration](configuration.md#commands) says where each can run.
"""


def _spelling(action: argparse.Action) -> str:
    value = str(action.metavar or "|".join(action.choices or ()) or action.dest.upper())
    words = {0: [], "+": [f"{value}..."], "*": [f"[{value}...]"]}.get(action.nargs, [value])
    return " ".join([*action.option_strings[-1:], *words])


def _sections(name: str, summary: str | None, parser: argparse.ArgumentParser, common: set[str]) -> Iterator[str]:
    actions = [action for action in parser._actions if action.dest not in common]
    if actions and isinstance(verbs := actions[0], argparse._SubParsersAction):
        for verb in verbs._choices_actions:
            yield from _sections(f"{name} {verb.dest}", verb.help, verbs.choices[verb.dest], common)
        return
    needed = [_spelling(action) for action in actions if action.required or not action.option_strings]
    one_of = [group._group_actions for group in parser._mutually_exclusive_groups if group.required]
    usage = " ".join([name, *needed, *(f"({' | '.join(map(_spelling, group))})" for group in one_of)])
    yield f"## {name}\n\n`proclib {usage}`\n\n{summary}\n"
    if lines := [f"- `{_spelling(action)}`: {action.help % vars(action)}\n" for action in actions if action.help]:
        yield "".join(lines)


def reference() -> str:
    common = {action.dest for action in BaseCommand().create_parser("proclib", "")._actions}
    sections = [_HEADER]
    for name, app in own_commands().items():
        command = load_command_class(app, name)
        sections += _sections(name, command.help, command.create_parser("proclib", name), common)
    return "\n".join(sections)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "proclib.settings")
    django.setup()
    PAGE.write_text(reference())
