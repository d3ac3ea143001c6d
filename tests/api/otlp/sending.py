"""Sending spans to the receiver, and letting time pass."""

import json
from datetime import timedelta

from django.db.models import F

from procedures_app.models import Job, Run, Trace
from procedures_app.tasks import run_due_jobs
from tests.core.transcripts.samples import TRACE, export, span

PROTOBUF = "application/x-protobuf"
ROOT = span(1, {"proclib.success": True})


def post(sender, body, content_type="application/json", **headers):
    return sender.client.post("/v1/traces", body, content_type, headers=headers)


def send(sender, *spans):
    response = post(sender, json.dumps(export(*spans)))
    assert response.status_code == 200
    return response.json()


def after(**time):
    Trace.objects.update(last_span_at=F("last_span_at") - timedelta(**time))
    Job.objects.update(due_at=F("due_at") - timedelta(**time))
    run_due_jobs()


def tools(**which):
    return [call.tool for call in Run.objects.get(**{"run_id": TRACE} | which).transcript().tool_calls]


def label(sender, run_id, success=True):
    return sender.post(f"/runs/{run_id}/outcome", {"success": success})


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def asks(tool, call_id=None, **arguments):
    return {"role": "assistant", "parts": [{"type": "tool_call", "id": call_id, "name": tool, "arguments": arguments}]}


def gets(result, call_id=None):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id, "response": result}]}


def model_span(number, sent, *answered, attributes=None, **more):
    messages = {"gen_ai.input.messages": json.dumps(sent), "gen_ai.output.messages": json.dumps(answered)}
    return span(number, {"gen_ai.operation.name": "chat"} | messages | (attributes or {}), **more)
