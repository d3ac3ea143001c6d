"""Things a test may need from the machine. On a laptop it skips without them; in CI it fails."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return present


def shared(relative):
    path = ROOT.parent / "shared" / relative
    need(path.exists(), f"needs ../shared/{relative}")
    return path
