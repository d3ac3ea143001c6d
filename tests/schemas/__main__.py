"""After an addition to an API, make it a promise too: python -m tests.schemas"""

import json
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.schemas import snapshots  # noqa: E402

snapshots.OPENAPI.write_text(json.dumps(snapshots.served_openapi(), indent=1, sort_keys=True) + "\n")
snapshots.GRAPHQL.write_text(snapshots.served_graphql() + "\n")
