from typing import Any

from django.forms import fields_for_model, model_to_dict
from django.http import HttpRequest, HttpResponse

from orgchart.actor import Actor
from orgchart.admin.pages import ask, done, form_of
from orgchart.admin.site import site
from procedures_app.lifecycle.settings import change_settings
from procedures_app.models import TeamSettings


@site.page("settings/", "settings")
def settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    def act(**values: Any) -> HttpResponse:
        change_settings(actor, **values)
        return done(request, "Saved the settings.", request.path)

    fields = fields_for_model(TeamSettings, exclude=["team"])
    form = form_of(request, fields, model_to_dict(TeamSettings.of(actor.team_id)))
    return ask(request, "Team settings", "Save", act, form)
