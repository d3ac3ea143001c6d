"""The slow part of reading a run for lessons. It needs no database, so that any process can do it."""

from typing import Any

from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.transcripts.transcript import Transcript


def signs_to_store(text: str, copied_calls: int) -> dict[str, Any]:
    signs = signs_in(Transcript.model_validate_json(text), copied_calls)
    return signs.model_dump(mode="json", exclude_defaults=True)
