"""Extracts what was typed for a step of the path: its command, its statement or its file, with values masked."""

import re
from collections.abc import Iterator
from itertools import groupby

from procedures_app.core.learning.facts import Filtered, GotValue, RanIn, TypedCommand, WroteFile
from procedures_app.core.learning.keys import Fact
from procedures_app.core.learning.observe.options import is_a_keyword
from procedures_app.core.learning.observe.provenance import AGENT, Provenance
from procedures_app.core.masking.literals import command_form, is_a_setting, literal
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.steps.calls import StepCall
from procedures_app.core.steps.commands import Command
from procedures_app.core.steps.edits import edit_of
from procedures_app.core.steps.forms import Inputs, input_name, is_flag, split_assignment
from procedures_app.core.steps.names import is_statement
from procedures_app.core.steps.sql import statements

_FILE = re.compile(r"[^\s*-][^\s*]*\.[A-Za-z]\w{0,4}")
_MOST_FILES_NAMED = 3


def typed_facts(
    each: StepCall, place: int, inputs: Inputs, provenance: Provenance, hidden: Placeholders
) -> Iterator[Fact]:
    """`place` is how often the path has taken this step before.

    A number, a version or an id that the user or a result supplied is an input, however many runs repeat it.
    """
    if (edit := edit_of(each)) and edit.path:
        yield WroteFile(each.step, literal(edit.path[:200], hidden), place)
    if is_statement(each.step):
        for text in _statements_of(each):
            text = re.sub(r"'([^']*)'", lambda found: found[0] if is_a_keyword(found[1]) else "'<value>'", text)
            text = re.sub(r"\b\d{2,}\b", lambda n: n[0] if provenance.source_of(n[0]) == AGENT else "<number>", text)
            yield TypedCommand(each.step, literal(text, hidden), place)
    elif each.command and not (edit and edit.new):
        name, words = each.command.name, _without_lists_of_files(each.command)
        shown = command_form(name, words, hidden)
        for at, (before, word) in enumerate(zip(["", *words], words[: len(shown)], strict=False)):
            value = split_assignment(word)[1]
            source = AGENT if is_flag(value) or value in name else provenance.source_of(value)
            slot, masked = input_name(name, before, word), split_assignment(shown[at])[1]
            is_given = source != AGENT and re.search(r"(?<![A-Za-z\d])\d|^[\da-f]{7,}$", value)
            is_particular = (is_given or re.fullmatch(r"\d{5,}", value)) and not is_a_setting(name, value)
            if at and (is_particular or re.fullmatch(r"<(id|name)>([\W\d]*<(id|name)>)*", masked)):
                slot = inputs.name(slot, value)
                shown[at] = f"{split_assignment(shown[at])[0]}<{slot}>"
            if source != AGENT:
                yield GotValue(each.step, slot, source.kind, source.step, source.field)
        shown += ["…"] * (len(shown) < len(words)) + ["<", "<input>"] * each.command.has_input
        yield TypedCommand(each.step, " ".join(shown), place)
        if each.command.is_filtered:
            yield Filtered(each.step, place)
        if each.command.folder:
            yield RanIn(each.step, literal(each.command.folder[:200], hidden))


def _without_lists_of_files(command: Command) -> list[str]:
    """A long list of files is the answer to one task."""

    def is_an_operand(word: str) -> bool:
        return bool(_FILE.fullmatch(word)) and word.rpartition("/")[2] not in command.name.split()

    groups = [(is_file, list(group)) for is_file, group in groupby(command.words, is_an_operand)]
    return [w for is_file, group in groups for w in (["<files>"] if is_file and group[_MOST_FILES_NAMED:] else group)]


def _statements_of(each: StepCall) -> list[str]:
    """Return a step's statement, as one text if a client was sent several of its kind."""
    texts = [*each.command.words, each.command.here_document] if each.command else []
    sent = [found.text for text in texts if " " in text for found in statements(text) if each.step.endswith(found.name)]
    return list(filter(None, [each.statement or "; ".join(filter(None, sent))]))
