"""A separate package that adds a format: the example in docs/architecture.md, laid out as an installer leaves it."""

import re
import sys
from contextlib import contextmanager

from procedures_app.core.transcripts.registry import formats
from tests.needs import ROOT

DIARY = """{"entry": "asked", "text": "Water the ferns"}
{"entry": "did", "tool": "find_bed", "with": {"plant": "fern"}, "got": "bed 4"}
{"entry": "did", "tool": "water", "with": {"bed": 4}, "got": "Watered"}
"""


@contextmanager
def installed(folder, monkeypatch, target="garden_diary"):
    (source,) = re.findall(
        r"```python\n(from proclib.formats .*?)```", (ROOT / "docs/architecture.md").read_text(), re.S
    )
    (about := folder / "site/garden_diary-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: garden-diary\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(f"[proclib.formats]\ndiary = {target}\n")
    (about.parent / "garden_diary.py").write_text(source)
    try:
        with monkeypatch.context() as patch:
            patch.syspath_prepend(about.parent)
            formats.cache_clear()
            yield
    finally:
        formats.cache_clear()
        sys.modules.pop("garden_diary", None)
