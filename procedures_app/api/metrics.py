"""`/metrics`, for Prometheus."""

import hmac
import os

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from orgchart.errors import NotFound, Unauthenticated
from procedures_app.api.access import refusal_response
from procedures_app.monitoring.metrics import DatabaseCollector


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.PROCLIB_METRICS_TOKEN:
        return refusal_response(NotFound("Metrics are off. To turn them on, set PROCLIB_METRICS_TOKEN."))
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_right = hmac.compare_digest(token.strip().encode("latin-1"), settings.PROCLIB_METRICS_TOKEN.encode())
    if scheme.lower() != "bearer" or not is_right:
        return refusal_response(Unauthenticated("Send PROCLIB_METRICS_TOKEN as 'Authorization: Bearer <token>'."))
    registry = CollectorRegistry()
    registry.register(DatabaseCollector())
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)
    else:
        registry.register(REGISTRY)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
