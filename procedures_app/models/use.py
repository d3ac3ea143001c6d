from django.db import models


class Use(models.Model):
    """An agent invoked a version. The inputs are never stored."""

    team = models.ForeignKey("orgchart.Team", models.PROTECT, related_name="+", db_index=False)
    version = models.ForeignKey("procedures_app.ProcedureVersion", models.PROTECT, related_name="uses")
    run_id = models.CharField(max_length=200, blank=True)
    person = models.EmailField(blank=True)
    agent = models.ForeignKey("orgchart.Agent", models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField()
    by_curator = models.BooleanField(default=False)  # Then it may join another person's or agent's run.
    joined = models.ForeignKey("procedures_app.Run", models.SET_NULL, null=True, related_name="uses")

    class Meta:
        indexes = [models.Index(fields=["team", "run_id", "at"])]
