from django.db import models


class Lesson(models.Model):
    """What a procedure's runs add up to. Its size does not grow with their number."""

    procedure = models.OneToOneField(
        "procedures_app.Procedure", models.CASCADE, primary_key=True, related_name="lesson"
    )
    # How many runs each fact was true of: see `core.mining.tally`.
    successes = models.JSONField(default=dict)
    failures = models.JSONField(default=dict)
    examples = models.JSONField(default=list)
    # For each pitfall and check that the worker wrote, the fact behind it. It outlasts a person's edits.
    claims = models.JSONField(default=dict)
    # Raised by each change, so that a draft written from older counts is not saved over a newer one.
    edition = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Lesson of procedure {self.pk}"
