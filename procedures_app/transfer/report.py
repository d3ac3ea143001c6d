"""What an import did, or would do, with each file, and what an export did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field, computed_field
from pydantic.json_schema import SkipJsonSchema

from procedures_app.core.documents.document import Document
from procedures_app.core.formats.places import full_name

Status = Literal["new", "changed", "unchanged", "refused"]


class FileResult(BaseModel):
    path: str
    status: Status
    name: str | None = None
    agent: str | None = Field(default=None, description="Null means shared.")
    project: str | None = None
    kind: Literal["workflow", "guide"] | None = None
    id: int | None = Field(default=None, description="The library entry. Null if refused, or new in a dry run.")
    published: bool = Field(default=False, description="Whether this import made it canonical.")
    awaits_approval: bool = Field(
        default=False, description="In place of publishing it, in a team that needs approval."
    )
    held: bool = Field(
        default=False, description="The file has not changed, and would undo a person's decision. A warning says which."
    )
    warnings: list[str] = []
    error: str | None = None
    line: int | None = Field(default=None, description="The line of the error.")
    # For a preview: what the library held under this name, and the documents before and after the import.
    library_state: SkipJsonSchema[str] = Field(default="", exclude=True)
    replacement: SkipJsonSchema[tuple[Document, Document] | None] = Field(default=None, exclude=True)

    @property
    def full_name(self) -> str:
        return full_name(self.agent, self.name or "", self.project)


class PassedOverFile(BaseModel):
    path: str
    reason: str


class PrunedProcedure(BaseModel):
    id: int
    name: str
    agent: str | None = Field(description="Null means shared.")
    project: str | None = None

    @property
    def full_name(self) -> str:
        return full_name(self.agent, self.name, self.project)


class ImportReport(BaseModel):
    dry_run: bool
    results: list[FileResult]
    passed_over: list[PassedOverFile] = Field(description="Files that are neither a procedure nor attached to one.")
    pruned: list[PrunedProcedure] = Field(default=[], description="What `prune` unpublished, or would in a dry run.")
    settings: list[str] = Field(default=[], description="A sentence for each change to an agent or a pin.")
    warnings: list[str] = Field(default=[], description="Those that are about no one procedure file.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[str, int]:
        found = Counter(result.status for result in self.results)
        statuses: list[Status] = ["new", "changed", "unchanged", "refused"]
        return {status: found[status] for status in statuses}


@dataclass
class ExportReport:
    exported: int = 0
    left_out: list[str] = field(default_factory=list)  # A sentence for each procedure or file that was skipped.
    summary: str = ""  # A sentence on everything else that the export leaves out.
    removed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
