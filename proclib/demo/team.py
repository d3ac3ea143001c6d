"""Creating the demo team, with its people, agents, procedures, runs and token."""

from importlib.resources import files

import yaml
from django.db import transaction
from django.utils.crypto import salted_hmac

from orgchart import tokens
from orgchart.actor import Actor, operator
from orgchart.agents import create_agent
from orgchart.models import ApiToken, OrgChartRow, Team
from orgchart.teams import create_team
from procedures_app.core.transcripts.reading import read_report
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.runs.intake import report_run
from proclib.demo.month import add_month
from proclib.demo.project import add_project
from proclib.demo.runs import sample_runs
from proclib.demo.trial import add_trial

_SLUG = "demo"
_TOKEN_NAME = "Printed by serve --demo"


@transaction.atomic
def add_demo() -> str | None:
    """Create the demo team, and return its token, or None if that no longer works.

    A team that is already there is left exactly as it is.
    """
    if not Team.objects.filter(slug=_SLUG).exists():
        _fill(operator(create_team(_SLUG, "Demo shop (made up)")))
    for row in ApiToken.objects.filter(team__slug=_SLUG, name=_TOKEN_NAME, revoked_at=None):
        if row.digest == tokens.digest_of(_token_of(row)):
            return _token_of(row)
    return None


def _token_of(row: ApiToken) -> str:
    """Derive the token from the secret key, so that each start can print it though it is stored nowhere."""
    return f"{tokens.PREFIX}_{row.key}_{salted_hmac(__name__, row.key, algorithm='sha256').hexdigest()[:48]}"


def _fill(actor: Actor) -> None:
    sample = yaml.safe_load(files("proclib.demo").joinpath("team.yaml").read_bytes())
    people: dict[str, OrgChartRow] = {}
    for person in sample["people"]:
        row = OrgChartRow(team_id=actor.team_id, manager=people.get(person.pop("manager", "")), **person)
        actor.sign(row, "created")
        row.save()
        people[row.email] = row
    for name, description in sample["agents"].items():
        create_agent(actor, name, description)
    for entry in sample["procedures"]:
        procedure = create(actor, entry["document"], agent=entry.get("agent"))
        publish(actor, procedure.pk, procedure.revision, "Made-up sample.")
        if later := entry.get("second_version"):
            procedure = edit(actor, procedure.pk, procedure.revision, later["changes"])
            publish(actor, procedure.pk, procedure.revision, later["note"])
    for run in sample_runs():
        report_run(actor, read_report(run))
    add_month(actor)
    add_trial(actor)
    add_project(actor)
    token, _ = tokens.create_token(actor, ["use", "report"], name=_TOKEN_NAME, **sample["token"])
    token.digest = tokens.digest_of(_token_of(token))
    token.save()
