from typing import Any
from urllib.parse import urlsplit

from django.conf import settings as django_settings
from django.forms import fields_for_model, model_to_dict
from django.http import HttpResponse

from orgchart.admin.access.audit_log import SETTING_LABELS
from orgchart.admin.action_form import ActionForm
from orgchart.admin.site import site
from procedures_app import language_model
from procedures_app.language_model import allowance
from procedures_app.library.change import lock_team
from procedures_app.models import TeamSettings
from procedures_app.team_settings import change_settings

SETTING_LABELS.update(
    {name: str(field.label) for name, field in fields_for_model(TeamSettings, exclude=["team"]).items()}
)


class EditSettings(ActionForm):
    least_role = "owner"
    title, submit = "Team settings", "Save"

    def prepare(self) -> None:
        self.fields |= fields_for_model(TeamSettings, exclude=["team"])
        self.fields["daily_model_tokens"].required = False

    def current(self) -> dict[str, Any]:
        return model_to_dict(TeamSettings.of(self.actor.team_id), exclude=["team"])

    def lock(self) -> None:
        lock_team(self.actor.team_id)

    def context(self) -> dict[str, Any]:
        return {"intro": _about_the_model(self.actor.team_id)}

    def save(self, **values: Any) -> HttpResponse:
        if values["daily_model_tokens"] is None:  # Left empty, it stays as it is.
            del values["daily_model_tokens"]
        change_settings(self.actor, **values)
        return self.done("Saved the settings.", self.request.path)


site.page("settings/", "settings")(EditSettings.page)


def _about_the_model(team_id: int) -> str:
    if not language_model.is_configured():
        return "This server has no language model, so the settings for one have no effect."
    today, month = allowance.tokens_used(team_id), allowance.tokens_used(team_id, 30)
    host = urlsplit(django_settings.PROCLIB_LLM_BASE_URL).hostname
    return (
        f"The language model is {django_settings.PROCLIB_LLM_MODEL}, at {host}. "
        f"This team has used {today:,} tokens today, and {month:,} in the last 30 days."
    )
