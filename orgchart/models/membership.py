from django.conf import settings
from django.db import models
from simple_history.models import HistoricalRecords


class Membership(models.Model):
    """A user who curates a team in the admin."""

    team = models.ForeignKey("orgchart.Team", models.PROTECT, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    history = HistoricalRecords()

    class Meta:
        verbose_name = "curator"
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_membership_a_team")]

    def __str__(self) -> str:
        return self.user.get_username()
