"""Which recorded uses belong to a run."""

import json
import re
from datetime import timedelta

from django.db.models import Q, QuerySet

from procedures_app.core import rendering
from procedures_app.core.mining.steps import loaded_name
from procedures_app.models import ProcedureVersion, Run, Use
from procedures_app.serving.uses import LATE_USE

_LONGEST_RUN = timedelta(days=7)


def join_uses(run: Run) -> list[ProcedureVersion]:
    """The versions that it loaded: for each procedure, the last. The caller holds the team's lock."""
    free = Use.objects.filter(team_id=run.team_id, joined=None)
    own = Q(person=run.person, agent=run.agent_id)
    free.filter(own | Q(by_curator=True), run_id=run.run_id).update(joined=run)
    if run.invoked:
        missing = set(run.invoked) - set(run.uses.values_list("version__procedure__name", flat=True))
        around = free.filter(own, run_id="", at__range=(run.received_at - _LONGEST_RUN, run.received_at + LATE_USE))
        found = [use for name in missing if (use := _likeliest(run, name, around))]
        Use.objects.filter(pk__in=[use.pk for use in found]).update(joined=run)
        Run.objects.filter(pk=run.pk, fingerprint=run.fingerprint).update(awaits_use=len(found) < len(missing))
    uses = run.uses.select_related("version").order_by("at", "pk")
    return list({use.version.procedure_id: use.version for use in uses}.values())


def _likeliest(run: Run, name: str, around: QuerySet[Use]) -> Use | None:
    uses = around.filter(version__procedure__name=name)
    version_ids = set(uses.values_list("version", flat=True).distinct())
    if len(version_ids) > 1 and (shown := _shown_in(run, name, version_ids)):
        uses = uses.filter(version__in=shown)
    return uses.filter(at__lte=run.received_at).order_by("-at").first() or uses.order_by("at").first()


def _shown_in(run: Run, name: str, version_ids: set[int]) -> list[int]:
    """Those that the tool's result gives away, by their number or their text."""
    transcript = run.transcript()
    results = [call.result for call in (transcript.tool_calls if transcript else []) if loaded_name(call) == name]
    text = "".join(each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in results[-1:])
    number = re.search(r'"version": ?(\d+)', text)
    return [
        version.pk
        for version in ProcedureVersion.objects.filter(pk__in=version_ids)
        if (str(version.number) == number[1] if number else _is_quoted(version, text))
    ]


def _is_quoted(version: ProcedureVersion, text: str) -> bool:
    document = version.document
    return document is not None and rendering.body(document).strip() in text
