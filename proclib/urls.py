from django.conf import settings
from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from orgchart import login_links
from orgchart.admin.logins.login_link import login_link
from orgchart.admin.site import site
from procedures_app.api.graphql.view import graphql
from procedures_app.api.mcp import oauth
from procedures_app.api.mcp.view import mcp
from procedures_app.api.metrics import metrics
from procedures_app.api.otlp.view import logs, traces
from procedures_app.monitoring.health import health

admin.autodiscover()

handler400 = "orgchart.admin.refusals.bad_request"
handler404 = "orgchart.admin.refusals.not_found"
handler500 = "proclib.failures.server_error"
urlpatterns = [
    path("health", health),
    path("api/v1/", include("procedures_app.api.rest.urls")),
    path("v1/traces", traces),
    path("v1/logs", logs),
    path("graphql", graphql),
    path("mcp", mcp),
    re_path(oauth.PATHS, oauth.no_oauth),
    path("metrics", metrics),
    path(f"{login_links.PATH[1:]}<int:user_id>/<str:code>", login_link),
    *([path("sso/", include("orgchart.admin.logins.sign_on_pages"))] if settings.PROCLIB_OIDC_ISSUER else []),
    path("admin/", site.urls),
    path("", RedirectView.as_view(url="/admin/")),
]
