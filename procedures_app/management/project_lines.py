"""What `learn` says of each project: its runs, and where to read its guide."""

from collections import Counter
from collections.abc import Iterator

from django.conf import settings
from django.db.models import QuerySet

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.models import Procedure, Run

_DEFAULT_ADDRESS = "http://127.0.0.1:8000"  # That of `proclib serve`.


def project_lines(actor: Actor, stored: QuerySet[Run], runs: set[int]) -> Iterator[str]:
    rows: list[tuple[int | None, int | None]]
    rows = [row[1:] for row in stored.values_list("pk", "project", "copy_of") if row[0] in runs]
    counts, copies = Counter(project for project, _ in rows), Counter(project for project, copy in rows if copy)
    guides = (
        visibility.curated_procedures(actor).filter(kind=Procedure.Kind.GUIDE).exclude(state__in=Procedure.PUT_AWAY)
    )
    for project in visibility.curated_projects(actor).prefetch_related("names"):
        if project.pk in counts:
            others = sorted(each.name for each in project.names.all() if each.name != project.name)
            also = f" (also {', '.join(others)})" if others else ""
            yield f"Project {project.name}{also}: {_runs(counts[project.pk], copies[project.pk])}"
            yield from _guide_lines(guides.filter(project=project)) or ["  No guide yet: its runs show no lesson."]
    if None in counts and (lines := _guide_lines(guides.filter(project=None, agent=actor.agent_id))):
        yield from [f"No project: {_runs(counts[None], copies[None])}", *lines]
    if len(counts.keys() - {None}) > 1:
        yield "If two of these projects are one repository, merge them on the admin's Projects page."
    if guides.exists():
        yield "To read a guide, start `proclib serve` and open its address."


def _runs(count: int, copies: int) -> str:
    return f"{count:,} run{'s' * (count != 1)}" + (f", {copies:,} forked or copied" if copies else "")


def _guide_lines(guides: QuerySet[Procedure]) -> list[str]:
    address = settings.PROCLIB_PUBLIC_URL or _DEFAULT_ADDRESS
    pages = f"{address}/admin/procedures_app/procedure"  # Asking Django for the URL would load the whole admin.
    return [f"  Guide {guide.name} ({guide.state}): {pages}/{guide.pk}/" for guide in guides]
