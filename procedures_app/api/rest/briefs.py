"""Briefs for writers, and their proposals."""

from typing import Any, Literal

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app.api.entries import Entry
from procedures_app.api.rest.content import RecordedJsonParser
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.library import entry_answer
from procedures_app.api.rest.openapi import number
from procedures_app.api.rest.query import number_in
from procedures_app.core.validation import Strict, made_storable, parse
from procedures_app.core.writer_briefs.parts import Proposed
from procedures_app.learning.writing import exchange
from procedures_app.learning.writing.briefs import MOST_LISTED, brief_for, listed_briefs
from procedures_app.learning.writing.proposals import go_back_to_outline, propose


class PendingBrief(BaseModel):
    id: int = Field(description="The procedure's id in the library.")
    name: str
    kind: Literal["workflow", "guide"]
    project: str | None
    revision: int
    runs: int = Field(description="How many successful runs it has.")
    tokens: int = Field(description="About how many its brief has.")


class PendingBriefs(BaseModel):
    results: list[PendingBrief]
    count: int = Field(description="How many wait in all. Others move up as these are written.")


class BriefCall(BaseModel):
    call: int
    tool: str
    arguments: Any
    result: Any
    error: str | None


class BriefRun(BaseModel):
    id: str
    success: bool
    request: str
    request_turn: int | None = Field(default=None, description="The request's number, for citing it.")
    tool_calls: list[BriefCall]
    conversation: list[dict[str, Any]] = Field(description="What was said: `turn`, `role`, `text`, `before_call`.")


class Brief(BaseModel):
    id: int
    revision: int
    kind: Literal["workflow", "guide"]
    instructions: str
    is_outline: bool = Field(description="No writer or person has changed the draft.")
    draft: dict[str, Any]
    declined: list[str] = Field(description="What people have declined, which is not to be proposed again.")
    others: list[dict[str, str]] = Field(description="The `name` and `trigger` of the nearest other procedures.")
    lessons: list[dict[str, Any]] = Field(default=[], description="For a guide: each one's `text`, `runs`, `evidence`.")
    project_file: str = Field(default="", description="For a guide: the instructions that its agents already read.")
    step_counts: dict[str, Any] = Field(default={}, description="For a workflow: of `runs`, how many took its `steps`.")
    runs: list[BriefRun]


class Taken(BaseModel):
    status: Literal["applied", "suggested", "declined"]


class Question(BaseModel):
    step: str = Field(description="Send it back with the answer.")
    prompt: str = Field(description="For a call with no history and no tools.")


class Answer(Strict):
    step: str = Field(max_length=100)
    text: str = Field(description="The model's reply, as it came.")


class AnswerTaken(BaseModel):
    status: Literal["applied", "suggested", "declined", "refused"] = Field(description="Final once `next` is null.")
    message: str
    next: Question | None


class GoBack(Strict):
    revision: int


class BriefsView(Endpoint):
    needs = ("propose",)

    @extend_schema("listBriefs", [number("limit", f"At most {MOST_LISTED}.")], responses=PendingBriefs)
    def get(self, request: Request) -> Response:
        """The procedures that are worth writing up, guides first and then the best supported."""
        return Response(listed_briefs(self.actor, number_in(request, "limit", most=MOST_LISTED) or MOST_LISTED))


class BriefView(Endpoint):
    needs = ("propose",)

    @extend_schema("getBrief", responses=Brief)
    def get(self, request: Request, id: int) -> Response:
        """The draft, instructions, and a few runs with placeholders for personal data."""
        return Response(brief_for(self.actor, id))


class ProposalsView(Endpoint):
    needs = ("propose",)

    @extend_schema("propose", request=Proposed, responses={201: Taken})
    def post(self, request: Request, id: int) -> Response:
        """Each claim is checked against the calls that it cites. One that fails is a 400 that names its path."""
        return Response({"status": propose(self.actor, id, self.body(Proposed))}, 201)


class QuestionView(Endpoint):
    needs = ("propose",)

    @extend_schema("getQuestion", responses=Question)
    def get(self, request: Request, id: int) -> Response:
        """The first prompt for a model that is to write this procedure up."""
        return Response(_asked(exchange.first_question(self.actor, id)))


class AnswersView(Endpoint):
    needs = ("propose",)
    parser_classes = [RecordedJsonParser]

    @extend_schema("answerQuestion", request=Answer, responses=AnswerTaken)
    def post(self, request: Request, id: int) -> Response:
        """Take a model's reply. A refusal gives one more try as `next`, and a proposal gives its second reading."""
        sent = parse(Answer, made_storable(request.data))
        status, message, following = exchange.take_answer(self.actor, id, sent.step, sent.text)
        return Response({"status": status, "message": message, "next": following and _asked(following)})


def _asked(question: exchange.Question) -> dict[str, str]:
    return {"step": question.step, "prompt": question.prompt}


class OutlineView(Endpoint):
    needs = ("curate",)

    @extend_schema("goBackToMinedText", request=GoBack, responses=Entry)
    def post(self, request: Request, id: int) -> Response:
        """Drop a writer's text from a draft that no person has edited, which leaves its outline."""
        return entry_answer(self.actor, go_back_to_outline(self.actor, id, self.body(GoBack).revision))
