"""Puts a proposal through the mechanical checks, and gives what passed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from orgchart.errors import Invalid
from procedures_app.core.documents.document import Document
from procedures_app.core.writer_briefs.checks import Problem, new_parts, part_path, problems_in
from procedures_app.core.writer_briefs.cited import WorkflowRun
from procedures_app.core.writer_briefs.parts import CLAIMS, Citation, Part, Proposed, with_keys, written_keys


class Unsupported(Invalid):
    def __init__(self, problems: list[Problem]) -> None:
        fields = defaultdict(list)
        for problem in problems:
            fields[problem.path].append(problem.reason)
        super().__init__(" ".join(f"{path}: {' '.join(each)}" for path, each in fields.items()), fields=dict(fields))
        self.problems = problems


class Checked(NamedTuple):
    written: Document  # As the writer gave it, refused parts included.
    keys: dict[str, Any]  # Likewise, the keys that it replaces.
    passed: list[Part]  # The new parts.
    refused: dict[Part, str]  # Each with the kind of its problem.
    citations: list[Citation]

    @property
    def passed_keys(self) -> dict[str, Any]:
        """The keys without the refused parts. A key that has nothing left is not replaced."""
        paths, kept = {part.path for part in self.refused}, {}
        for key, value in self.keys.items():
            left = [each for at, each in enumerate(value) if f"{key}.{at}" not in paths] if key in CLAIMS else value
            if key not in paths and (left or not value):
                kept[key] = left
        return kept

    def stored_parts(self, writer: str) -> list[dict[str, Any]]:
        return [
            {
                "wording": part.wording,
                "writer": writer,
                "citations": [each.place for each in self.citations if part_path(each.path) == part.path],
            }
            for part in self.passed
        ]


def check(seen: Document, proposed: Proposed, runs: Mapping[int, WorkflowRun], *, is_last_try: bool) -> Checked:
    """Raise `Unsupported` if any part fails. On a last try, do so only if most of the claims fail."""
    keys = written_keys(seen, proposed.draft)
    document = with_keys(seen, keys)
    written = seen.model_copy(update={key: getattr(document, key) for key in keys})
    problems = problems_in(seen, written, proposed.citations, {run.id: run for run in runs.values()})
    kinds, parts = {each.path: each.kind for each in problems}, new_parts(seen, written)
    refused = {part: kinds[part.path] for part in parts if part.path in kinds}
    passed = [part for part in parts if part not in refused]
    lost, kept = (sum(part.key in CLAIMS for part in each) for each in (refused, passed))
    if problems and not (is_last_try and passed and lost <= kept):
        raise Unsupported(problems)
    return Checked(written, keys, passed, refused, [c for c in proposed.citations if part_path(c.path) not in kinds])
