"""The parts of the WSGI application. `wsgi.py` joins them in one process, and `serve` spreads them over two."""

import os
import sys
from importlib import import_module
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from proclib.api_handler import with_api_handler

# DRF imports these if they are installed, for its test client and its HTML pages.
_UNUSED_BY_DRF = ("requests", "pygments")


def load_django() -> WSGIApplication:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "proclib.settings")
    _load_drf_lean()
    application = with_api_handler(get_wsgi_application())
    import_module(settings.ROOT_URLCONF)  # Now, so that the first request does not wait for it.
    from proclib.bodies import with_large_bodies_freed  # It needs the apps to be loaded.

    return with_large_bodies_freed(application)


def _load_drf_lean() -> None:
    """Have DRF do without the optional packages that REST has no use for, which saves about 8 MB."""
    hidden = [name for name in _UNUSED_BY_DRF if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # With None there, an import fails.
    try:
        import_module("rest_framework.compat")
    finally:
        for name in hidden:
            del sys.modules[name]


def with_limits_and_metrics(application: WSGIApplication) -> WSGIApplication:
    from proclib.bodies import with_bounded_bodies

    if not settings.PROCLIB_METRICS_TOKEN:
        return with_bounded_bodies(application)
    from proclib.request_metrics import with_metrics

    return with_metrics(with_bounded_bodies(application))
