"""The schemas that have been promised, and those that are served."""

from pathlib import Path

from django.test import Client

from procedures_app.api.graphql.execution import _schema

OPENAPI, GRAPHQL = (Path(__file__).parent / name for name in ("openapi.json", "schema.graphql"))


def served_openapi():
    return Client().get("/api/v1/schema").json()


def served_graphql():
    return _schema.as_str()
