import itertools
from collections import defaultdict
from datetime import timedelta

import pytest
from django.utils import timezone

from procedures_app import tasks
from procedures_app.core.learning.lessons.types import Citation, FoundLesson
from procedures_app.learning.guides import reading, rebuilding
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure, RunContent


@pytest.fixture
def finder(monkeypatch):
    """Replaces the finder with one that a test can steer. It lists the runs that it was given at each call.

    Each line of a request is a lesson, known by its first word and worded by its latest run. One that starts with `fix`
    is a fix, and one with `known` is left out.
    """
    calls = []

    def find(runs):
        calls.append(list(runs))
        requests = dict(RunContent.objects.values_list("pk", "request"))
        shown = defaultdict(dict)
        for pk in runs:
            for line in requests.get(pk, "").splitlines():
                shown[line.split()[0]][pk] = line
        return [
            FoundLesson(
                "fix" if key.startswith("fix") else "rule",
                [*lines.values()][-1],
                frozenset({key}),
                frozenset(lines),
                [Citation(pk, turn=0) for pk in lines],
                left_out="AGENTS.md says it." if key == "known" else "",
            )
            for key, lines in sorted(shown.items(), key=lambda item: -len(item[1]))
        ]

    monkeypatch.setattr(rebuilding, "find_lessons", find)
    monkeypatch.setattr(reading, "signs_to_store", lambda text, copied_calls: {})
    return calls


class Work:
    """An agent that reports made-up runs with no outcome, and the guides that come of them."""

    def __init__(self, owner, api):
        self.owner, self.agent, self.curator, self._ids = owner, api("use,report"), api("curate"), itertools.count()

    def report(self, *lines, project="shop", by=None, then_work=True, **keys):
        run_id = f"r{next(self._ids)}"
        calls = [{"tool": "look", "arguments": {"at": run_id}, "result": "ok"}]
        body = {"id": run_id, "request": "\n".join(lines), "tool_calls": calls, "project": project, **keys}
        answer = (by or self.agent).post("/runs", {key: value for key, value in body.items() if value is not None})
        assert answer.status_code == 202, answer.content
        if then_work:
            tasks.run_due_jobs()
        return run_id

    def guides(self, project="shop"):
        tasks.run_due_jobs()
        return list(Procedure.objects.filter(kind="guide", project__name=project).order_by("pk"))

    def guide(self, project="shop"):
        (guide,) = self.guides(project)
        return guide

    def lines(self, project="shop"):
        draft = self.guide(project).draft
        return [*draft.rules, *draft.pitfalls]

    def lesson(self, key, project="shop"):
        (lesson,) = [each for each in self.guide(project).lessons.all() if key in each.keys]
        return lesson

    def edit(self, project="shop", **changes):
        guide = self.guide(project)
        return edit(self.owner, guide.pk, guide.revision, changes)

    def publish(self, project="shop"):
        guide = self.guide(project)
        return publish(self.owner, guide.pk, guide.revision)

    def suggestions(self):
        return self.curator.get(f"/library/{self.guide().pk}/stats").json()["suggestions"]

    def decide(self, verb, suggestion):
        return self.curator.post(f"/library/{self.guide().pk}/suggestions/{suggestion['id']}/{verb}")

    def expire(self):
        RunContent.objects.update(stored_at=timezone.now() - timedelta(days=91))
        tasks.queue_upkeep()
        tasks.run_due_jobs()


@pytest.fixture
def work(owner, api, finder):
    return Work(owner, api)
