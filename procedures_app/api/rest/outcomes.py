"""The routes for a procedure's statistics, and for applying or dismissing its suggestions."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app.api.entries import Entry
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.library import entry_answer
from procedures_app.outcomes.statistics import Stats, stats_of
from procedures_app.outcomes.suggestions.deciding import apply_suggestion, dismiss_suggestion


class StatsView(Endpoint):
    needs = ("curate",)

    @extend_schema("getStats", responses=Stats)
    def get(self, request: Request, id: int) -> Response:
        """How each version's runs went, and the open suggestions."""
        return Response(stats_of(self.actor, id).model_dump())


class ApplyView(Endpoint):
    needs = ("curate",)

    @extend_schema("applySuggestion", request=None, responses=Entry)
    def post(self, request: Request, id: int, suggestion: int) -> Response:
        """Do what the suggestion's `action` says."""
        return entry_answer(self.actor, apply_suggestion(self.actor, id, suggestion))


class DismissView(Endpoint):
    needs = ("curate",)

    @extend_schema("dismissSuggestion", request=None, responses=Entry)
    def post(self, request: Request, id: int, suggestion: int) -> Response:
        """It is not suggested again."""
        return entry_answer(self.actor, dismiss_suggestion(self.actor, id, suggestion))
