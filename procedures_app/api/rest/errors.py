"""REST's error responses."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import MethodNotAllowed, ParseError, PermissionDenied

from orgchart.errors import Forbidden, Invalid, NotFound, WrongMethod
from procedures_app.api.access import as_refusal, refusal_response


def exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """Give DRF's errors and the operations' refusals one form. None leaves the error to be logged, as a 500."""
    match error:
        case MethodNotAllowed():
            error = WrongMethod(str(error))
        case PermissionDenied():
            error = Forbidden(str(error))
        case ParseError():  # Only the parser of forms raises it.
            error = Invalid(f"The form could not be read: {error.__context__ or error}")
    refusal = as_refusal(error)
    return refusal_response(refusal) if refusal else None


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return refusal_response(NotFound("No such route. Routes end without a slash; see /api/v1/docs."))
