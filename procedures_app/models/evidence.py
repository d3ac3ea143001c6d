from django.db import models


class Evidence(models.Model):
    """What one run added to a lesson, kept so that it can be shown, moved or withdrawn."""

    run = models.OneToOneField("procedures_app.Run", models.CASCADE, primary_key=True, related_name="+")
    # Empty while the run is counted nowhere.
    procedure = models.ForeignKey("procedures_app.Procedure", models.SET_NULL, null=True, blank=True, related_name="+")
    succeeded = models.BooleanField()
    sketch = models.JSONField()
    # Each fact with the index of the call that shows it.
    facts = models.JSONField()
    example = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "evidence"

    def __str__(self) -> str:
        return f"Evidence of run {self.pk}"
