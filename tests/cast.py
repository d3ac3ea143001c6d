"""Made-up procedures, runs and callers for tests."""

import hashlib
import json

from django.contrib.auth.models import User
from django.test import Client

from orgchart.actor import curator, operator
from orgchart.curators import add_curator
from orgchart.tokens import create_token
from procedures_app.core.ranking.learned import checksum_of
from procedures_app.library.learned import create_learned_drafts, set_learned_drafts
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Attachment, Procedure


def curator_of(team, email):
    add_curator(operator(team), email)
    return curator(User.objects.get(username=email), team)


def document(name="refund-order", **keys):
    steps = [{"title": "Look up the order", "tools": ["get_order"]}, {"title": "Refund it", "tools": ["issue_refund"]}]
    return {"name": name, "description": "Refund an order.", "steps": steps, **keys}


def published(actor, name="refund-order", agent=None, project=None, kind="workflow", **keys):
    procedure = create(actor, document(name, **keys), agent=agent, project=project, kind=kind)
    return publish(actor, procedure.pk, procedure.revision)


def published_guide(actor, name="guide", **keys):
    guide = {"description": "How to work here.", "steps": [], "rules": ["Ask before you push."]}
    return published(actor, name, kind="guide", **guide | keys)


def lesson(guide, text, **columns):
    return guide.lessons.create(**{"kind": "rule", "keys": [text], "text": text, "runs": 3} | columns)


def republished(actor, procedure, **changes):
    procedure.refresh_from_db()
    return publish(actor, procedure.pk, edit(actor, procedure.pk, procedure.revision, changes).revision)


def learned_draft(team_id, agent_id, draft):
    procedure = Procedure(team_id=team_id, agent_id=agent_id, source="extracted")
    create_learned_drafts(team_id, set_learned_drafts(team_id, [(procedure, draft)]))
    return procedure


def learned_request(procedure, run, text, is_confirmed=True):
    columns = {"text": text, "checksum": checksum_of(text), "is_confirmed": is_confirmed}
    return procedure.learned_requests.create(run=run, scope="team", **columns)


def run(id="run-1", tools=("get_order", "cancel_order"), **keys):
    calls = [{"tool": tool, "arguments": {"order_id": "W1001"}, "result": "ok"} for tool in tools]
    return {"id": id, "success": True, "request": "Please cancel order W1001", "tool_calls": calls, **keys}


class Api:
    """A REST client with a token of its own. Paths are under /api/v1."""

    def __init__(self, actor, can="use", **binding):
        self.row, self.token = create_token(actor, can.split(","), **binding)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def send(self, method, path, body=None, **headers):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.client.generic(method, f"/api/v1{path}", data, "application/json", headers=headers)

    def get(self, path, **headers):
        return self.send("GET", path, **headers)

    def post(self, path, body=None, **headers):
        return self.send("POST", path, body, **headers)

    def names(self, **headers):
        return [each["name"] for each in self.get("/index", **headers).json()["procedures"]]


def attached(actor, path, content):
    """Store a file, and give its entry for a document's `files`."""
    digest = hashlib.sha256(content).hexdigest()
    Attachment.objects.get_or_create(team_id=actor.team_id, sha256=digest, size=len(content), content=content)
    return {"path": path, "sha256": digest, "size": len(content)}
