"""Recording uses, in batches, so that an invoke never waits for the write lock."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from orgchart.actor import Actor
from orgchart.batches import Batch
from procedures_app.catalogue import Listing
from procedures_app.core.run_ids import check_run_id
from procedures_app.models import Usage, Use


class _Seen(NamedTuple):
    actor: Actor
    listing: Listing
    run_id: str
    at: datetime


def record(actor: Actor, listing: Listing, run_id: str | None) -> None:
    if run_id is not None:
        check_run_id(run_id, "run_id")
    _batch.add(_Seen(actor, listing, run_id or "", timezone.now()))


@transaction.atomic
def _write(seen: list[_Seen]) -> None:
    Use.objects.bulk_create(
        Use(
            team_id=actor.team_id,
            version_id=listing.version_id,
            run_id=run_id,
            person=actor.person or "",
            agent_id=actor.agent_id,
            at=at,
        )
        for actor, listing, run_id, at in seen
    )
    counts = Counter(each.listing.procedure_id for each in seen)
    Usage.objects.bulk_create([Usage(procedure_id=pk) for pk in sorted(counts)], ignore_conflicts=True)
    for count in set(counts.values()):
        used = Usage.objects.filter(pk__in=[pk for pk in counts if counts[pk] == count])
        used.update(uses=F("uses") + count, last_used_at=seen[-1].at)


_batch = Batch(_write)
