"""The requests that matching has learned for a procedure."""

from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.openapi import PAGING
from procedures_app.learning.requests.curating import (
    confirm_learned_requests,
    learned_requests,
    remove_learned_requests,
)


class ListedLearnedRequest(BaseModel):
    id: int
    request: str | None = Field(description="With placeholders. Null if runs' contents are withheld from your role.")
    run: str
    person: str | None
    agent: str | None = Field(description="It counts only for this agent, or with null for all.")
    scope: str = Field(description="It counts only for callers who see this scope.")
    token: str | None = Field(description="The key of the token that reported its run, if that is known.")
    confirmed: bool = Field(description="It counts in full for every token, and not only for its own.")
    learned_at: datetime


class LearnedRequestPage(BaseModel):
    results: list[ListedLearnedRequest]
    next: str | None


def _listed(row: Any) -> dict[str, Any]:
    of_the_run = {"run": row.run.run_id, "person": row.run.person or None, "agent": row.agent and row.agent.name}
    of_the_token = {"token": row.token or None, "confirmed": row.is_confirmed}
    return ListedLearnedRequest(**vars(row) | of_the_token, **of_the_run).model_dump()


class LearnedRequestsView(Endpoint):
    needs = ("curate",)

    @extend_schema("listLearnedRequests", PAGING, responses=LearnedRequestPage)
    def get(self, request: Request, id: int) -> Response:
        """The requests of runs that followed it and succeeded, which matching counts as examples. Newest first."""
        return self.page(learned_requests(self.actor, id), _listed, newest_first=True)


class LearnedRequestView(Endpoint):
    needs = ("curate",)

    @extend_schema("removeLearnedRequest", responses={204: None})
    def delete(self, request: Request, id: int, learned: int) -> Response:
        """It is not learned again, from its run or from another with the same words."""
        remove_learned_requests(self.actor, id, [learned])
        return Response(status=204)


class ConfirmView(Endpoint):
    needs = ("curate",)

    @extend_schema("confirmLearnedRequest", request=None, responses={204: None})
    def post(self, request: Request, id: int, learned: int) -> Response:
        """It then counts in full for every token."""
        confirm_learned_requests(self.actor, id, [learned])
        return Response(status=204)
