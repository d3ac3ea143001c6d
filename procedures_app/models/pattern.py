from django.db import models


class Pattern(models.Model):
    """How to recognise one way of doing a procedure's job. It stays when the draft is edited or dismissed."""

    procedure = models.ForeignKey("procedures_app.Procedure", models.CASCADE, related_name="patterns")
    # Whose runs these were. The procedure itself may have been moved since.
    agent = models.ForeignKey("orgchart.Agent", models.PROTECT, null=True, blank=True, related_name="+")
    changes_key = models.CharField(max_length=32, db_index=True)
    tools_key = models.CharField(max_length=32)
    # A few varied runs' sketches, by the run's primary key.
    members = models.JSONField(default=dict)
    runs = models.PositiveIntegerField(default=0)
    last_run = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Pattern of procedure {self.procedure_id}"
