from django.db import models
from simple_history.models import HistoricalRecords


class Team(models.Model):
    """The tenant. Nothing crosses teams."""

    slug = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    history = HistoricalRecords()

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name
