"""Making and revoking API tokens."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from orgchart import audit
from orgchart.actor import PERMISSIONS, Actor
from orgchart.agents import agent_or_shared
from orgchart.emails import clean_email
from orgchart.errors import Invalid, NotFound
from orgchart.models import ApiToken
from orgchart.text import check_text

# A token is `proclib_<key>_<secret>`. The prefix lets secret scanners know it.
PREFIX = "proclib"


def digest_of(token: str) -> str:
    # 192 random bits cannot be guessed, so a slow hash would only slow each request.
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def create_token(
    actor: Actor,
    permissions: Iterable[str],
    *,
    person: str | None = None,
    agent: str | None = None,
    name: str = "",
    expires_at: datetime | None = None,
) -> tuple[ApiToken, str]:
    """The row, and the token, which cannot be had again."""
    actor.require("curate")
    wanted = set(permissions)
    if not wanted or wanted - set(PERMISSIONS):
        raise Invalid.at("can", f"Choose one or more of {', '.join(PERMISSIONS)}.")
    if expires_at is not None and expires_at <= timezone.now():
        raise Invalid.at("expires_at", "Choose a time in the future.")
    key = secrets.token_hex(6)
    token = f"{PREFIX}_{key}_{secrets.token_hex(24)}"
    row = ApiToken.objects.create(
        team_id=actor.team_id,
        key=key,
        digest=digest_of(token),
        name=check_text("name", name, at_most=200),
        permissions=",".join(permission for permission in PERMISSIONS if permission in wanted),
        person=clean_email(person, "person") if person else "",
        agent=agent_or_shared(actor.team_id, agent),
        expires_at=expires_at,
    )
    audit.record(actor, "token.create", key, can=row.permissions, person=row.person, agent=agent or "")
    return row, token


@transaction.atomic
def revoke_token(actor: Actor, key: str) -> None:
    actor.require("curate")
    tokens = ApiToken.objects.filter(team_id=actor.team_id, key=check_text("key", key))
    if not tokens.exists():
        raise NotFound("No token has that key.")
    if tokens.filter(revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, "token.revoke", key)
