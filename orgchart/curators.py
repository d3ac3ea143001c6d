"""The people who log in to the admin."""

import secrets

from axes.utils import reset as unlock
from django.contrib.auth.models import User
from django.db import transaction

from orgchart import audit
from orgchart.actor import Actor, operator, teams_of
from orgchart.emails import clean_email
from orgchart.errors import Conflict, Invalid, NotFound
from orgchart.models import Membership
from orgchart.text import check_text


def new_password(user: User) -> str:
    password = secrets.token_hex(12)
    user.set_password(password)
    user.save()
    return password


def stored_login(typed: str) -> str:
    """Our own logins are in lower case, but `createsuperuser` keeps capitals."""
    user = User.objects.filter(username__iexact=typed).order_by("pk").first()
    return user.username if user else typed.lower()


@transaction.atomic
def add_curator(actor: Actor, email: str) -> str | None:
    """The new user's password; None for someone who already has a login, which is left as it is."""
    actor.require("curate")
    email = check_text("email", clean_email(email), at_most=150)
    user, is_new = User.objects.get_or_create(username=stored_login(email), defaults={"email": email, "is_staff": True})
    if Membership.objects.filter(team_id=actor.team_id, user=user).exists():
        raise Conflict(f"{email} already curates this team.", fields={"email": ["Already a curator of this team."]})
    membership = Membership(team_id=actor.team_id, user=user)
    actor.sign(membership, "added")
    membership.save()
    audit.record(actor, "curator.add", email)
    return new_password(user) if is_new else None


@transaction.atomic
def remove_curator(actor: Actor, email: str) -> None:
    actor.require("curate")
    membership = Membership.objects.filter(team_id=actor.team_id, user__username=email).first()
    if membership is None:
        raise NotFound(f"{email} does not curate this team.")
    if membership.user == actor.user:
        raise Invalid("You cannot remove yourself. Ask another curator.")
    actor.sign(membership, "removed")
    membership.delete()
    audit.record(actor, "curator.remove", email)


@transaction.atomic
def reset_password(email: str) -> str:
    """Also lifts a lockout. For the command line only: one team's curator must not take over another team's login."""
    user = User.objects.filter(username=stored_login(check_text("email", email).strip())).first()
    if user is None:
        raise NotFound(f"There is no user {email}.")
    unlock(username=user.username.lower())
    for team in teams_of(user):
        audit.record(operator(team), "curator.reset", user.username)
    return new_password(user)
