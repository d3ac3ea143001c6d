"""Fill the home in PROCLIB_HOME with made-up procedures of about 1 kB: python benchmarks/seeding.py COUNT"""

import os
import random
import sys
from typing import Any

# Word frequencies fall off as in real text, so that some terms are in nearly every procedure.
_WORDS = [
    f"{a}{b}{c}{d}{e}" for a in "bdfgklmnprtv" for b in "aiou" for c in "bdgkmnprtz" for d in "aiou" for e in "kx"
]
_WEIGHTS = [sum(1 / rank for rank in range(10, 11 + place)) for place in range(len(_WORDS))]


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_WORDS, cum_weights=_WEIGHTS, k=count))


def document(number: int) -> dict[str, Any]:
    chance = random.Random(number)
    steps = [{"title": words(chance, 4), "details": words(chance, 20)} for _ in range(5)]
    scope = ("team", "org", "role:Manager")[number % 3]
    about = {"description": words(chance, 15), "trigger": words(chance, 12), "scope": scope}
    return {"name": f"task-{number}", **about, "steps": steps}


def seed(count: int) -> None:
    from django.db import transaction

    from orgchart.actor import operator
    from orgchart.models import OrgChartRow
    from orgchart.teams import find_team
    from procedures_app.lifecycle.create import create
    from procedures_app.lifecycle.publish import publish
    from procedures_app.models import Job

    with transaction.atomic():
        actor = operator(find_team("bench"))
        OrgChartRow.objects.create(team_id=actor.team_id, email="manager@example.com", role="Manager")
        for number in range(count):
            publish(actor, create(actor, document(number)).pk, 1)
        Job.objects.all().delete()  # Serving is measured with the worker idle.


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "proclib.settings"
    django.setup()
    seed(int(sys.argv[1]))
