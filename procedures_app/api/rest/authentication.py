"""Who a REST request is from, and whether the route is open to them."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from orgchart.actor import Actor
from procedures_app.api.access import actor_of


class BearerToken(BaseAuthentication):
    """Puts the token's actor in `request.auth`. A token has no Django user."""

    def authenticate(self, request: Request) -> tuple[None, Actor]:
        return None, actor_of(request)


class HasNeededPermission(BasePermission):
    """The token needs one of the view's `needs`. A view that names none refuses everyone."""

    def has_permission(self, request: Request, view: Any) -> bool:
        actor, needs = request.auth, getattr(view, "needs", ())
        if not (isinstance(actor, Actor) and needs):
            return False
        if actor.permissions.isdisjoint(needs):
            actor.require(needs[0])
        return True
