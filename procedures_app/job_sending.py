"""Choosing the jobs that a worker sends to the broker. A job is chosen again if no worker claims it."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from orgchart.models import Team
from procedures_app import jobs
from procedures_app.job_kinds import BATCHED_KINDS, GATHERED_KINDS, MODEL, RECEIVER, Service, kinds_waiting_on
from procedures_app.models import Job

_GATHER_FOR = timedelta(seconds=5)
# The most jobs of one team that are with the broker at once, so that one team's backlog cannot starve another.
_MOST_SENT_PER_TEAM = 25
_RESEND_AFTER = timedelta(seconds=20)


class JobChooser:
    """One worker's. It remembers the jobs that it sent to wait on each service, whichever worker took them."""

    def __init__(self) -> None:
        self._sent: dict[Service, list[int]] = {MODEL: [], RECEIVER: []}

    def take(self) -> Iterator[tuple[int, Service | None]]:
        """Yield the id of each job to send now, with the service that it waits on."""
        if not jobs.due().exists():
            return
        yield from ((pk, None) for pk in self._take_each_teams_oldest())
        for service in self._sent:
            yield from ((pk, service) for pk in self._take_longest_waiting(service))

    def _take_each_teams_oldest(self) -> list[int]:
        now = timezone.now()
        due = jobs.due().exclude(kind__in=kinds_waiting_on(*self._sent))
        # A job that gathers also waits for the team's older batches, in any worker: they would ask for it again.
        batched = Job.objects.filter(kind__in=BATCHED_KINDS, is_given_up=False)
        is_early = Exists(batched.filter(team=OuterRef("team"), due_at__lt=OuterRef("due_at")))
        due = due.exclude(Q(kind__in=GATHERED_KINDS) & (Q(due_at__gt=now - _GATHER_FOR) | is_early))
        chosen: list[int] = []
        for team_id in Team.objects.filter(Exists(due.filter(team=OuterRef("pk")))).values_list("pk", flat=True):
            oldest = due.filter(team_id=team_id).order_by("due_at", "id").values_list("id", "kind", "sent_until")
            batches: set[str] = set()  # The worker that gets a batch's first job claims the others with it.
            for pk, kind, sent_until in oldest[:_MOST_SENT_PER_TEAM]:
                if kind not in batches and (sent_until is None or sent_until < now):
                    chosen.append(pk)
                if kind in BATCHED_KINDS:
                    batches.add(kind)
        if chosen:
            Job.objects.filter(pk__in=chosen).update(sent_until=now + _RESEND_AFTER)
        return chosen

    def _take_longest_waiting(self, service: Service) -> list[int]:
        now = timezone.now()
        is_under_way = Q(sent_until__gte=now) | Q(leased_until__gte=now)
        under_way = list(Job.objects.filter(is_under_way, pk__in=self._sent[service]).values_list("pk", flat=True))
        unsent = jobs.due().filter(kind__in=kinds_waiting_on(service)).exclude(is_under_way)
        oldest = unsent.order_by("due_at", "id").values_list("pk", flat=True)[: service.at_once - len(under_way)]
        # One at a time, so that two workers never both count the same job as theirs.
        chosen = [pk for pk in oldest if unsent.filter(pk=pk).update(sent_until=now + _RESEND_AFTER)]
        self._sent[service] = under_way + chosen
        return chosen


def forget_sent() -> None:
    """Mark every job as unsent, because messages may have been lost. A second message for a job does no harm."""
    Job.objects.exclude(sent_until=None).update(sent_until=None)
