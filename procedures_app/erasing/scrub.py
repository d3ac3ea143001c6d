"""Taking purged text out of stored runs. Their calls, outcomes and counts stay."""

from django.db import transaction

from procedures_app import jobs
from procedures_app.core.documents.scrubbing import Scrubber
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.library.change import lock_team
from procedures_app.library.learned_requests import forget_requests_of
from procedures_app.models import RunContent, RunLessons, TraceSpan
from procedures_app.runs.purged_text import scrubbed
from procedures_app.runs.search.indexing import index_again

_BATCH_SIZE = 50


def scrub_runs(team_id: int, name: str, *, everywhere: Scrubber, where_loaded: Scrubber) -> int:
    """Scrub the team's stored runs, and return how many changed.

    `where_loaded` applies to the runs that loaded the procedure `name`, and `everywhere` to the rest.

    Each run gets its own short transaction, because a team may have many.
    """
    contents, last, changed = RunContent.objects.filter(run__team_id=team_id).order_by("pk"), 0, 0
    while rows := list(contents.filter(pk__gt=last).values_list("pk", "text", "request", "run__invoked")[:_BATCH_SIZE]):
        for last, text, request, invoked in rows:
            scrubber = where_loaded if name in invoked else everywhere
            if scrubber.finds(text):
                cleaned = scrubbed(Transcript.model_validate_json(text), scrubber).model_dump_json(
                    exclude_defaults=True
                )
                with transaction.atomic():
                    lock_team(team_id)
                    changed += contents.filter(pk=last).update(text=cleaned, request=scrubber.text(request))
                    index_again(team_id, last)
                    RunLessons.objects.filter(pk=last).update(signs={}, version=0)  # They quote the run.
                    forget_requests_of(team_id, [last])  # A placeholder may have left only a part of the secret.
                    jobs.enqueue(team_id, "forget", last)
    spans = TraceSpan.objects.filter(trace__team_id=team_id)
    spans.filter(
        pk__in=[pk for pk, text in spans.values_list("pk", "text").iterator() if everywhere.finds(text)]
    ).delete()
    return changed
