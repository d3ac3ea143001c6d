import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from orgchart.authentication import authenticate
from orgchart.errors import Unauthenticated
from orgchart.models import ApiToken
from tests.commands.calling import proclib


def test_a_new_curators_password_is_all_that_is_printed_and_a_reset_replaces_it(db):
    proclib("team", "create", "acme")
    first = proclib("user", "create", "Pat@example.com", "--team", "acme").removesuffix("\n")
    assert User.objects.get(username="pat@example.com").check_password(first)
    second = proclib("user", "reset", "pat@example.com").removesuffix("\n")
    assert second != first
    assert User.objects.get(username="pat@example.com").check_password(second)


def test_a_token_is_printed_once_listed_by_key_and_revoked(team):
    proclib("agent", "create", "helper", "--team", "acme")
    token = proclib("token", "create", "--team", "acme", "--agent", "helper", "--person", "pat@example.com")[:-1]
    actor, key = authenticate(token), token.split("_")[1]
    assert (actor.permissions, actor.agent, actor.person) == ({"use", "report"}, "helper", "pat@example.com")
    assert key in proclib("token", "list")
    assert token not in proclib("token", "list")
    proclib("token", "revoke", key)
    assert "revoked" in proclib("token", "list", "--team", "acme")
    with pytest.raises(Unauthenticated):
        authenticate(token)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("team create acme", "already exists"),
        ("team create Not_A/slug", "slug"),
        ("user create nobody --team acme", "not an email"),
        ("user reset nobody@example.com", "no user"),
        ("token create --team missing", "no team 'missing'"),
        ("token create --team \udcff", "surrogate"),
        ("token create --team acme --can use,fly", "can"),
        ("token create --team acme --agent missing", "no agent"),
        ("token create --team acme --days 99999999999", "--days"),
        ("token revoke 000000000000", "No token"),
        ("agent create shared --team acme", "reserved"),
        ("serve --port 70000", "--port"),
        ("serve --workers 0", "--workers"),
    ],
)
def test_a_bad_argument_gets_a_message_that_names_it(team, line, cause):
    with pytest.raises(CommandError, match=cause):
        proclib(*line.split())
    assert not ApiToken.objects.exists()
