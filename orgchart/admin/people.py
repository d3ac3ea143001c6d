"""The org chart, as a list and as a tree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from orgchart.actor import Actor
from orgchart.admin.base import TeamAdmin
from orgchart.admin.choices import list_filter
from orgchart.admin.pages import show, url_of
from orgchart.admin.site import site
from orgchart.models import OrgChartRow
from orgchart.roles import ROLES


def _top_down(people: Sequence[OrgChartRow]) -> Iterator[tuple[OrgChartRow, int, int]]:
    """Each person once, with their depth and how many report to them. Managers in a loop are still listed."""
    reports = defaultdict(list)
    for person in people:
        reports[person.manager_id].append(person)
    seen = set()
    waiting = [(person, 0) for person in reversed([*reports[None], *people])]
    while waiting:
        person, depth = waiting.pop()
        if person.pk not in seen:
            seen.add(person.pk)
            yield person, depth, len(reports[person.pk])
            waiting += [(report, depth + 1) for report in reversed(reports[person.pk])]


def tree(request: HttpRequest, actor: Actor) -> HttpResponse:
    people = list(OrgChartRow.objects.filter(team_id=actor.team_id).order_by("name", "email"))
    crumbs = [("Org chart", url_of(OrgChartRow))]
    return show(request, "people/tree", "Tree", rows=list(_top_down(people)), crumbs=crumbs)


@admin.register(OrgChartRow, site=site)
class PersonAdmin(TeamAdmin):
    title = "Org chart"
    intro = "The people whom agents work for. A person's job role decides which procedures their agents get."
    empty = "Nobody is in the org chart. Agents still get the procedures that are for everyone in the team."
    list_pages = {"tree": tree}
    buttons = {"tree": "Show as a tree"}
    list_display = ["name", "email", "role", "manager"]
    list_filter = [list_filter("job role", "role", {role: (role, Q(role=role)) for role in ROLES})]
    list_select_related = ["manager"]
    search_fields = ["name", "email"]
