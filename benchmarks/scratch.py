"""Import this first: it sets Django up on a throwaway SQLite database."""

import os
import tempfile
from pathlib import Path

import django
from django.core.management import call_command

DATA = Path(__file__).resolve().parents[2] / "shared/data"
HOME = tempfile.TemporaryDirectory()
os.environ |= {"PROCLIB_HOME": HOME.name, "DJANGO_SETTINGS_MODULE": "proclib.settings"}
os.environ.setdefault("PROCLIB_EMBEDDING_MODEL", "none")
os.environ.pop("DATABASE_URL", None)
django.setup()
call_command("migrate", verbosity=0)
