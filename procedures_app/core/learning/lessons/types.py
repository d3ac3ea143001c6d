"""What passes between reading one run and comparing many."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, NamedTuple

from pydantic import BaseModel

CureKind = Literal["step", "variable", "command", "flag", "folder", "quotes"]


class Form(BaseModel):
    """A command or a tool, as a run used it."""

    name: str  # The same for each way to type it, such as `runtests.py`.
    words: list[str]
    head: int  # How many of the words say what it does. The others say to what.

    @property
    def start(self) -> str:
        return " ".join(self.words[: self.head])


class Cure(BaseModel):
    """Something that a run did differently before it got past a failure."""

    kind: CureKind
    form: Form
    call: int
    is_sole: bool = False  # Whether it was the only difference.
    bypass: str = ""  # What check it gets round, if the user ordered that.


class Detour(BaseModel):
    """What a failure cost. The time and the tokens are None where a log does not give them."""

    calls: float = 0
    seconds: float | None = None
    tokens: float | None = None

    def times(self, count: int) -> "Detour":
        return Detour(**{name: round(amount * count, 2) for name, amount in self if amount is not None})

    @classmethod
    def total(cls, detours: Iterable["Detour"]) -> "Detour":
        sums: dict[str, float] = {}
        for detour in detours:
            sums |= {name: sums.get(name, 0) + amount for name, amount in detour if amount is not None}
        return cls(**sums)


class Failure(BaseModel):
    call: int
    form: Form
    error: str
    key: str
    cause: str = ""
    in_own_script: bool = False
    cures: list[Cure] = []
    detour: Detour = Detour()
    is_routine: bool = False  # A part of any work, such as a failing test or a look for a file.


class Tried(BaseModel):
    """A command that a run tried, once or often."""

    form: Form
    call: int
    job: str = ""
    passed: bool = False


class Statement(BaseModel):
    """A sentence of the user's, or the line that the agent wrote down when told to remember something."""

    text: str
    source: int = 0  # A checksum of all that the user said with it.
    is_clause: bool = False  # One of several orders in a sentence.
    is_own: bool = True  # False if the words are the agent's.
    turn: int | None = None
    call: int | None = None  # The call that wrote it down, or that the user refused with these words.
    weight: float = 0  # How much its wording and what followed mark it as a standing instruction.


class InstructionChange(BaseModel):
    """What a run saw of a file of instructions for agents, or wrote to it. A passage is the checksums of its words."""

    file: str
    is_whole: bool = False
    passages: list[list[int]] = []
    removed: list[list[int]] = []


class Signs(BaseModel):
    """What one run shows towards lessons. Its text has placeholders already."""

    failures: list[Failure] = []
    other_failures: list[Failure] = []  # No fix is found in these, but a published line may speak of them.
    shows_failures: bool = False  # False if the run was not read, or its log has no results.
    tried: list[Tried] = []
    statements: list[Statement] = []
    instructions: list[InstructionChange] = []

    @property
    def every_failure(self) -> list[Failure]:
        return sorted([*self.failures, *self.other_failures], key=lambda each: each.call)


class Citation(NamedTuple):
    """A call, or something that the user said. Both count from 0, in `tool_calls` and in `turns`."""

    run: int
    call: int | None = None
    turn: int | None = None


class FoundLesson(NamedTuple):
    kind: Literal["fix", "rule"]  # A fix goes under the guide's Pitfalls, and anything else under its Rules.
    text: str  # One line of the guide.
    keys: frozenset[str]  # Hashes. Lessons that share one are the same lesson, found at different times.
    runs: frozenset[int]
    citations: list[Citation]
    left_out: str = ""  # Why it does not belong in the guide, unless a curator puts it in.
    warning: str = ""  # For the reviewer, such as that it bypasses a check.
    strength: float = 0  # The strongest go in the guide first. An outright rule that was said once has about 3.


def lesson_key(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]
