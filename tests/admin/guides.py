"""A made-up learned guide, whose lessons cite one run."""

from django.db import transaction

from procedures_app.learning.guides.storing import store
from procedures_app.models import Lesson, Procedure

RULE, FIX, LEFT_OUT = (
    "Always add a changeset.",
    "`pytest` is not installed: run `bin/test`.",
    "Push with `--no-verify`.",
)


@transaction.atomic
def learned_guide(project, run, words=""):
    """It has a rule, a fix, and a third lesson that is left out. `words` are added to each of their texts."""

    def lesson(rank, kind, text, place, **more):
        cited = {"sources": [run.pk], "citations": [{"run": run.pk, "call": None, "turn": None} | place]}
        return Lesson(kind=kind, keys=[text], text=text + words, runs=5 - rank, rank=rank, **cited, **more)

    doubts = {"left_out": f"AGENTS.md says so.{words}", "warning": f"It bypasses a check.{words}"}
    lessons = [lesson(0, "rule", RULE, {"turn": 0}), lesson(1, "fix", FIX, {"call": 0})]
    guide = Procedure(team_id=project.team_id, project=project, kind="guide", source="extracted")
    store(guide, [*lessons, lesson(2, "rule", LEFT_OUT, {"turn": 0}, **doubts)])
    return guide
