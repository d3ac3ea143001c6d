"""A curator's routes for a guide's lessons."""

from typing import Any, Literal

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from procedures_app import visibility
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.openapi import PAGING
from procedures_app.core.validation import Strict
from procedures_app.learning.guides.deciding import put_in, reword, take_out
from procedures_app.models import Lesson


class ListedLesson(BaseModel):
    id: int
    kind: Literal["fix", "rule"]
    text: str
    runs: int
    in_guide: bool = Field(description="It is in the guide's draft.")
    reason: str = Field(description="Why it is not in the guide.")
    writer: str = Field(description="Who wrote it. Empty if it only quotes runs.")
    warning: str = Field(description="What a reviewer should know before publishing it.")


class LessonPage(BaseModel):
    results: list[ListedLesson]
    next: str | None


class Reword(Strict):
    text: str


def _listed(lesson: Lesson) -> dict[str, Any]:
    return ListedLesson(**vars(lesson) | {"text": lesson.line}).model_dump()


class LessonsView(Endpoint):
    needs = ("curate",)

    @extend_schema("listLessons", PAGING, responses=LessonPage)
    def get(self, request: Request, id: int) -> Response:
        """A guide's lessons, the strongest first. A role from which runs are withheld gets only published ones."""
        guide = visibility.curated_procedure(self.actor, id)
        return self.page(visibility.curated_lessons(self.actor, guide), _listed, in_their_order=True)


class LessonView(Endpoint):
    needs = ("curate",)

    @extend_schema("rewordLesson", request=Reword, responses=ListedLesson)
    def patch(self, request: Request, id: int, lesson: int) -> Response:
        """Give it your own words, which later runs do not change."""
        chosen = visibility.curated_lesson(self.actor, id, lesson)
        return Response(_listed(reword(self.actor, chosen, self.body(Reword).text)))


class PutInView(Endpoint):
    needs = ("curate",)

    @extend_schema("putLessonIn", request=None, responses=ListedLesson)
    def post(self, request: Request, id: int, lesson: int) -> Response:
        """Put it in the guide's draft, and keep it there."""
        self.body(Strict)
        return Response(_listed(put_in(self.actor, visibility.curated_lesson(self.actor, id, lesson))))


class TakeOutView(Endpoint):
    needs = ("curate",)

    @extend_schema("takeLessonOut", request=None, responses=ListedLesson)
    def post(self, request: Request, id: int, lesson: int) -> Response:
        """Take it out of the guide's draft, and keep it out."""
        self.body(Strict)
        return Response(_listed(take_out(self.actor, visibility.curated_lesson(self.actor, id, lesson))))
