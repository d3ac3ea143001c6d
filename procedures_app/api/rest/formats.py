"""The transcript formats, and sorting a file's values into runs for a client that knows none of them."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, Strict
from rest_framework.request import Request
from rest_framework.response import Response

from orgchart.errors import Conflict, Invalid, TooLarge
from procedures_app.api.rest.content import RecordedJsonParser
from procedures_app.api.rest.endpoint import Endpoint
from procedures_app.api.rest.runs import Reported
from procedures_app.core import limits, validation
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.splitting import Found, described_formats, joined, may_be_a_session, sorted_values
from procedures_app.runs.intake import report_run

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
    report_with: dict[str, Any] | None = Field(
        default=None,
        description="If the whole file is one session, report it at once, with these keys of `POST /runs`.",
    )


class ReportedSession(Reported):
    is_new: bool


class FoundInFile(BaseModel):
    place: str
    data: Any = Field(description="A run for `POST /runs`, or a record if `part_of` is given. Null with a problem.")
    problem: str | None
    is_about_the_file: bool = Field(description="The problem is that the file has no run.")
    format: str
    parent: str | None = Field(description="For a subagent's log: the id of its session.")
    part_of: str | None = Field(description="Only in a batch: the id of its trace, or empty for the file's one log.")
    reported: ReportedSession | None = Field(default=None, description="In place of `data`, if it was reported.")


class AllFoundInFile(BaseModel):
    results: list[FoundInFile]


class FormatsView(Endpoint):
    needs = ("report",)

    @extend_schema("listFormats", responses=TranscriptFormats)
    def get(self, request: Request) -> Response:
        """The transcript formats that this server reads."""
        return Response({"results": described_formats()})


class RunsInFileView(Endpoint):
    needs = ("report",)
    parser_classes = [RecordedJsonParser]

    @extend_schema("findRunsInFile", request=FileValues, responses=AllFoundInFile)
    def post(self, request: Request) -> Response:
        """Sort the JSON values of one file into runs. Nothing is stored, except a session with `report_with`."""
        given = validation.parse(FileValues, request.data)
        values = _within_limit(sorted_values((validation.made_storable(at), each) for at, each in given.values))
        found = list(joined(values, validation.made_storable(given.file)) if given.is_whole else values)
        # A request stores at most one run, which is no larger than its body. So the limits of `POST /runs` hold.
        if given.is_whole and given.report_with is not None and len(found) == 1 and may_be_a_session(found[0]):
            return Response({"results": [self._reported(found[0], given.report_with)]})
        return Response({"results": [each._asdict() for each in found]})

    def _reported(self, found: Found, keys: dict[str, Any]) -> dict[str, Any]:
        try:
            report = read_report(found.data | keys)
            if report.rewound is None:  # It is no session, and the client may know more of it, such as its outcome.
                return found._asdict()
            run, is_new = report_run(self.actor, report)
        except (Invalid, TooLarge, Conflict) as refusal:
            return Found(found.place, problem=refusal.message)._asdict()
        status = {"id": run.run_id, "status": run.status, "reason": run.reason, "unread": report.transcript.unread}
        return found._replace(data=None)._asdict() | {"reported": status | {"is_new": is_new}}


def _within_limit(all_found: Iterable[Found]) -> Iterator[Found]:
    """Each item of a list gets its own place, and each span a copy of its resource, so the answer can be larger."""
    size = 0
    for found in all_found:
        if (size := size + len(json.dumps(found, ensure_ascii=False))) > _MOST_BYTES_FOUND:
            raise TooLarge(f"These values unpack to over the limit of {_MOST_BYTES_FOUND // 2**20} MB.")
        yield found
