"""A backup file: a zip of `manifest.json` and one file of JSON lines for each table. Either database reads it."""

import base64
import json
from datetime import date
from typing import Any, cast
from uuid import UUID

from django.apps.registry import Apps
from django.db import models

FORMAT = 1
MANIFEST = "manifest.json"
APPS = ("auth", "orgchart", "procedures_app")
# Heartbeats and sent forms mean nothing on another server, and the worker indexes restored runs again.
_LEFT_OUT = ("Heartbeat", "SentForm", "RunTerms")


def tables(apps: Apps) -> list[Any]:
    """Return the models to back up. Sessions and lockouts belong to other apps, and are left out too."""
    ours = [model for app in APPS[1:] for model in apps.get_app_config(app).get_models()]
    return [apps.get_model("auth.User"), *(model for model in ours if model.__name__ not in _LEFT_OUT)]


def member_of(model: Any) -> str:
    return f"{model._meta.label_lower}.jsonl"


def encode(row: dict[str, Any]) -> bytes:
    return json.dumps(row, default=_as_text, ensure_ascii=False).encode() + b"\n"


def decode(model: Any, line: bytes) -> models.Model:
    row = json.loads(line)
    return cast(
        models.Model,
        model(**{field.attname: field.to_python(row[field.attname]) for field in model._meta.concrete_fields}),
    )


def _as_text(value: Any) -> str:
    """Encode a value as text that a field's `to_python` can read. Django's own encoder would drop microseconds."""
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, UUID) else base64.b64encode(value).decode()
