"""Running a benchmark's own script against the code of an earlier commit, in this environment."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
FORMAT_1, FORMAT_2 = "60b18af", "9996a1a"  # The two releases.


@contextmanager
def source_of(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        compileall.compile_dir(folder, quiet=2)  # As an installed package is.
        yield Path(folder)


def run_with(source: Path, script: str, *arguments: str, **environment: str) -> Any:
    """Gives the JSON that the script prints."""
    environment = {**os.environ, "PYTHONPATH": str(source), **environment}
    done = subprocess.run([sys.executable, script, *arguments], env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)
