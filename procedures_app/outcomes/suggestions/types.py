"""The input and output types of the rules that make suggestions."""

from dataclasses import dataclass, field
from typing import Any

from procedures_app.core.documents.document import Document
from procedures_app.core.outcomes.following import OutcomeTally
from procedures_app.models import Procedure, ProcedureVersion

AGREEING_RUNS = 3


@dataclass(frozen=True)
class ProcedureUnderReview:
    """A published procedure, as the rules for suggestions see it."""

    procedure: Procedure
    version: ProcedureVersion
    published: Document
    draft: Document  # Changes that are already in the draft are not suggested.
    tallies: dict[int, OutcomeTally]  # By version number.

    @property
    def tally(self) -> OutcomeTally:
        return self.tallies.get(self.version.number) or OutcomeTally({})


@dataclass(frozen=True)
class NewSuggestion:
    kind: str
    about: Any  # Together with `kind`, this identifies the suggestion.
    message: str
    evidence: dict[str, Any]
    change: dict[str, Any] = field(default_factory=dict)
