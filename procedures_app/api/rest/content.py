"""How REST reads a body and writes an answer."""

from collections.abc import Iterable
from typing import IO, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils.http import parse_header_parameters
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser, JSONParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request

from procedures_app.core.validation import load_json, read_json


class StorableJsonParser(JSONParser):
    """Refuses JSON that is past a limit, or that a database cannot store."""

    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        return load_json(stream.read())


class RecordedJsonParser(JSONParser):
    """For what a program recorded or a model wrote, which must not be refused whole for one NUL character."""

    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        return read_json(stream.read())


class JsonRenderer(JSONRenderer):
    encoder_class = DjangoJSONEncoder  # Gives times to the millisecond.
    strict = False  # `POST /formats/runs` gives back a file's values, and they may include NaN.


class JsonByDefault(BaseContentNegotiation):
    """A body of any type that the view has no parser for is read as JSON, since `curl -d` calls it a form."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        json, *others = parsers
        return next((each for each in others if each.media_type == media_type_of(request)), json)

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        (json,) = renderers
        return json, json.media_type


def media_type_of(request: Request) -> str:
    return parse_header_parameters(request.content_type)[0]
