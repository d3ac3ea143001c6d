"""A curator's routes for rehearsing a draft."""

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.errors import NotFound
from procedures_app import visibility
from procedures_app.api.rest.briefs import Answer, Question
from procedures_app.api.rest.content import RecordedJsonParser
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.core.rehearsal.judging import Verdict
from procedures_app.core.rehearsal.moments import MOST_MOMENTS, USUAL_MOMENTS
from procedures_app.core.validation import Strict, made_storable, parse
from procedures_app.outcomes.rehearsal.exchange import start_rehearsal, take_call
from procedures_app.outcomes.rehearsal.results import RehearsalResult, latest_rehearsal


class NewRehearsal(Strict):
    writer: str = Field(default="a model", min_length=1, max_length=200, description="What the pages call the model.")
    moments: int = Field(default=USUAL_MOMENTS, ge=1, le=MOST_MOMENTS, description="At most so many before a failure.")


class RehearsalQuestions(BaseModel):
    questions: list[Question]


class CallJudged(BaseModel):
    verdict: Verdict


class RehearsalView(Endpoint):
    needs = ("curate",)

    @extend_schema("getRehearsal", responses=RehearsalResult)
    def get(self, request: Request, id: int) -> Response:
        """The latest finished rehearsal."""
        procedure = visibility.curated_procedure(self.actor, id)
        if (result := latest_rehearsal(self.actor, procedure)) is None:
            raise NotFound(f"{procedure.name} has not been rehearsed.")
        return Response(result.model_dump(mode="json"))

    @extend_schema("startRehearsal", request=NewRehearsal, responses=RehearsalQuestions)
    def post(self, request: Request, id: int) -> Response:
        """Start a rehearsal of the draft, or go on with this writer's. It is finished once all are answered."""
        new = self.body(NewRehearsal)
        return Response(
            {"questions": [each._asdict() for each in start_rehearsal(self.actor, id, new.writer, new.moments)]}
        )


class RehearsalAnswersView(Endpoint):
    needs = ("curate",)
    parser_classes = [RecordedJsonParser]

    @extend_schema("answerRehearsal", request=Answer, responses=CallJudged)
    def post(self, request: Request, id: int) -> Response:
        """Take a model's reply to one of the questions."""
        sent = parse(Answer, made_storable(request.data))
        return Response({"verdict": take_call(self.actor, id, sent.step, sent.text)})
