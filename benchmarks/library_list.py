"""The admin's library list at 10,000 procedures against 1,000, in one run: python benchmarks/library_list.py"""

import statistics
import time

import scratch  # noqa: F401
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from seeding import document

from orgchart.models import Membership
from orgchart.teams import create_team
from procedures_app.core.document import FORMAT, Document
from procedures_app.models import Procedure, ProcedureVersion, Usage

_VIEWS = {
    "first page": "",
    "page 20": "?p=20",
    "published": "?state=published",
    "by uses": "?o=-5",
    "search": "?q=task-7",
}
_ROUNDS = 15


@transaction.atomic
def curator_of(count: int) -> Client:
    """Of a new team. Its rows are written in bulk, since publishing each would take minutes."""
    team = create_team(f"team-{count}")
    texts = [Document.model_validate(document(number)).stored_text() for number in range(count)]
    procedures = Procedure.objects.bulk_create(
        Procedure(team=team, name=f"task-{number}", state="published", draft_text=text, listed_trigger="A task.")
        for number, text in enumerate(texts)
    )
    for each in procedures:
        each.canonical = ProcedureVersion.objects.create(
            procedure=each, number=1, format=FORMAT, text=each.draft_text, scope="team"
        )
        Procedure.objects.filter(pk=each.pk).update(canonical=each.canonical)
    Usage.objects.bulk_create(Usage(procedure=each, uses=each.pk % 97) for each in procedures)
    user, client = User.objects.create(username=f"{count}@example.com", is_staff=True), Client(SERVER_NAME="localhost")
    Membership.objects.create(team=team, user=user)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def milliseconds(client: Client, query: str) -> float:
    start = time.process_time()
    assert client.get(f"/admin/procedures_app/procedure/{query}").status_code == 200
    return 1000 * (time.process_time() - start)


if __name__ == "__main__":
    clients = [curator_of(1_000), curator_of(10_000)]
    for name, query in _VIEWS.items():
        rounds = [[milliseconds(client, query) for client in clients] for _ in range(_ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name}: {small:.0f} ms at 1,000 and {large:.0f} ms at 10,000, {large / small:.2f} times")
