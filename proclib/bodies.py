"""Request bodies, before Django sees them: it reads a chunked one as empty, and sets no limit on uploaded files."""

import gc
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.utils.http import parse_header_parameters

from orgchart.errors import Invalid, Overloaded, Refusal, TooLarge, Unavailable
from procedures_app.api.otlp.view import OTLP_PATHS, otlp_refusal
from procedures_app.core.limits import REQUEST_BYTES
from procedures_app.core.request_memory import memory_for_a_request, reserve_memory
from proclib.cut_off_bodies import check_is_whole
from proclib.failures import page_or_json

_PIECE = 2**20
_WORTH_COLLECTING = 2**22
_MOST_DISCARDED = 4 * REQUEST_BYTES
_pieces_on_disk = threading.Semaphore(512)


def with_bounded_bodies(application: WSGIApplication) -> WSGIApplication:
    """Read the whole body into memory first, or refuse the request."""

    def bounded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        stream, is_chunked = environ["wsgi.input"], environ.pop("HTTP_TRANSFER_ENCODING", None)
        if not is_chunked and not body_size(environ):
            return application(environ, start_response)
        with memory_for_a_request():
            try:
                body = _read(environ, None if is_chunked else body_size(environ))
            except Refusal as refusal:
                answer = refuse(refusal, environ, start_response)
                return answer if isinstance(refusal, Invalid) else _then_discard_the_rest(answer, stream)
            environ.update({"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))})
            return application(environ, start_response)

    return bounded


def _read(environ: WSGIEnvironment, declared: int | None) -> bytes:
    """A large body waits in a temporary file until all of it is here, so a slow one keeps no memory from others."""
    _check_size(declared or 0)
    if declared and declared <= _PIECE:
        small: bytes = environ["wsgi.input"].read(declared)
        _admit(len(small), declared)
        return small
    with SpooledTemporaryFile(_PIECE) as body, ExitStack() as room:
        for piece in _pieces(environ["wsgi.input"], declared or REQUEST_BYTES + 1):
            _check_size(body.tell() + len(piece))
            if body.tell() >= _PIECE:
                _take_room_on_disk(room)
            try:
                body.write(piece)
            except OSError as error:
                raise Unavailable(f"The request could not be kept while it arrived: {error.strerror}.") from None
        size = body.tell()
        if declared is None:
            check_is_whole(environ, body, size)
        _admit(size, declared or size)
        body.seek(0)
        return body.read()


def _admit(size: int, declared: int) -> None:
    if size < declared:  # Half of a CSV is a valid CSV.
        raise Invalid(f"The request ended after {size:,} of its {declared:,} bytes. Nothing was done.")
    reserve_memory(size)


def _check_size(size: int) -> None:
    if size > REQUEST_BYTES:
        raise TooLarge(f"The request is over the limit of {REQUEST_BYTES // 2**20} MB.")


def _take_room_on_disk(room: ExitStack) -> None:
    if not _pieces_on_disk.acquire(blocking=False):
        raise Overloaded("The server is busy with other large requests. Retry shortly.")
    room.callback(_pieces_on_disk.release)


def with_large_bodies_freed(application: WSGIApplication) -> WSGIApplication:
    """A request and its refusal are in reference cycles.

    Python collects by the count of objects, not by their size, so a few dozen large requests would fill the memory.
    """

    def freeing(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not (size := body_size(environ)):
            return application(environ, start_response)
        statuses = []

        def noting(status: str, *rest: Any) -> Any:
            statuses.append(int(status[:3]))
            return start_response(status, *rest)

        answer = application(environ, noting)
        if size > _WORTH_COLLECTING or TooLarge.status in statuses:  # A small body may have unpacked to a large one.
            gc.collect()
        return answer

    return freeing


def body_size(environ: WSGIEnvironment) -> int:
    declared = environ.get("CONTENT_LENGTH") or ""
    return int(declared) if declared.isdecimal() else 0


def refuse(refusal: Refusal, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    content_type, _ = parse_header_parameters(environ.get("CONTENT_TYPE", ""))
    is_otlp = environ.get("PATH_INFO") in OTLP_PATHS
    response = otlp_refusal(content_type, refusal) if is_otlp else page_or_json(refusal, environ)
    headers = [*response.items(), ("Content-Length", str(len(response.content)))]
    start_response(f"{response.status_code} {response.reason_phrase}", headers)
    return [response.content]


def _then_discard_the_rest(answer: Iterable[bytes], stream: InputStream) -> Iterator[bytes]:
    """Many clients read nothing until they have sent everything, and would see a broken connection, not a refusal."""
    yield from answer
    for _ in _pieces(stream, _MOST_DISCARDED):
        pass


def _pieces(stream: InputStream, most: int) -> Iterator[bytes]:
    size = 0
    while size < most and (piece := stream.read(min(_PIECE, most - size))):
        size += len(piece)
        yield piece
