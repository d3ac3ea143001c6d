from procedures_app import tasks
from procedures_app.lifecycle.delete import delete
from procedures_app.models import Procedure
from tests.cast import published
from tests.learning.workflows.sessions import chore_then_commit, session

RELEASE = ("Cut a release of the library", ["git tag v1", "git push --tags"])


def report(client, *runs):
    for run in runs:
        assert client.post("/runs", run).status_code == 202
    tasks.run_due_jobs()
    return [each for each in client.get("/library").json()["results"] if each["kind"] == "workflow"]


def test_an_episode_makes_a_draft_only_once_it_recurs_in_another_session(api):
    client = api("report,curate")
    assert report(client, session("a", RELEASE, ("Boot the sandbox", ["docker compose up"]), RELEASE)) == []
    [draft] = report(client, session("b", ("Provision a bucket", ["terraform apply"]), RELEASE))
    assert (draft["evidence_runs"], draft["ready"]) == (2, False)
    [draft] = report(client, session("c", RELEASE, ("Bump the chart", ["helm upgrade web"])))
    assert (draft["evidence_runs"], draft["ready"]) == (3, True)

    run, named = client.get("/runs/b").json(), {"id": draft["id"], "name": draft["name"]}
    assert (run["evidence_for"], run["outcome_source"]) == (named, "given")
    given = {"success": True, "outcome_source": "given", "outcome_reason": "", "outcome_call": None}
    assert run["episodes"] == [
        {"first_call": 0, "last_call": 1, "request": "Provision a bucket", "evidence_for": None, **given},
        {"first_call": 2, "last_call": 4, "request": RELEASE[0], "evidence_for": named, **given},
    ]


def test_steps_that_end_different_jobs_are_a_routine_with_its_real_commands(api):
    entries = report(api("report,curate"), *map(chore_then_commit, range(4)))
    [routine] = [each for each in entries if each["ready"]]
    assert routine["evidence_runs"] == 4
    assert [step["details"] for step in routine["draft"]["steps"]][:2] == [
        "The run executed `golangci-lint run ./...`.",
        "The run executed `go test ./...`.",
    ]
    assert "ilse" not in str(routine).lower()


def test_a_dismissed_routine_goes_on_counting_and_does_not_come_back(api, owner):
    client = api("report,curate")
    [routine] = [each for each in report(client, *map(chore_then_commit, range(3))) if each["ready"]]
    delete(owner, routine["id"])
    assert not any(each["ready"] for each in report(client, *map(chore_then_commit, range(3, 6))))
    assert Procedure.objects.get(pk=routine["id"]).totals.runs == 6


def test_a_routine_that_a_person_has_written_gets_the_runs_and_no_twin(api, owner):
    steps = [{"title": "Do it", "tools": [tool]} for tool in ("go test", "git commit", "git push")]
    written = published(owner, "finish-up", steps=steps)
    entries = report(api("report,curate"), *map(chore_then_commit, range(4)))
    assert [(each["id"], each["evidence_runs"]) for each in entries if each["evidence_runs"] > 1] == [(written.pk, 4)]


def test_the_same_commands_are_one_job_in_any_words(api):
    commands = [f"kubectl rollout {verb} deploy/web" for verb in ("history", "undo", "status")]
    asked = ["Roll back the web deployment", "Revert billing to the previous release", "Search is broken"]
    [draft] = report(api("report,curate"), *(session(str(n), (text, commands)) for n, text in enumerate(asked)))
    assert draft["evidence_runs"] == 3


def test_one_job_on_different_tables_is_one_draft_that_names_none(api):
    def deduplicating(table):
        queries = [f"SELECT k FROM {table} GROUP BY k", f"DELETE FROM {table} WHERE id > 1"]
        calls = [{"tool": "run_sql", "arguments": {"sql": query}, "result": "ok"} for query in queries]
        return {"id": table, "success": True, "request": f"Remove duplicate {table}", "tool_calls": calls}

    client = api("report,curate")
    [draft] = report(client, *map(deduplicating, ["orders", "invoices", "parcels"]))
    assert [step["tools"] for step in draft["draft"]["steps"]] == [["run_sql: SELECT"], ["run_sql: DELETE"]]
    shown = client.get(f"/library/{draft['id']}/evidence").json()
    assert {(each["runs"], len(each["links"])) for each in [*shown["steps"], *shown["verification"]]} == {(3, 3)}
