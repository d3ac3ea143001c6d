"""Dropdowns and list filters. Django's own list every team's rows, so these are built from the actor."""

from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.contrib.admin import SimpleListFilter
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from orgchart.actor import Actor
from orgchart.admin.current_team import actor_of
from orgchart.agents import SHARED
from orgchart.models import Agent

# A value in the address, its words, and the rows that it keeps.
Options = Mapping[str, tuple[str, Q]]


def list_filter(words: str, parameter: str, options: Options | Callable[[Actor], Options]) -> type[SimpleListFilter]:
    """An option whose value is empty applies until another is chosen."""

    class Filter(SimpleListFilter):
        title = words
        parameter_name = parameter

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            self.options = options(actor_of(request)) if callable(options) else options
            return [(value, label) for value, (label, _) in self.options.items() if value]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if option := self.options.get(self.value() or ""):
                return queryset.filter(option[1])
            return queryset.none() if self.value() else queryset

    return Filter


def agent_filter(without_one: str) -> type[SimpleListFilter]:
    def options(actor: Actor) -> Options:
        agents = Agent.objects.filter(team_id=actor.team_id)
        return {SHARED: (without_one, Q(agent=None))} | {each.name: (each.name, Q(agent=each)) for each in agents}

    return list_filter("agent", "agent", options)


def agent_field(actor: Actor, without_one: str, **options: Any) -> forms.ChoiceField:
    agents = Agent.objects.filter(team_id=actor.team_id)
    choices = [(each.name, each.name if each.is_active else f"{each.name} (deactivated)") for each in agents]
    return forms.ChoiceField(choices=[("", without_one), *choices], required=False, **options)
