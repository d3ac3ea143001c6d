"""No way in reads a procedure or a run but through `visibility`, and what is not allowed is refused."""

import ast

import pytest
from django.apps import apps
from django.contrib.admin import autodiscover
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory
from rest_framework.views import APIView

from orgchart.admin.base import TeamAdmin
from orgchart.admin.site import site
from tests.needs import ROOT

WAYS_IN = [path for name in ("admin", "api", "management") for path in (ROOT / "procedures_app" / name).rglob("*.py")]
WAYS_IN += (ROOT / "proclib/management").rglob("*.py")
GUARDED = {model.__name__ for model in apps.get_app_config("procedures_app").get_models()} - {"Job", "TeamSettings"}
AROUND_THE_GATE = {"_default_manager", "_base_manager", "get_model", "get_object_or_404", "get_list_or_404"}
REVERSE_RELATIONS = {"procedures", "runs"}  # Of a team or an agent.


def ways_around(source):
    for node in ast.walk(ast.parse(source)):
        name = getattr(node, "attr", getattr(node, "id", ""))
        owner = getattr(node, "value", None)
        of = getattr(owner, "attr", getattr(owner, "id", ""))
        is_a_manager = name in ("objects", "history") and of in GUARDED | {"model"}
        is_a_query = (
            name in ("all", "filter", "get", "exclude") and isinstance(owner, ast.Attribute) and of in REVERSE_RELATIONS
        )
        if is_a_manager or is_a_query or name in AROUND_THE_GATE or (name, of) == ("cursor", "connection"):
            yield ast.unparse(node)


def test_no_way_in_queries_around_the_gate():
    assert len(WAYS_IN) > 50
    assert [(path.name, found) for path in WAYS_IN for found in ways_around(path.read_text())] == []


@pytest.mark.parametrize("source", ["Run.objects.all()", "models.Procedure.history", "agent.procedures.filter()"])
def test_a_way_around_would_be_found(source):
    assert list(ways_around(source))


def test_each_admin_list_of_ours_says_where_its_rows_come_from():
    autodiscover()
    ours = [each for model, each in site._registry.items() if model._meta.app_label == "procedures_app"]
    assert len(ours) == 4 and all(type(each).rows is not TeamAdmin.rows for each in ours)


def test_a_view_that_names_no_permission_refuses(api):
    class Careless(APIView):
        def get(self, request):
            return Response("everything")

    request = APIRequestFactory().get("/", headers={"Authorization": f"Bearer {api('use,report,curate').token}"})
    assert Careless.as_view()(request).status_code == 403


@pytest.mark.parametrize(("origin", "status"), [("https://elsewhere.example", 403), ("http://localhost:6274", 401)])
def test_listening_on_every_address_does_not_trust_every_origin(client, db, settings, origin, status):
    settings.ALLOWED_HOSTS = ["*", "localhost"]
    assert client.post("/mcp", headers={"Origin": origin, "Host": "elsewhere.example"}).status_code == status
