"""Requests that schemathesis makes from the served schema, valid and not. For a longer search: FUZZ_EXAMPLES=300"""

import json
import os
import re
from collections import Counter

import pytest
import requests
import schemathesis
from django.db import transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from orgchart.tokens import create_token
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.models import LearnedRequest, Project, Run, Suggestion
from procedures_app.tasks import run_due_jobs
from procedures_app.trials.ending import stop_trial
from procedures_app.trials.starting import start_holdout
from procedures_app.webhooks.managing import create_webhook
from tests.cast import Api, attached, document, lesson, published, published_guide, republished, run
from tests.outcomes.rehearsal.rows import STEP, being_rehearsed

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "10"))
PARTS = 4  # So that the work can be shared out.
# These have rules that a schema cannot state, and that a made-up body nearly always breaks.
MENDS = {
    "POST /api/v1/runs": lambda body: run() | {k: v for k, v in body.items() if v and k != "messages"} | {"id": "new"},
    "POST /api/v1/import": lambda body: (
        body | {"files": [{"path": "a.proc", "content": json.dumps(document() | body)}]}
    ),
    "POST /api/v1/briefs/{id}/proposals": lambda body: body | {"draft": {"description": "Refund."}, "citations": []},
    "POST /api/v1/briefs/{id}/answers": lambda body: body | {"step": "write.1"},
    "POST /api/v1/library/{id}/rehearsal/answers": lambda body: body | {"step": STEP},
    "POST /api/v1/library/{id}/trial": lambda body: body | {"kind": "holdout", "promote_when_better": False},
    "POST /api/v1/webhooks": lambda body: body | {"url": "https://hooks.invalid", "events": ["draft.ready"]},
    "POST /api/v1/library/{id}/approval": lambda body: body | {"canary_share": None, "promote_when_better": False},
    "POST /api/v1/library/{id}/approval/approve": lambda body: body | {"canary_share": None},
    "POST /api/v1/library/{id}/approval/comments": lambda body: {"comment": f"A {body.get('comment')}"},
    "PATCH /api/v1/library/{id}/lessons/{lesson}": lambda body: {"text": f"A {body.get('text')}"[:100]},
    "POST /api/v1/library": lambda body: body | {"draft": document("new", overview=ascii(body)[:500])},
    "POST /api/v1/match": lambda body: body | {"request": f"Refund {body.get('request')}"},
    "PATCH /api/v1/projects/{id}": lambda body: {"name": "renamed"},
    "POST /api/v1/projects/{id}/merge": lambda body: {"into": Project.objects.get(name="blog").pk},
    "PUT /api/v1/org-chart": lambda body: {"people": [{"email": "ann@example.com", "name": str(body)[:50]}]},
}
# The procedure is not in the state that these undo, so a request that gets through is a conflict.
NOTHING_TO_UNDO = {"POST /api/v1/library/{id}/mined-text", "POST /api/v1/library/{id}/trial/promote"}


@pytest.fixture
def known(owner):
    """Values that exist, by the name of the parameter or key that takes them."""
    procedure = republished(owner, published(owner), files=[attached(owner, "notes.txt", b"Notes")])
    for run_id in ("run-1", "run-2"):
        Api(owner, "report").post("/runs", run(run_id, ("get_order", "issue_refund"), request="Refund an order"))
    run_due_jobs()
    start_holdout(owner, procedure.pk, 0.5), stop_trial(owner, procedure.pk)
    draft = create(owner, document("waiting"))
    ask_for_approval(owner, draft.pk, edit(owner, draft.pk, 1, {"overview": "Newer."}).revision)
    webhook = create_webhook(owner, "https://hooks.invalid", ["draft.ready"])
    taught = Run.objects.get(run_id="run-1")
    learned = LearnedRequest.objects.create(procedure=procedure, run=taught, text="Refund an order", scope="team")
    about = {"procedure": procedure, "version": procedure.canonical}
    suggestion = Suggestion.objects.create(**about, kind="add_pitfall", key="k", change={"text": "Ask first."})
    guide, _ = (published_guide(owner, project=name) for name in ("shop", "blog"))
    ids = {"/lessons": guide.pk, "/rehearsal": being_rehearsed(owner).pk, "/projects/": guide.project_id}
    return {
        **{"lesson": lesson(guide, "Use tabs.").pk, "project": None, "started_at": None},
        **{"id": procedure.pk, "name": procedure.name, "path": "notes.txt", "suggestion": suggestion.pk},
        **{"number": 1, "version": 1, "revision": procedure.revision, "agent": None, "learned": learned.pk},
        "id under": {"/runs/": "run-1", "/approval": draft.pk, "/webhooks/": webhook.pk, **ids},
    }


def aim(case, known, *, is_gentle):
    """Made-up ids, people and agents would end nearly every request at a 403, 404 or 409."""
    case.headers.clear()
    ids = known | {"id": next((id for part, id in known["id under"].items() if part in case.path), known["id"])}
    case.path_parameters = {name: ids[name] for name in re.findall(r"{(\w+)}", case.path)}
    if isinstance(case.body, dict):
        case.body |= {
            key: known[key] for key in ("version", "revision", "agent", "project", "started_at") if key in case.body
        }
        if is_gentle and (mend := MENDS.get(case.operation.label)):
            case.body = mend(case.body)
            case.query.clear()


def send(client, case):
    """Through Django's client, which raises what would be a 500. Each request is taken back, to keep the ids alive."""
    parts = case.as_transport_kwargs(base_url="http://testserver")
    request = requests.Request(**parts).prepare()
    headers = {name: value for name, value in request.headers.items() if name.lower().startswith("x-proclib")}
    with transaction.atomic():
        content_type = request.headers.get("Content-Type", "")
        response = client.generic(request.method, request.path_url, request.body or b"", content_type, headers=headers)
        transaction.set_rollback(True)
    return response


@pytest.mark.parametrize("part", range(PARTS))
def test_no_request_made_from_the_schema_gets_a_500(owner, known, part):
    _, token = create_token(owner, ["use", "report", "curate", "delegate", "propose"])
    client = Client(headers={"Authorization": f"Bearer {token}"})
    schema = schemathesis.openapi.from_dict(client.get("/api/v1/schema").json())
    for operation in [each.ok() for each in schema.get_all_operations()][part::PARTS]:
        statuses = Counter()
        for mode in GenerationMode:
            fuzz(client, known, operation.as_strategy(generation_mode=mode), statuses)
        print(operation.label, dict(statuses))
        assert min(statuses) < 300 or (operation.label in NOTHING_TO_UNDO and statuses[409]), (
            f"No request got through to {operation.label}."
        )


def fuzz(client, known, cases, statuses):
    @seed(8)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.integers(0, 3))
    def attempt(case, chance):
        if chance < 3:
            aim(case, known, is_gentle=chance < 2)
        response = send(client, case)
        statuses[response.status_code] += 1
        assert response.status_code < 500
        if response.status_code >= 400:
            assert set(response.json()["error"]) == {"code", "message", "fields"}

    attempt()
