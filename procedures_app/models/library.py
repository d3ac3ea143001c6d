import uuid

from django.db import models
from django.utils import timezone


class Library(models.Model):
    """A team's lock for changes, and the counter that tells every process when its caches are out of date."""

    team = models.OneToOneField("orgchart.Team", models.PROTECT, primary_key=True)
    # Tells this library from one with the same team id and generation in a database that has been replaced.
    epoch = models.UUIDField(default=uuid.uuid4)
    generation = models.PositiveBigIntegerField(default=0)
    reviewed_at = models.DateTimeField(default=timezone.now)  # For suggestions.
