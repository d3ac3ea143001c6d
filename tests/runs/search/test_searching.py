import pytest
from django.contrib.auth.models import User

from orgchart.actor import curator
from orgchart.curators import add_curator, set_least_role_for_runs
from procedures_app import tasks
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Evidence, Job, Procedure, RunTerms
from procedures_app.runs.search import index, indexing, searching
from tests.cast import Api, run
from tests.learning.workflows.sessions import chore_then_commit, session
from tests.runs.search.conftest import saying, work_on_the_index

LINE = "Error: cannot find module './db'"


@pytest.mark.parametrize("indexed", [True, False])
def test_requests_users_words_calls_and_results_are_found_with_their_place(send, api, indexed):
    talk = session("talk", ("Hello", ["date"]), ("Mend the Zürich clock", ["chronyc makestep"]))
    send(talk, saying("plain", "fine", LINE, request="Wind the watch"), indexed=indexed)
    curator = api("curate")

    def place(q):
        (hit,) = curator.get(f"/runs?q={q}").json()["results"]
        return hit["id"], hit["passage"]["call"], hit["passage"]["turn"], hit["passage"]["text"]

    assert place("watch") == ("plain", None, None, "Wind the watch")
    assert place("ZURICH") == ("talk", None, 1, "Mend the Zürich clock")
    assert place("makestep+clock+chronyc") == ("talk", 3, None, "Bash command: chronyc makestep ok")
    assert place(LINE) == ("plain", 1, None, f"look {LINE}")


def test_a_pasted_line_lists_only_the_runs_that_have_it_so_if_any_do(send, found):
    send(saying("apart", "error: cannot find", "find module", "module db"))
    assert found(LINE) == ["apart"] and found(f'"{LINE}"') == []
    send(saying("typed", LINE), saying("too", f"x {LINE.upper()} y"))
    assert found(LINE) == ["too", "typed"] and found("module cannot") == ["too", "typed", "apart"]


def test_pages_and_filters_go_through_every_hit_once(send, api, found, monkeypatch):
    monkeypatch.setattr(index, "_FIRST_ROWS", 2)
    monkeypatch.setattr(searching, "BATCH_SIZE", 2)
    send(saying("apart", "module db", "error: cannot find"))
    send(*(saying(f"r{n}", LINE, success=n == 0) for n in range(4)))
    send(saying("r4", LINE, success=False), indexed=False)
    curator, address, seen = api("curate"), f"/runs?limit=2&q={LINE}", []
    while address:
        page = curator.get(address).json()
        seen, address = seen + page["results"], page["next"] and page["next"].partition("/v1")[2]
    assert [each["id"] for each in seen] == ["r4", "r3", "r2", "r1", "r0"]
    assert found("module", outcome="success") == ["r0", "apart"]


def test_the_index_is_not_read_through_the_runs_that_a_filter_leaves_out(send, found, monkeypatch):
    monkeypatch.setattr(index, "_FIRST_ROWS", 2)
    monkeypatch.setattr(searching, "BATCH_SIZE", 2)
    send(*(saying(f"r{n}", "aardvark", success=n > 1) for n in range(12)))
    read, row_ids = [], index._row_ids
    monkeypatch.setattr(index, "_row_ids", lambda *asked: read.extend(ids := row_ids(*asked)) or ids)
    assert found("aardvark", outcome="failure") == ["r1", "r0"] and len(read) == 4


def test_a_search_of_1100_words_is_answered_and_a_far_longer_one_is_refused(send, found, api):
    words = [f"word{n}" for n in range(1_100)]
    send(saying("all", " ".join(words)), saying("but-one", " ".join(words[1:])))
    assert found(" ".join(words)) == found(" ".join(reversed(words))) == ["all"]
    refusal = api("curate").get("/runs?q=" + "a" * 20_001)
    assert refusal.status_code == 400 and "20,000" in refusal.text
    assert api("curate").get("/runs?q=+").status_code == 400


def test_a_run_with_more_terms_than_a_row_holds_is_found_whole(send, found, monkeypatch):
    monkeypatch.setattr(indexing, "_TERMS_PER_ROW", 5)
    send(saying("long", " ".join(f"word{n}" for n in range(30))))
    assert RunTerms.objects.count() > 10
    assert (found("word1 word29 word7"), found("word29 absent")) == (["long"], [])


def test_a_run_is_found_by_its_id_or_person_and_never_by_another_team(send, found, api, outsider):
    send(saying("3f9a1c0b-77", "aardvark"))
    api("report", person="kim@example.com").post("/runs", run("kims"))
    api("report", person="joakim@example.com").post("/runs", run("joakims"))
    assert (found("3f9a1c0b"), found("kims"), found("Kim@example.com")) == (["3f9a1c0b-77"], ["kims"], ["kims"])
    assert [Api(outsider, "curate").get(f"/runs?q={q}").json()["results"] for q in ("aardvark", "kims")] == [[], []]


def test_a_continued_session_is_found_by_what_it_says_now(send, found):
    send(saying("s", "aardvark"))
    send(saying("s", "aardvark", "bandicoot"), indexed=False)
    assert found("aardvark bandicoot") == ["s"]
    work_on_the_index()
    assert found("aardvark bandicoot") == ["s"] and RunTerms.objects.count() == 1


def test_stored_runs_that_the_index_lacks_are_queued_and_counted_until_then(send, api, found, monkeypatch):
    monkeypatch.setattr(searching, "_READ_UNINDEXED", 1)
    send(*(saying(f"r{n}", "aardvark") for n in range(3)), indexed=False)
    Job.objects.all().delete()
    tasks.queue_upkeep()
    assert (found("aardvark"), api("curate").get("/runs?q=aardvark").json()["unsearched"]) == (["r2"], 2)
    work_on_the_index()
    tasks.queue_upkeep()
    assert found("aardvark") == ["r2", "r1", "r0"] and not Job.objects.filter(kind="index")


def test_a_procedures_name_finds_its_failed_runs_and_those_that_loaded_it(send, found, api, owner):
    send(run("good"), run("bad", success=False))
    tasks.run_due_jobs()
    procedure = Procedure.objects.get()
    publish(owner, procedure.pk, procedure.revision)
    api("use").post(f"/procedures/{procedure.name}/invoke", {"run_id": "loaded"})
    send(run("loaded", ["give_up"], request="Hm", success=False), run("other", ["wave"], request="Hello"))
    tasks.run_due_jobs()
    assert found(procedure.name.upper()) == ["loaded", "bad", "good"]


def test_a_routines_name_finds_its_sessions(send, found):
    send(*map(chore_then_commit, range(6)))
    tasks.run_due_jobs()
    assert len(found(Evidence.objects.filter(kind="routine").first().procedure.name)) == 6


def test_a_role_without_runs_cannot_probe_their_words_or_a_drafts_name(send, owner, team):
    send(run("indexed", request="Cancel the aardvark"))
    tasks.run_due_jobs()
    send(run("waiting", request="Cancel the aardvark"), indexed=False)
    add_curator(owner, "kim@example.com", "publisher")
    set_least_role_for_runs(owner, "owner")
    kim = Api(curator(User.objects.get(username="kim@example.com"), team), "curate")
    name = Procedure.objects.get().name
    for query in ("q=aardvark", "q=absent", f"q={name}"):
        assert kim.get(f"/runs?{query}").json() == {"results": [], "next": None, "unsearched": 0}
    assert kim.get(f"/runs?procedure={name}").json()["results"] == []
    assert [each["passage"] for each in kim.get("/runs?q=indexed").json()["results"]] == [None]
