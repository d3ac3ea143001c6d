from django.urls import include, path
from django.views.generic import RedirectView

from orgchart.admin.site import site

from procedures_app.health import health

urlpatterns = [
    path("health", health),
    path("api/v1/", include("procedures_app.api.rest.urls")),
    path("admin/", site.urls),
    path("", RedirectView.as_view(url="/admin/")),
]
