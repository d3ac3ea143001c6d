"""Logins are emails, in any letter case."""

from typing import Any

from django.contrib.auth.forms import UsernameField
from django.http import HttpRequest
from unfold.forms import AuthenticationForm

from orgchart.curators import stored_login


def login_of(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """What wrong passwords are counted against, so that another spelling gives no more tries."""
    return str((credentials or request.POST).get("username") or "").strip().lower()


class LoginForm(AuthenticationForm):
    username = UsernameField(label="Email")
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "That email or password is wrong."}

    def clean_username(self) -> str:
        return stored_login(self.cleaned_data["username"])
