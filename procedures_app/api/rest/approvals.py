"""The routes for requesting approval of a draft, and for approving, declining or commenting on the request."""

from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.library import Number
from procedures_app.api.rest.openapi import PAGING
from procedures_app.api.rest.trials import JudgedOn
from procedures_app.approvals.asking import ask_for_approval, comment_on_approval
from procedures_app.approvals.deciding import approve, decline
from procedures_app.core.validation import Strict
from procedures_app.models import Approval


class AskForApproval(Strict):
    revision: Number
    note: str = Field(default="", description="For the version.")
    canary_share: float | None = Field(default=None, ge=0, le=1, description="To ask for a canary, not a publish.")
    promote_when_better: bool = False
    judged_on: JudgedOn = Field(default="success", description="For a canary.")


class NewComment(Strict):
    comment: str


class Decline(Strict):
    revision: Number = Field(description="The one that was read.")
    comment: str = ""


class Approve(Decline):
    canary_share: float | None = Field(default=None, description="As it was asked for.")
    override_reason: str = Field(default="", description="As for publishing.")


class Comment(BaseModel):
    author: str
    text: str
    at: datetime


class ApprovalRequest(BaseModel):
    id: int = Field(description="The procedure's id in the library.")
    name: str
    agent: str | None
    project: str | None
    pinned: bool
    revision: int
    state: str = Field(examples=Approval.State.values)
    note: str
    canary_share: float | None
    promote_when_better: bool
    judged_on: str
    asked_by: str
    asked_at: datetime
    decided_by: str
    decided_at: datetime | None
    comments: list[Comment]


class ApprovalPage(BaseModel):
    results: list[ApprovalRequest]
    next: str | None


def _shown(actor: Actor, approval: Approval) -> dict[str, Any]:
    procedure = visibility.readable(actor, approval.procedure)
    about = {"id": procedure.pk, "name": procedure.name, "pinned": procedure.pinned}
    about["agent"] = procedure.agent.name if procedure.agent else None
    about["project"] = procedure.project.name if procedure.project else None
    comments = [vars(comment) for comment in approval.comments.all()]
    return ApprovalRequest(**vars(approval) | about, comments=comments).model_dump()


class ApprovalsView(Endpoint):
    needs = ("curate",)

    @extend_schema("listApprovals", PAGING, responses=ApprovalPage)
    def get(self, request: Request) -> Response:
        """The requests that wait, oldest first."""
        waiting = visibility.waiting_approvals(self.actor).prefetch_related("comments")
        return self.page(waiting, lambda approval: _shown(self.actor, approval))


class ApprovalView(Endpoint):
    needs = ("curate",)

    @extend_schema("getApproval", responses=ApprovalRequest)
    def get(self, request: Request, id: int) -> Response:
        """The latest request."""
        return Response(_shown(self.actor, visibility.latest_approval(self.actor, id)))

    @extend_schema("askForApproval", request=AskForApproval, responses={201: ApprovalRequest})
    def post(self, request: Request, id: int) -> Response:
        """Ask a publisher to let this revision go live."""
        return Response(
            _shown(self.actor, ask_for_approval(self.actor, id, **self.body(AskForApproval).model_dump())), 201
        )


class ApproveView(Endpoint):
    needs = ("curate",)

    @extend_schema("approve", request=Approve, responses=ApprovalRequest)
    def post(self, request: Request, id: int) -> Response:
        """Publish the revision, or start its canary, as was asked."""
        return Response(_shown(self.actor, approve(self.actor, id, **self.body(Approve).model_dump())))


class DeclineView(Endpoint):
    needs = ("curate",)

    @extend_schema("decline", request=Decline, responses=ApprovalRequest)
    def post(self, request: Request, id: int) -> Response:
        """Decline the request, or withdraw your own."""
        return Response(_shown(self.actor, decline(self.actor, id, **self.body(Decline).model_dump())))


class CommentsView(Endpoint):
    needs = ("curate",)

    @extend_schema("commentOnApproval", request=NewComment, responses={201: ApprovalRequest})
    def post(self, request: Request, id: int) -> Response:
        """Comment on the latest request."""
        return Response(_shown(self.actor, comment_on_approval(self.actor, id, self.body(NewComment).comment)), 201)
