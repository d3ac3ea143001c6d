from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """Records a submitted admin form, so that submitting it again repeats the response and not the work."""

    digest = models.CharField(max_length=64, primary_key=True)
    # The response; empty until there is one. It may hold a new token, so it is encrypted with a key that is derived
    # from the form's contents.
    answer = models.TextField(blank=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
