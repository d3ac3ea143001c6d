from django.db import models

from procedures_app.core.transcripts.fingerprint import digest

_MOST_WORDINGS = 20


class RunLessons(models.Model):
    """What one run shows towards its guide's lessons. It quotes the run, and so goes with the run's contents."""

    content = models.OneToOneField("procedures_app.RunContent", models.CASCADE, primary_key=True, related_name="+")
    signs = models.JSONField()  # See `core.learning.lessons.signs`.
    version = models.PositiveSmallIntegerField(default=0)  # The `LESSONS_VERSION` that read it; 0 to read it again.

    class Meta:
        verbose_name_plural = "run lessons"

    def __str__(self) -> str:
        return f"Lessons of run {self.pk}"


class Lesson(models.Model):
    """A fix or a rule that a guide's runs show, with what a curator decided about it."""

    class Kind(models.TextChoices):
        FIX = "fix"
        RULE = "rule"

    class Decision(models.TextChoices):
        PUT_IN = "in"
        TAKEN_OUT = "out"

    guide = models.ForeignKey("procedures_app.Procedure", models.CASCADE, related_name="lessons")
    kind = models.CharField(max_length=8, choices=Kind)
    keys = models.JSONField()  # Hashes by which it is recognised when its runs or its text change.
    text = models.TextField(blank=True)  # As the worker or a writer wrote it.
    runs = models.PositiveIntegerField(default=0)  # 0 if only a decision is left, in case the lesson comes back.
    sources = models.JSONField(default=list)  # The primary keys of the runs that `text` may quote.
    citations = models.JSONField(default=list)  # The calls and turns that show it, each with its run's primary key.
    rank = models.PositiveIntegerField(default=0)  # The strongest lesson has 0.
    warning = models.TextField(blank=True)  # For the reviewer.
    left_out = models.TextField(blank=True)  # Why the worker would not put it in any guide.
    in_guide = models.BooleanField(default=False)  # In the draft.
    wordings = models.JSONField(default=list)  # Hashes of its latest lines in the draft, by which its line is found.
    reason = models.TextField(blank=True)  # Why it is not in the guide.

    writer = models.CharField(max_length=200, blank=True)  # Who wrote it, if rules did not find it.
    stands_for = models.JSONField(default=list)  # For a written line, the keys of the found lessons that it cites.
    set_aside = models.TextField(blank=True)  # Why writing or a second reading has left it out.

    decision = models.CharField(max_length=8, choices=Decision, blank=True)
    reworded = models.TextField(blank=True)

    class Meta:
        ordering = ["rank", "id"]

    def __str__(self) -> str:
        return self.line

    @property
    def line(self) -> str:
        """The lesson as the guide gives it."""
        return self.reworded or self.text

    def was_worded(self, line: str) -> bool:
        return line == self.line or _hash(line) in self.wordings

    def set_in_guide(self, is_in: bool, reason_if_not: str) -> None:
        self.in_guide, self.reason = is_in, "" if is_in else reason_if_not
        if is_in and _hash(self.line) not in self.wordings:
            self.wordings = [*self.wordings, _hash(self.line)][-_MOST_WORDINGS:]

    def forget_text(self) -> None:
        """Clear all that the worker took from runs. The lesson is hidden until runs show it again."""
        self.text = self.warning = self.left_out = self.reason = ""
        self.runs, self.citations = 0, []


def _hash(line: str) -> str:
    return digest(line)[:16]
