"""Fill the home in PROCLIB_HOME with made-up procedures of about 1 kB: python benchmarks/seeding.py COUNT"""

import os
import random
import sys
from copy import copy
from hashlib import sha256
from typing import Any

# Word frequencies fall off as in real text, so that some terms are in nearly every procedure.
_WORDS = [
    f"{a}{b}{c}{d}{e}" for a in "bdfgklmnprtv" for b in "aiou" for c in "bdgkmnprtz" for d in "aiou" for e in "kx"
]
_ONE_BY_ONE = 1_000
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
        for number in range(min(count, _ONE_BY_ONE)):
            publish(actor, create(actor, document(number)).pk, 1)
        for start in range(_ONE_BY_ONE, count, _ONE_BY_ONE):
            _add_in_bulk(range(start, min(count, start + _ONE_BY_ONE)))
        Job.objects.all().delete()  # Serving is measured with the worker idle.


def _add_in_bulk(numbers: range) -> None:
    """As copies of the first procedure's rows, with their own text. They have no history and no audit events."""
    from django.db.models import OuterRef, Subquery

    from procedures_app.core.documents.document import Document
    from procedures_app.core.documents.rendering import listed_trigger
    from procedures_app.library.change import next_generation
    from procedures_app.models import Procedure, ProcedureVersion

    first = Procedure.objects.select_related("canonical").earliest("pk")
    procedures, versions, generation = [], [], next_generation(first.team_id)
    for draft in (Document.model_validate(document(number)) for number in numbers):
        procedure, version, text = copy(first), copy(first.canonical), draft.stored_text()
        procedure.pk, procedure.canonical, procedure.name, procedure.generation = None, None, draft.name, generation
        procedure.draft_text, procedure.listed_trigger = text, listed_trigger(draft)
        procedure.draft_sha256 = version.sha256 = sha256(text.encode()).hexdigest()
        version.pk, version.procedure, version.text, version.scope = None, procedure, text, draft.scope
        procedures.append(procedure), versions.append(version)
    Procedure.objects.bulk_create(procedures)
    ProcedureVersion.objects.bulk_create(versions)
    own = ProcedureVersion.objects.filter(procedure=OuterRef("pk")).values("pk")
    Procedure.objects.filter(pk__gte=procedures[0].pk).update(canonical=Subquery(own))


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "proclib.settings"
    django.setup()
    seed(int(sys.argv[1]))
