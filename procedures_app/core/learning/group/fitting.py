"""Decides whether a run belongs to the workflow that a person's document describes."""

import re
from dataclasses import dataclass

from procedures_app.core.documents.document import Document
from procedures_app.core.learning.group.routines import Routine
from procedures_app.core.learning.signature import RunSignature, overlap
from procedures_app.core.steps.effects import acts, canonical_step, is_check
from procedures_app.core.steps.names import does_step, split_step, step_name, without_table
from procedures_app.core.text.tool_names import bare_name, is_shell
from procedures_app.core.text.words import terms

FITS = 1.0
_LEAST_ASKED = 0.15
# When a document names no tool, the request alone must overlap with it by this much.
_ASKED_ALONE = 0.6
_LONG_REQUEST = 60


@dataclass(frozen=True)
class Profile:
    """The parts of a document that runs are compared with: its name, tools, changes and requests."""

    name: str
    tools: list[str]
    changes: list[list[str]]  # The tools of each required step that changes something.
    requests: list[frozenset[int]]

    @classmethod
    def of(cls, document: Document) -> "Profile":
        named = [tool for step in document.steps for tool in step.tools]
        changes = [step.tools for step in document.steps if step.tools and not step.optional]
        if not named:  # People also name tools in a list, or only in passing.
            prose = " ".join(f"{step.title} {step.details}" for step in document.steps)
            mentioned = re.findall(r"(?<=`)\w[\w .-]{1,60}(?=`)|\b[a-z]+(?:_[a-z]+)+\b", prose)
            named = list(dict.fromkeys([*document.tools_used, *mentioned]))[:100]
        named += [tool for tool in document.tools_used if not any(split_step(n)[0] == tool for n in named)]
        texts = [document.name, document.description, document.trigger, *document.examples[:50]]
        return cls(
            document.name,
            named,
            [tools for tools in changes if all(map(_surely_acts, tools))],
            [asked for text in texts if (asked := terms(text[:1_000]))],
        )

    def fit(self, run: RunSignature, *, invoked: bool, succeeded: bool = True) -> float:
        """Score how well a run fits the document: `FITS` or more if it does, and 0 if it is another workflow."""
        asked = max((overlap(run.asked, request) for request in self.requests), default=0.0)
        # The user said far more than a trigger does, so measure how many of the trigger's words appear.
        if run.said or len(run.asked) > _LONG_REQUEST:
            asked = max([asked, *(len((run.asked | run.said) & each) / (len(each) + 2) for each in self.requests)])
        known = {step for step in run.tools if self._names(step, self.tools)}
        if not known:
            return FITS if invoked or (not self.tools and asked >= _ASKED_ALONE) else 0.0
        done = all(any(self._names(step, tools) for step in run.tools) for tools in self.changes)
        if invoked and done:  # Any extra steps that the run took should lead to a suggestion, not to a second draft.
            return 2 * FITS + asked
        if not done or not run.changes <= known:
            return FITS if not succeeded and (invoked or asked >= _ASKED_ALONE) else 0.0
        tools = len(known) / len(run.tools)
        if not run.asked:
            return tools * 4 / 3 if tools >= 0.75 else 0.0
        # Documents leave out look-ups that go without saying, so having the same changes counts for half.
        score = asked + ((1 + tools) / 2 if run.changes else tools)
        return score if score >= FITS and asked >= (_LEAST_ASKED if run.changes else 2 * _LEAST_ASKED) else 0.0

    def describes(self, routine: Routine) -> bool:
        """Whether the document names the routine's change and half of its steps, and requires no other change."""
        commands = [tool for tool in self.tools if not is_shell(tool) or split_step(tool)[1]]
        named = {step for step in routine.steps if self._names(step, commands)}
        is_covered = all(any(self._names(step, tools) for step in routine.steps) for tools in self.changes)
        return is_covered and routine.change in named and 2 * len(named) >= len(routine.steps)

    @staticmethod
    def _names(step: str, tools: list[str]) -> bool:
        """Whether any of `tools` names the step. Signatures omit tables, so `UPDATE orders` names `UPDATE`."""
        general = [without_table(step_name("", tool)).removeprefix(": ") for tool in tools]
        return does_step(step, [*tools, *map(canonical_step, tools), *general])


def _surely_acts(tool: str) -> bool:
    """Whether a tool is certain to change something.

    A bare `Bash` is not, so a run need not change anything with it.
    """
    if " " in tool and not split_step(tool)[1]:  # A command, named without its shell.
        return acts(step_name("shell", tool))
    return (
        acts(tool)
        and not is_check(step_name("shell", tool))
        and bare_name(tool).lower() not in ("bash", "shell", "terminal")
    )
