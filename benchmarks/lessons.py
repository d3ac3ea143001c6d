"""The lessons that each shared project gives with no outcomes and no model, against its answer key if it has one.

uv run python benchmarks/lessons.py [--only PROJECT] [--lines]
"""

import argparse
import json
import re
from typing import Any

from workloads import DATA

from procedures_app.core.learning.lessons.finding import find_lessons
from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.learning.lessons.types import FoundLesson
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.redaction import redact
from proclib.run_files import read_run_files

PROJECTS = {
    "chkit": "projects/chkit",
    "git-sync": "sessions",
    **{name: f"projects/{name}.jsonl" for name in ("django", "sphinx", "pytest")},
}
_FIRST = 40


def lessons_of(project: str) -> list[FoundLesson]:
    runs = (redact(read_report(run.data).transcript) for run in read_run_files([DATA / PROJECTS[project]]))
    return find_lessons(dict(enumerate(map(signs_in, runs))))


def stated(entries: list[dict[str, Any]], lessons: list[FoundLesson]) -> str:
    def states(lesson: FoundLesson, entry: dict[str, Any]) -> bool:
        return all(re.search(pattern, lesson.text, re.IGNORECASE) for pattern in entry["match"])

    return f"{sum(any(states(lesson, entry) for lesson in lessons) for entry in entries)} of {len(entries)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PROJECTS)
    parser.add_argument("--lines", action="store_true", help="Print the lessons too.")
    options = parser.parse_args()
    if not DATA.is_dir():
        parser.error(f"There is no folder {DATA}. docs/benchmarks.md names the public data that belongs in it.")
    for project in [options.only] if options.only else PROJECTS:
        lessons = lessons_of(project)
        in_guide = [each for each in lessons if not each.left_out]
        print(f"{project}: {len(lessons)} lessons, {len(in_guide)} for the guide")
        if (path := DATA / f"projects/lessons/{project}.json").exists():
            key = json.loads(path.read_bytes())
            for kind in ("fix", "rule"):
                wanted = [entry for entry in key["lessons"] if entry["kind"] == kind]
                listed, kept = stated(wanted, lessons[:_FIRST]), stated(wanted, in_guide)
                print(f"  {kind}: {listed} in the first {_FIRST}, {kept} in the guide")
            print(f"  bad: {stated(key['bad'], in_guide)} in the guide")
        for each in lessons[:_FIRST] if options.lines else ():
            print(f"  {'-' if each.left_out else '+'} {each.text} ({len(each.runs)} runs) {each.left_out}")


if __name__ == "__main__":
    main()
