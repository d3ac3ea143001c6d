import pytest

from procedures_app.lifecycle.pin import pin
from procedures_app.team_settings import change_settings
from tests.cast import published


@pytest.fixture
def library(owner):
    return [
        published(owner, f"task-{letter}", trigger="When the task at hand calls for it.") for letter in "abcdefghij"
    ]


def test_an_index_stays_within_any_budget_and_says_what_it_left_out(api, library):
    caller = api()
    for budget in range(46, 170, 7):
        index = caller.get(f"/index?budget={budget}").json()
        assert len(index["prompt"].encode()) / 4 <= index["tokens"] <= budget
        assert len(index["procedures"]) + index["omitted"] == 10
        last = index["prompt"].splitlines()[-1]
        assert (last.startswith(f"{index['omitted']} more") and "find_procedure" in last) == bool(index["omitted"])


def test_pinned_then_most_used_are_kept_as_counted_at_the_last_change(owner, api, library):
    caller = api()
    before = caller.get("/index?budget=72").content
    caller.post("/procedures/task-h/invoke")
    assert caller.get("/index?budget=72").content == before
    assert "task-h" not in caller.get("/index?budget=73").text  # Not yet cached, and still by the old counts.
    pin(owner, library[-1].pk, True)
    assert [each["name"] for each in caller.get("/index?budget=72").json()["procedures"]] == ["task-h", "task-j"]


def test_the_teams_budget_applies_at_once_unless_the_caller_names_one(owner, api, library):
    caller = api()
    assert caller.get("/index").json()["omitted"] == 0
    change_settings(owner, index_budget=100)
    assert caller.get("/index").json()["omitted"] > 0
    assert caller.get("/index?budget=1000").json()["omitted"] == 0


@pytest.mark.parametrize("size", [1, 30])
def test_agents_routes_take_two_queries_whatever_the_librarys_size(owner, api, size, django_assert_num_queries):
    for number in range(size):
        published(owner, f"task-{number}")
    caller = api()
    for ask in [("GET", "/index"), ("GET", "/procedures/task-0"), ("POST", "/match", {"request": "refund"})]:
        caller.send(*ask)
        with django_assert_num_queries(2 + ("/match" in ask)):  # A match also asks whether requests were learned.
            assert caller.send(*ask).status_code == 200
