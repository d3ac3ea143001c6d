from django.db import models


class Mark(models.Model):
    """What one run added to one score, so that it can be taken out again when the run is corrected."""

    run = models.ForeignKey("procedures_app.Run", models.CASCADE, related_name="marks")
    score = models.ForeignKey("procedures_app.Score", models.CASCADE, related_name="marks")
    facts = models.JSONField()
