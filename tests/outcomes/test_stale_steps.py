import itertools

import pytest

from procedures_app import tasks
from procedures_app.erasing.contents import erase_run
from procedures_app.learning.workflows.relearn import queue_relearning_after_an_upgrade
from procedures_app.models import LibraryState, Run, Suggestion
from procedures_app.outcomes.scoring import score_runs
from tests.cast import published, published_guide

OLD, NEW = "bun run test:unit", "bun run test"
STEPS = [{"title": "Run the tests", "details": f"Run `{OLD}`.", "tools": [f"Bash: {OLD}"]}]
WORKS = [{"tool": "Bash", "arguments": {"command": OLD}, "result": "9 pass"}]
GONE = [{"tool": "Bash", "arguments": {"command": OLD}, "error": 'Exit code 1\nerror: Script not found "test:unit"'}]
MENDED = [*GONE, {"tool": "Bash", "arguments": {"command": NEW}, "result": "9 pass"}]


class Sessions:
    def __init__(self, procedure, api):
        self.procedure, self.agent, self.curator = procedure, api("use,report"), api("curate")
        self.address, self._ids = f"/library/{procedure.pk}", itertools.count()

    def work(self, count, calls, by=None, **keys):
        for run_id in (f"r{number}" for number in itertools.islice(self._ids, count)):
            (by or self.agent).post(f"/procedures/{self.procedure.name}/invoke", {"run_id": run_id})
            (by or self.agent).post("/runs", {"id": run_id, "request": "Fix it", "tool_calls": calls, **keys})
        return [each for each in self.stats()["suggestions"] if each["kind"] != "add_lesson"]

    def stats(self):
        tasks.run_due_jobs()
        return self.curator.get(f"{self.address}/stats").json()

    def apply(self, suggestion):
        return self.curator.post(f"{self.address}/suggestions/{suggestion['id']}/apply").json()["draft"]


@pytest.fixture
def sessions(owner, api):
    return Sessions(published(owner, steps=STEPS), api)


def test_three_runs_with_no_outcome_raise_it_and_applying_it_mends_the_step(sessions):
    assert sessions.work(1, WORKS) == sessions.work(2, MENDED) == []
    [suggestion] = sessions.work(1, MENDED)
    assert suggestion["message"] == (
        f'The command `{OLD}` failed with "Script not found "test:unit"" in the last 3 runs that tried it. '
        f"In 3 of the last 3, agents used `{NEW}` instead. Put it in place of `{OLD}`."
    )
    [step] = sessions.apply(suggestion)["steps"]
    assert (step["details"], step["tools"], sessions.work(1, MENDED)) == (f"Run `{NEW}`.", [f"Bash: {NEW}"], [])


def test_a_guides_line_is_mended_too(owner, api):
    sessions = Sessions(published_guide(owner, rules=[f"Always run {OLD} first."]), api)
    [suggestion] = sessions.work(3, MENDED)
    assert sessions.apply(suggestion)["rules"] == [f"Always run {NEW} first."]


def test_with_nothing_in_its_place_it_offers_a_pitfall_once(sessions):
    [suggestion] = sessions.work(3, GONE)
    assert sessions.apply(suggestion)["pitfalls"][0].startswith(f"`{OLD}` is missing")
    assert sessions.work(1, GONE) == []


def test_one_broken_machine_is_not_enough(sessions, api):
    sessions.work(1, WORKS, by=api("use,report", person="ben@example.com"))
    assert sessions.work(4, MENDED) == []


def test_it_goes_when_a_run_that_it_quotes_is_erased(sessions, owner):
    sessions.work(3, MENDED)
    erase_run(owner, "r1")
    tasks.run_due_jobs()
    assert not Suggestion.objects.filter(kind="stale").exists()


def test_a_failed_step_is_neither_done_nor_skipped_also_in_totals_from_before_an_upgrade(sessions):
    def times_done():
        return sessions.stats()["versions"][0]["steps"][0]["done"]

    assert [each["kind"] for each in sessions.work(4, MENDED, success=True)] == ["stale"]
    assert times_done() == 0
    Run.objects.update(failed_steps=[])
    score_runs(list(Run.objects.values_list("pk", flat=True)))
    assert times_done() == 4
    LibraryState.objects.update(rules_version=2)
    queue_relearning_after_an_upgrade()
    assert times_done() == 0
