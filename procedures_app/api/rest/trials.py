"""Canaries and holdouts."""

from typing import Literal

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.errors import Invalid
from procedures_app import visibility
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.library import Number
from procedures_app.core.validation import Strict
from procedures_app.models import Trial
from procedures_app.trials.ending import promote_trial, stop_trial
from procedures_app.trials.results import TrialResult, result_of
from procedures_app.trials.starting import start_canary, start_holdout

JudgedOn = Literal["success", "failed_calls", "calls"]


class TrialRequest(Strict):
    kind: Literal["canary", "holdout"]
    share: float = Field(ge=0, le=1, description="Of runs, in the trial arm.")
    judged_on: JudgedOn = Field(default="success", description="Failed calls and calls need no outcomes.")
    revision: Number | None = Field(default=None, description="For a canary: the one that was reviewed.")
    note: str = ""
    override_reason: str = Field(default="", description="As for publishing.")
    promote_when_better: bool = False


def _answer(trial: Trial, status: int = 200) -> Response:
    return Response(result_of(trial).model_dump(), status)


class TrialView(Endpoint):
    needs = ("curate",)

    @extend_schema("getTrial", responses=TrialResult)
    def get(self, request: Request, id: int) -> Response:
        """The latest trial."""
        return _answer(visibility.latest_trial(self.actor, id))

    @extend_schema("startTrial", request=TrialRequest, responses={201: TrialResult})
    def post(self, request: Request, id: int) -> Response:
        """Give a share of runs the draft as a new version, or no procedure."""
        asked = self.body(TrialRequest)
        if asked.kind == "holdout":
            if asked.promote_when_better:
                raise Invalid.at("promote_when_better", "A holdout has no version to promote.")
            return _answer(start_holdout(self.actor, id, asked.share, asked.judged_on), 201)
        if asked.revision is None:
            raise Invalid.at("revision", "Name the revision that was reviewed.")
        return _answer(start_canary(self.actor, id, **asked.model_dump(exclude={"kind"})), 201)


class PromoteView(Endpoint):
    needs = ("curate",)

    @extend_schema("promoteTrial", request=None, responses=TrialResult)
    def post(self, request: Request, id: int) -> Response:
        """Make the canary canonical."""
        self.body(Strict)
        return _answer(promote_trial(self.actor, id))


class StopView(Endpoint):
    needs = ("curate",)

    @extend_schema("stopTrial", request=None, responses=TrialResult)
    def post(self, request: Request, id: int) -> Response:
        """Every run then gets the canonical version."""
        self.body(Strict)
        return _answer(stop_trial(self.actor, id))
