"""The episodes that are being placed, and the workflows that they have been grouped into."""

from collections import Counter
from dataclasses import dataclass, field

from procedures_app.core.learning.signature import RunSignature
from procedures_app.learning.workflows.documents import Fit
from procedures_app.models import Evidence


@dataclass(eq=False)
class Member:
    """An episode that is being placed."""

    row: Evidence
    signature: RunSignature
    former: int | None  # The procedure whose cluster it was in.
    is_unchanged: bool = True  # False when the run has gone on since, and may now be another workflow.
    fit: Fit | None = None


@dataclass
class Workflow:
    successes: list[Member]
    attempts: list[Member]
    cluster: int | None = None  # A stored cluster that they joined, with its procedure and number of samples.
    cluster_owner: int | None = None
    samples: int = 0
    votes: Counter[int] = field(default_factory=Counter)
