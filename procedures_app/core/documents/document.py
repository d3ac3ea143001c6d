"""The one schema of a procedure, behind the admin, REST, GraphQL, MCP and files."""

import json
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, JsonValue, field_validator

from orgchart.errors import Invalid, NotFound, TooLarge
from procedures_app.core import limits
from procedures_app.core.documents.attached_paths import problem_with
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.core.validation import Many, Strict, check_storable, parse

# Stored with each version. Raise it, and keep a reader for the old number, if stored text must ever read differently.
FORMAT = 1
NAME_PATTERN = r"^[a-z0-9]+(-[a-z0-9]+)*$"
NAME_LENGTH = 64

ValueType = Literal["string", "number", "boolean", "object", "array"]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("This may not be blank.")
    return text


Text = Annotated[str, AfterValidator(_not_blank), Field(json_schema_extra={"minLength": 1})]


class Parameter(Strict):
    name: Text
    type: ValueType = "string"
    description: str = ""


class Step(Strict):
    title: Text
    details: str = ""
    tools: Many[Text] = Field(default=[], description="Any one of them does the step.")
    optional: bool = False


class AttachedFile(Strict):
    path: str = Field(max_length=500)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    size: int = Field(ge=0)

    @field_validator("path")
    @classmethod
    def _stays_in_its_folder(cls, path: str) -> str:
        if {"", ".", ".."} & set(path.split("/")) or re.search(r"[\\\x00-\x1f]|^[A-Za-z]:", path):
            raise ValueError("Use a relative path with forward slashes that stays inside the procedure's folder.")
        if path.casefold() == "skill.md":
            raise ValueError("SKILL.md is the procedure itself, and cannot be attached to it.")
        return path


class Guidance(Strict):
    """The part of a document that agents are given."""

    name: str = Field(json_schema_extra={"pattern": NAME_PATTERN, "maxLength": NAME_LENGTH})
    description: Text = Field(description="What it does.")
    trigger: str = Field(default="", description="When to use it, in plain words. Empty means the description.")
    scope: str = Field(default="team", json_schema_extra={"enum": list(SCOPE_LABELS)})
    inputs: Many[Parameter] = []
    outputs: Many[Parameter] = []
    tools_used: Many[Text] = []
    steps: list[Step] = Field(
        default=[], max_length=limits.DOCUMENT_STEPS, description="Needed unless it has rules, pitfalls or an overview."
    )
    rules: Many[Text] = Field(default=[], description="What always holds, whatever the step or the task.")
    pitfalls: Many[Text] = []
    further_fixes: list[Text] = Field(
        default=[],
        max_length=limits.FURTHER_FIXES,
        description="Left out of the prompt. An agent gets one when a call fails with the error that it quotes.",
    )
    verification: Many[Text] = []
    overview: str = Field(default="", description="Markdown that comes before the steps.")
    metadata: dict[str, JsonValue] = {}
    files: list[AttachedFile] = Field(default=[], max_length=limits.ATTACHED_FILES)

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if len(name) > NAME_LENGTH or not re.fullmatch(NAME_PATTERN, name):
            raise ValueError(
                f"Use at most {NAME_LENGTH} lower-case letters, digits and single hyphens, as in refund-an-order."
            )
        return name

    @field_validator("scope")
    @classmethod
    def _is_a_scope(cls, scope: str) -> str:
        if scope not in SCOPE_LABELS:
            raise ValueError(f"Use one of {', '.join(SCOPE_LABELS)}.")
        return scope

    @field_validator("files")
    @classmethod
    def _can_be_one_folder(cls, files: list[AttachedFile]) -> list[AttachedFile]:
        paths = {file.path for file in files}
        folders = {path[:end] for path in paths for end, letter in enumerate(path) if letter == "/"}
        if len(paths) < len(files) or paths & folders:
            raise ValueError("Each file needs a path of its own.")
        return files

    @property
    def is_empty(self) -> bool:
        """Whether it tells an agent nothing. No such document is accepted, but erasure can leave a stored one so."""
        return not (self.steps or self.rules or self.pitfalls or self.overview.strip())

    @property
    def when(self) -> str:
        return self.trigger.strip() or self.description


class Document(Guidance):
    examples: Many[Text] = Field(default=[], description="Requests that should find it. Never sent to agents.")

    def for_agents(self) -> dict[str, Any]:
        return self.model_dump(exclude={"examples"})

    def stored_text(self) -> str:
        """Return the text that a version's hash covers.

        Defaults are left out, so a new optional key changes no hash.
        """
        data = self.model_dump(exclude_defaults=True)
        return json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)

    @classmethod
    def from_stored(cls, text: str) -> "Document":
        return cls.model_validate(json.loads(text))


def parse_document(data: Any, *, at: str = "") -> Document:
    """Check an untrusted document against the schema and every limit."""
    check_storable(data, (at,) if at else ())
    if not isinstance(data, dict):
        raise Invalid.at(at or "document", "Input should be an object.")
    document = parse(Document, data, at=at)
    if document.is_empty:
        raise Invalid.at(f"{at}.steps".lstrip("."), "Give at least one step, rule or pitfall.")
    size = len(document.stored_text().encode())
    if size > limits.DOCUMENT_BYTES:
        problem = f"The document is {size:,} bytes; the limit is 1 MB."
    elif size + sum(file.size for file in document.files) > limits.ATTACHED_BYTES:
        problem = "The document and its files are over the limit of 16 MiB."
    else:
        return document
    raise TooLarge(problem, fields={at or "document": [problem]})


def file_at(name: str, files: list[AttachedFile], path: str) -> AttachedFile:
    """Return the attached file at `path`, or raise `NotFound`. `name` is the procedure's name, for the message."""
    for file in files:
        if file.path == path:
            return file
    raise NotFound(f"{name} has no such file.")


def check_file_count(attached: int, at: str = "files") -> None:
    """Refuse too many attachments, counting the procedure itself as a file, as MCP does.

    The schema is looser, so that a document already stored with more files can still be read.
    """
    if attached >= limits.ATTACHED_FILES:
        problem = f"With the procedure itself, these are {attached + 1:,} files; the limit is {limits.ATTACHED_FILES}."
        raise Invalid.at(at, problem)


def check_new_paths(files: list[AttachedFile], stored: Iterable[AttachedFile] = (), at: str = "files") -> None:
    """Refuse a file whose path may not be attached. Those in `stored` pass, so that their draft can still be edited."""
    known = {(file.path, file.sha256) for file in stored}
    for index, file in enumerate(files):
        if (file.path, file.sha256) not in known and (problem := problem_with(file.path)):
            raise Invalid.at(f"{at}.{index}.path", problem)


def slugify_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:NAME_LENGTH].strip("-")


def with_suffix(name: str, suffix: str) -> str:
    return f"{name[: NAME_LENGTH - len(suffix) - 1].rstrip('-')}-{suffix}"
