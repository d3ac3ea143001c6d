"""Fetching a procedure in order to follow it. Nothing is executed."""

from dataclasses import dataclass
from typing import Any

from orgchart.actor import Actor
from procedures_app.core.inputs import input_warnings
from procedures_app.serving import uses
from procedures_app.serving.fetch import Body, body_of
from procedures_app.visibility import View


@dataclass(frozen=True)
class Invocation:
    body: Body
    inputs: dict[str, Any]
    warnings: list[dict[str, str]]


def invoke(actor: Actor, name: str, inputs: dict[str, Any] | None = None, run_id: str | None = None) -> Invocation:
    listing = View(actor).get(name)
    body = body_of(listing)
    uses.record(actor, listing, run_id)
    return Invocation(body, inputs or {}, input_warnings(body.document.inputs, inputs or {}))
