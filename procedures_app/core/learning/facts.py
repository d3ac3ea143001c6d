"""The kinds of fact that an episode shows about its workflow. `observe` makes them and `write` reads them.

No fact holds a private value.
"""

from typing import Self

from procedures_app.core.learning.keys import Fact, Name, StepName, joined, kind_in


class Ran(Fact, kind="run"):
    """True of every run."""


class WasAnEpisode(Fact, kind="episode"):
    """It is one task of a longer session."""


class WasARoutine(Fact, kind="routine"):
    """It is one occurrence of a routine."""


class WasAConversation(Fact, kind="conversation"):
    """The user said more after the request."""


class OrderedABypass(Fact, kind="ordered"):
    """The user ordered a bypass of a check, and the run made it."""


class Requested(Fact, kind="request"):
    """Added to a run's facts for a draft, and never stored."""

    text: str


class AskedWith(Fact, kind="word"):
    word: str


class LoadedSkill(Fact, kind="skill"):
    name: str


class OnPath(Fact, kind="took"):
    place: int
    step: StepName


class Took(Fact, kind="step"):
    step: StepName


class TookOneOf(Fact, kind="family"):
    step: StepName  # The canonical name for the steps that do one thing.


class Acted(Fact, kind="acts"):
    step: StepName  # It changed something.


class Repeated(Fact, kind="repeats"):
    step: StepName


class LookedAround(Fact, kind="background"):
    step: StepName


class Confirmed(Fact, kind="confirmed"):
    step: StepName  # The user said yes just before it.


class Withheld(Fact, kind="withheld"):
    step: StepName  # It was typed with a bypass that nobody ordered.


class ReturnedNothing(Fact, kind="empty"):
    step: StepName  # In one call. In another it returned something.


class Varied(Fact, kind="each"):
    """It repeated the step with different values of the argument."""

    step: StepName
    argument: Name


class Passed(Fact, kind="argument"):
    step: StepName
    argument: Name
    type: Name


class GotValue(Fact, kind="source"):
    """Where an argument's value came from."""

    step: StepName
    argument: Name
    source: Name  # "user", "agent" or "result".
    origin: StepName  # The step whose result had it, and the field.
    field: Name


class Chose(Fact, kind="choice"):
    step: StepName
    argument: Name
    option: str  # One of a few fixed ones.


class PassedValue(Fact, kind="value"):
    step: StepName
    argument: Name
    value: str  # As JSON. Other runs may share it.


class FoundState(Fact, kind="was"):
    """The state in which a look-up had shown a record, before the step changed it."""

    step: StepName
    field: Name
    value: str


class LeftState(Fact, kind="state"):
    step: StepName
    field: Name
    value: str


class Typed(Fact, kind=""):
    step: StepName
    text: str
    place: int  # How often the path had taken the step before. The first taking is stored without it.

    def parts(self) -> list[str]:
        return [self.step, self.text] + [str(self.place)] * bool(self.place)

    @classmethod
    def from_parts(cls, parts: list[str]) -> Self:
        return super().from_parts([*parts, "0"][:3])


class TypedCommand(Typed, kind="command"):
    """Its `text` is a command or a statement."""


class WroteFile(Typed, kind="file"):
    """Its `text` is the file's path."""


class Filtered(Fact, kind="filtered"):
    """The command's output went through a filter."""

    step: StepName
    place: int


class RanIn(Fact, kind="folder"):
    step: StepName
    folder: str


class Edited(Fact, kind="edit"):
    path: str
    old: str
    new: str


class WroteLine(Fact, kind="line"):
    """A line of a small file of settings. A key keeps no spaces, so the indent is a number."""

    path: str
    number: int
    indent: int
    text: str

    def parts(self) -> list[str]:
        return [self.path, f"{self.number}+{self.indent}", self.text]

    @classmethod
    def from_parts(cls, parts: list[str]) -> Self:
        path, place, text = parts
        return super().from_parts([path, *place.split("+"), text])


class UsedInCode(Fact, kind="code"):
    sort: Name  # "library". Earlier releases stored others.
    name: str


class MetError(Fact, kind="error"):
    step: StepName
    message: str  # In general terms.


class MetExactError(Fact, kind="quoted"):
    step: StepName
    message: str
    exact: str


class Fixed(Fact, kind="fixed"):
    """What worked after an error."""

    step: StepName
    message: str
    how: str  # Such as "added".
    what: str  # Such as the flags, with commas between them.


class CameBefore(Fact, kind="before"):
    """Only earlier releases stored this, in place of a path."""

    step: StepName
    later: StepName


class Lacked(Fact, kind="not"):
    """What failed runs did not do, behind a pitfall that an earlier release wrote."""

    its_kind: Name
    step: StepName

    @property
    def lacked(self) -> str:
        return joined(*self.parts())


_KINDS = {each.kind: each for each in [*Fact.__subclasses__(), *Typed.__subclasses__()] if each.__module__ == __name__}


def fact_in(key: str) -> Fact | None:
    """Return the fact that a key holds, or None if only an earlier release knew it."""
    kind = _KINDS.get(kind_in(key))
    return kind.from_key(key) if kind else None
