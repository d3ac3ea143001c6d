from django.db import models


class Heartbeat(models.Model):
    """When any worker last said that it was alive: one row for those that could reach the broker, one for the rest."""

    broker_is_up = models.BooleanField(primary_key=True)
    at = models.DateTimeField()
