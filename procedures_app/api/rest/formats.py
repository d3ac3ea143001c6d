"""The transcript formats, and sorting a file's values into runs for a client that knows none of them."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, Strict
from rest_framework.request import Request

from orgchart.errors import TooLarge
from procedures_app.api.rest.endpoint import Endpoint, answer
from procedures_app.core import limits, validation
from procedures_app.core.transcripts.splitting import Found, described_formats, joined, sorted_values

_MOST_BYTES_FOUND = 2 * limits.REQUEST_BYTES
_Place = Annotated[str, Field(max_length=5_000)]


class TranscriptFormat(BaseModel):
    name: str
    give: str
    notes: str
    keys: list[str] = Field(description="Each is the keys, as `key` or `key=value`, of a record that has work in it.")
    files: list[str] = Field(description="Patterns for the names of its files, other than those of JSON.")
    folders: list[str] = Field(description="The names of folders in which each numbered file is one record.")


class TranscriptFormats(BaseModel):
    results: list[TranscriptFormat]


class FileValues(validation.Strict):
    file: str = Field(default="", description="The last two parts of its path, where a session's id may be.")
    values: validation.Many[Annotated[tuple[_Place, Any], Strict(False)]] = Field(description="Each after its place.")
    is_whole: bool = Field(default=True, description="False for one batch of a large file.")


class FoundInFile(BaseModel):
    place: str
    data: Any = Field(description="A run for `POST /runs`, or a record if `part_of` is given. Null with a problem.")
    problem: str | None
    is_about_the_file: bool = Field(description="The problem is that the file has no run.")
    format: str
    parent: str | None = Field(description="For a subagent's log: the id of its session.")
    part_of: str | None = Field(description="Only in a batch: the id of its trace, or empty for the file's one log.")


class AllFoundInFile(BaseModel):
    results: list[FoundInFile]


class FormatsView(Endpoint):
    needs = ("report",)

    @extend_schema("listFormats", responses=TranscriptFormats)
    def get(self, request: Request) -> HttpResponse:
        """The transcript formats that this server reads."""
        return answer({"results": described_formats()})


class RunsInFileView(Endpoint):
    needs = ("report",)

    @extend_schema("findRunsInFile", request=FileValues, responses=AllFoundInFile)
    def post(self, request: Request) -> HttpResponse:
        """Sort the JSON values of one file into runs. Nothing is stored."""
        # Not `self.json()`, which would refuse the whole file for one NUL character.
        given = validation.parse(FileValues, validation.read_json(request._request.body or b"{}"))
        found = _within_limit(sorted_values((validation.made_storable(at), each) for at, each in given.values))
        found = joined(found, validation.made_storable(given.file)) if given.is_whole else found
        return answer({"results": [each._asdict() for each in found]})


def _within_limit(all_found: Iterable[Found]) -> Iterator[Found]:
    """Each item of a list gets its own place, and each span a copy of its resource, so the answer can be larger."""
    size = 0
    for found in all_found:
        if (size := size + len(json.dumps(found, ensure_ascii=False))) > _MOST_BYTES_FOUND:
            raise TooLarge(f"These values unpack to over the limit of {_MOST_BYTES_FOUND // 2**20} MB.")
        yield found
