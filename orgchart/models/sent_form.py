from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """Records a submitted admin form, so that submitting it again repeats the response and not the work."""

    digest = models.CharField(max_length=64, primary_key=True)
    answer = models.TextField(blank=True)  # The address to which a repeat leads. Empty until the work is done.
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
