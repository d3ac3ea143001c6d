from typing import Any

from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from simple_history.models import HistoricalRecords

from procedures_app.core.documents.document import NAME_LENGTH, Document
from procedures_app.models.outcomes.trial import Trial

WITHHELD = "This draft quotes runs, so it is withheld from your role until someone who may read runs publishes it."


class _RecordOfAnEdit(models.Model):
    # Set on a save from the editor: for each list, the index that each row had in the revision before, if it had one.
    row_origins = models.JSONField(null=True, blank=True)

    class Meta:
        abstract = True


class Procedure(models.Model):
    """A procedure's editable draft and a pointer to its canonical version.

    Only `procedures_app.lifecycle` writes it.
    """

    class State(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        UNPUBLISHED = "unpublished"
        DISMISSED = "dismissed"
        ARCHIVED = "archived"

    class Source(models.TextChoices):
        AUTHORED = "authored"
        EXTRACTED = "extracted"
        IMPORTED = "imported"

    class Kind(models.TextChoices):
        WORKFLOW = "workflow"
        GUIDE = "guide"

    PUT_AWAY = (State.DISMISSED, State.ARCHIVED)
    NEVER_PUBLISHED = (State.DRAFT, State.DISMISSED)

    team = models.ForeignKey("orgchart.Team", models.PROTECT, related_name="procedures")
    agent = models.ForeignKey("orgchart.Agent", models.PROTECT, null=True, blank=True, related_name="procedures")
    project = models.ForeignKey(
        "procedures_app.Project", models.PROTECT, null=True, blank=True, related_name="procedures"
    )
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.WORKFLOW, db_default=Kind.WORKFLOW)
    name = models.CharField(max_length=NAME_LENGTH)
    state = models.CharField(max_length=16, choices=State, default=State.DRAFT)
    source = models.CharField(max_length=16, choices=Source, default=Source.AUTHORED)
    pinned = models.BooleanField(default=False)
    # True once a person has created or changed it. Its evidence then stays with it, and the worker never removes it.
    is_decided = models.BooleanField(default=False)
    # True once webhooks have been told that the draft is ready, so that they are told only once.
    was_ready = models.BooleanField(default=False, db_default=False)
    # Set while it is dismissed because it is the same workflow as another.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged_from")

    draft_text = models.TextField()
    draft_sha256 = models.CharField(max_length=64)
    # True from when text out of runs enters the draft until the draft is published. It is withheld with the runs.
    quotes_runs = models.BooleanField(default=False, db_default=False)
    revision = models.PositiveIntegerField(default=0)
    # The last revision that a person wrote or published; 0 while only the worker has written the draft.
    curated_revision = models.PositiveIntegerField(default=0)
    changed_by = models.CharField(max_length=600)
    changed_at = models.DateTimeField(auto_now=True)

    canonical = models.ForeignKey(
        "procedures_app.ProcedureVersion", models.PROTECT, null=True, blank=True, related_name="+"
    )
    # The canonical version's line in the index, so that an index is built without reading any document.
    listed_trigger = models.TextField(blank=True)
    # The library's generation at the last change to this procedure that affects agents.
    generation = models.PositiveBigIntegerField(default=0)

    history = HistoricalRecords(
        excluded_fields=["listed_trigger", "generation", "changed_at", "is_decided", "was_ready", "merged_into"],
        bases=[_RecordOfAnEdit],
    )

    class Meta:
        ordering = ["name", "id"]
        indexes = [models.Index(fields=["team", "generation"]), models.Index(fields=["team", "name"])]
        constraints = [
            models.UniqueConstraint(
                "team",
                Coalesce("agent", 0),
                Coalesce("project", 0),
                "name",
                condition=~Q(state="dismissed"),
                name="one_name_in_a_place",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        if self.is_withheld:
            raise TypeError("Saving the stand-in for a withheld draft would destroy the draft.")
        super().save(**options)

    @property
    def is_withheld(self) -> bool:
        """Whether this instance holds a stand-in for its draft. The gate sets it, also as an annotation."""
        return bool(vars(self).get("_is_withheld"))

    @is_withheld.setter
    def is_withheld(self, is_withheld: bool) -> None:
        if is_withheld:
            if self.source == self.Source.EXTRACTED and self.state in self.NEVER_PUBLISHED:
                self.name = f"draft-{self.pk}"
            scope = self.draft.scope if vars(self).get("draft_text") else "team"
            stand_in = Document(name=self.name, description=WITHHELD, scope=scope, overview="Withheld.")
            self.draft_text, self._is_withheld = stand_in.stored_text(), True

    @property
    def audit_target(self) -> str:
        """The procedure's label in the audit log.

        A learned procedure goes by its id, because its name holds words from runs and the log can never be erased.
        """
        return f"procedure {self.pk}" if self.source == self.Source.EXTRACTED else self.name

    @property
    def draft(self) -> Document:
        return Document.from_stored(self.draft_text)

    @property
    def has_unpublished_changes(self) -> bool:
        return self.canonical is not None and self.canonical.sha256 != self.draft_sha256

    def last_writer(self) -> str:
        """Return who last changed the draft's text. `changed_by` may be someone who has only pinned or moved it."""
        return self.history.filter(revision=self.revision).values_list("changed_by", flat=True).last() or "Someone"

    def running_trial(self) -> Trial | None:
        return self.trials.filter(state=Trial.State.RUNNING).first() if self.canonical_id else None
