import pytest
from django.test import Client


def logged_in(actor):
    client = Client()
    client.force_login(actor.user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def browser(owner):
    """A test client that is logged in as the owner."""
    return logged_in(owner)
