"""A proposal, and the parts of a document that it can write."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from orgchart.errors import Invalid, TooLarge
from procedures_app.core.documents.document import Document, Step, parse_document
from procedures_app.core.learning.forgetting import ERASED
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.core.validation import Many, Strict

CLAIMS = ("steps", "pitfalls", "verification", "rules")  # Each item under these keys must cite calls or turns.
_PROSE = ("name", "description", "trigger", "overview", "inputs", "outputs")
_LONGEST = 24_000


class Citation(Strict):
    path: str = Field(max_length=60, description="Such as steps.0 or pitfalls.1.")
    run: str = Field(max_length=200, description="A run's id.")
    call: int | None = Field(default=None, description="The call's number, from 0.")
    turn: int | None = Field(default=None, description="Instead of `call`: the number of something that the user said.")

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if (self.call is None) == (self.turn is None):
            raise ValueError("Give either `call` or `turn`.")
        return self

    @property
    def place(self) -> dict[str, Any]:
        """The run with its call or turn, as it is stored."""
        return self.model_dump(exclude={"path"}, exclude_none=True)


class Verdict(Strict):
    """A writer's answer that a draft should not be written up."""

    kind: Literal["worth_nothing", "two_tasks", "repeats"]
    reason: str = Field(default="", max_length=2_000)
    of: str | None = Field(default=None, max_length=200, description="The name of the procedure that it repeats.")


class Proposed(Strict):
    revision: int = Field(description="The brief's.")
    draft: dict[str, Any] = Field(default={}, description="Each key that is given is replaced whole.")
    citations: Annotated[Many[Citation], Field(max_length=400)] = []
    verdict: Verdict | None = Field(default=None, description="With a verdict, `draft` is ignored.")


class Part(NamedTuple):
    path: str
    text: str
    tools: tuple[str, ...] = ()
    is_optional: bool = False

    @property
    def key(self) -> str:
        return self.path.partition(".")[0]

    @property
    def wording(self) -> str:
        """The text that identifies this part, whatever its position in its list."""
        return "\n".join((self.key, self.text, *self.tools, *["Optional"] * self.is_optional))


def step_part(step: Step, number: int = 0) -> Part:
    return Part(f"steps.{number}", f"{step.title}\n{step.details}".strip(), tuple(step.tools), step.optional)


def item_part(key: str, item: Any) -> Part:
    """Return the part for a step, pitfall, check or rule, given as JSON."""
    return step_part(Step.model_validate(item)) if key == "steps" else Part(f"{key}.0", item)


def parts_of(document: Document) -> Iterator[Part]:
    for key in _PROSE:
        value = getattr(document, key)
        text = value if isinstance(value, str) else "\n".join(f"{each.name}: {each.description}" for each in value)
        yield from [Part(key, text)] * bool(text)
    yield from (step_part(step, number) for number, step in enumerate(document.steps))
    for key in CLAIMS[1:]:
        yield from (Part(f"{key}.{number}", text) for number, text in enumerate(getattr(document, key)))


def written_keys(current: Document, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the full values of the keys that a proposal replaces. It may repeat any other key unchanged."""
    now = current.model_dump()
    for key in given:
        if key in now and key not in (*_PROSE, *CLAIMS, "tools_used") and given[key] != now[key]:
            raise Invalid.at(key, f"A proposal may not change {key}. Leave this key out.")
    document = parse_document(now | dict(given), at="draft")
    if len(document.stored_text()) - len(current.stored_text()) > _LONGEST:
        problem = f"A proposal may add at most {_LONGEST:,} characters. Say only what an agent would not know."
        raise TooLarge(problem, fields={"draft": [problem]})
    return {key: value for key, value in document.model_dump().items() if key in given and key in (*_PROSE, *CLAIMS)}


def with_keys(document: Document, keys: Mapping[str, Any]) -> Document:
    """Return the document with these keys replaced. New steps also update its tools and its inputs' descriptions."""
    data = document.model_dump()
    if keys.get("steps", data["steps"]) != data["steps"]:
        data["tools_used"] = list(dict.fromkeys(tool.partition(": ")[0] for s in keys["steps"] for tool in s["tools"]))
        for each in data["inputs"]:
            each["description"] = re.sub(r" in step \d+", "", each["description"])
    return parse_document(data | dict(keys), at="draft")


def digests_of(document: Document, keys: Iterable[str]) -> dict[str, str]:
    """Return a digest of each key, to tell later whether someone has changed it."""
    return {key: digest(document.model_dump()[key])[:16] for key in keys}


def emptied(document: Document, keys: Iterable[str], name: str) -> Document:
    """Return the document with these keys blanked, for when there is no outline to go back to."""
    nothing = {
        "name": name,
        "description": ERASED,
        "trigger": "",
        "overview": "",
        "steps": [{"title": ERASED, "tools": []}],
    }
    return with_keys(document, {key: nothing.get(key, []) for key in keys})
