"""Logins are emails, in any letter case."""

from typing import Any

from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest
from unfold.forms import AuthenticationForm


def login_of(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """What wrong passwords are counted against, so that another spelling gives no more tries."""
    return str((credentials or request.POST).get("username") or "").strip().lower()


class LoginForm(AuthenticationForm):
    username = UsernameField(label="Email")
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "That email or password is wrong."}

    def clean_username(self) -> str:
        typed = self.cleaned_data["username"].lower()
        # `createsuperuser` keeps capitals.
        user = User.objects.filter(username__iexact=typed).order_by("pk").first()
        return user.username if user else typed
