"""Request bodies, before Django sees them: it reads a chunked one as empty, and sets no limit on uploaded files."""

import json
from collections.abc import Iterable, Iterator
from io import BytesIO
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from orgchart.errors import TooLarge
from procedures_app.core.limits import REQUEST_BYTES

_PIECE = 2**20
_MOST_DISCARDED = 4 * REQUEST_BYTES
_REFUSAL = json.dumps(TooLarge(f"The request is over the limit of {REQUEST_BYTES // 2**20} MB.").as_json()).encode()


def with_bounded_bodies(application: WSGIApplication) -> WSGIApplication:
    def bounded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        stream, declared = environ["wsgi.input"], environ.get("CONTENT_LENGTH") or ""
        size = int(declared) if declared.isdecimal() else 0
        if "HTTP_TRANSFER_ENCODING" in environ:
            body = BytesIO()
            size = sum(map(body.write, _pieces(stream, REQUEST_BYTES)))
            body.seek(0)
            environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(size)})
        if size <= REQUEST_BYTES:
            return application(environ, start_response)
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(_REFUSAL)))]
        start_response("413 Content Too Large", headers)
        return _refuse(stream)

    return bounded


def _refuse(stream: InputStream) -> Iterator[bytes]:
    yield _REFUSAL
    # Many clients read no answer until they have sent everything, and would see only a broken connection.
    for _ in _pieces(stream, _MOST_DISCARDED):
        pass


def _pieces(stream: InputStream, until_past: int) -> Iterator[bytes]:
    size = 0
    while size <= until_past and (piece := stream.read(_PIECE)):
        size += len(piece)
        yield piece
