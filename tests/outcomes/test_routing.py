import pytest

from procedures_app.lifecycle.create import create
from tests.cast import document, published, run

REQUESTS = ["Refund my order", "Refund my gift card", "Top up a gift card", "Who won the football?"]


@pytest.fixture
def routing(owner, api):
    published(owner, "refund-order", trigger="A customer wants a refund for an order.")
    caller = api("use,report,curate")
    for number, request in enumerate(REQUESTS):
        caller.post("/runs", run(f"r{number}", request=request))

    def routing(**keys):
        draft = document("gift-card", description="Refund or top up a gift card.", steps=[{"title": "Go"}]) | keys
        answer = caller.get(f"/library/{create(owner, draft).pk}/routing").json()
        assert caller.post("/match", {"request": "gift card"}).json()["matches"] == []  # Trying it published nothing.
        return answer

    return routing


def test_it_shows_what_a_draft_would_win_and_take(routing):
    answer = routing()
    assert answer["replayed"] == 4
    assert {each["request"] for each in answer["wins"]} == {"Refund my gift card", "Top up a gift card"}
    assert answer["takes"] == [{"request": "Refund my gift card", "run": "r1", "other": "refund-order"}]
    assert answer["warnings"] == []


def test_requests_of_callers_who_would_not_see_it_are_left_out(routing):
    assert routing(scope="role:VP")["wins"] == []


def test_it_names_an_example_that_would_go_elsewhere(routing):
    missed = routing(examples=["refund an order", "top up my gift card"])["missed_examples"]
    assert missed == [{"request": "refund an order", "run": None, "other": "refund-order"}]


@pytest.mark.parametrize(
    ("trigger", "code"),
    [("Gift cards " * 30, "trigger_cut"), ("The customer wants an order refunded", "trigger_repeats")],
)
def test_it_warns_of_a_trigger_that_is_cut_or_repeats_another(routing, trigger, code):
    assert [each["code"] for each in routing(trigger=trigger)["warnings"]] == [code]
