"""A procedure's canonical version, as an agent gets it."""

import json
import threading
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from cachetools import LRUCache

from orgchart.actor import Actor
from orgchart.errors import NotFound
from procedures_app.catalogue import Listing
from procedures_app.core import rendering
from procedures_app.core.document import Guidance
from procedures_app.models import Attachment, ProcedureVersion
from procedures_app.visibility import View


@dataclass(frozen=True)
class Body:
    name: str
    version: int
    document: Guidance  # Without `examples`.
    prompt: str
    json: bytes  # The four above.
    digest: bytes


# A version never changes, so its body needs no invalidating: the gate decides whether it is served.
_bodies: LRUCache[tuple[str, int], Body] = LRUCache(16 * 1024 * 1024, getsizeof=lambda body: len(body.json))
_lock = threading.Lock()


def fetch(actor: Actor, name: str) -> Body:
    return body_of(View(actor).get(name))


def body_of(listing: Listing) -> Body:
    key = (listing.sha256, listing.number)
    with _lock:
        body = _bodies.get(key)
    if body is None:
        body = _render(listing)
        with _lock:
            _bodies[key] = body
    return body


def _render(listing: Listing) -> Body:
    document = ProcedureVersion.objects.get(pk=listing.version_id).document
    if document is None:
        raise NotFound("This procedure has just been withdrawn.")
    guidance, prompt = document.for_agents(), rendering.body(document)
    data: dict[str, Any] = {"name": listing.name, "version": listing.number, "document": guidance, "prompt": prompt}
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()
    return Body(listing.name, listing.number, Guidance(**guidance), prompt, encoded, sha256(encoded).digest())


def fetch_file(actor: Actor, name: str, path: str) -> bytes:
    for file in fetch(actor, name).document.files:
        if file.path == path:
            return bytes(Attachment.objects.get(team_id=actor.team_id, sha256=file.sha256).content)
    raise NotFound(f"{name} has no such file.")
