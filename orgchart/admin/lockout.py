from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orgchart.admin.site import site


def locked_out(request: HttpRequest, *_: Any) -> HttpResponse:
    """Axes would render the template without the site's context, and so without its styles."""
    limits = {"failure_limit": settings.AXES_FAILURE_LIMIT, "cooloff_timedelta": settings.AXES_COOLOFF_TIME}
    return render(request, "admin/locked_out.html", site.each_context(request) | limits, status=429)
