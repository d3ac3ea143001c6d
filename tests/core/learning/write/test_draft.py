from hypothesis import given, settings
from hypothesis import strategies as st

from procedures_app.core.documents.document import parse_document
from procedures_app.core.transcripts.transcript import ToolCall, Transcript, Turn
from tests.core.learning.write.drafting import call, drafted


def cancelling(by="email", *, look=True, extra=()):
    calls = [call(f"find_user_by_{by}", {"orders": ["W1001", "W1002"]}, **{by: "ilse-77"}), call("think")]
    calls += [call("get_order", {"status": "pending"}, order_id=order) for order in ("W1001", "W1002") if look]
    turns = [Turn(role="user", text="Cancel my order, I am ilse-77", calls_before=0)]
    turns += [Turn(role=who, text=text, calls_before=len(calls)) for who, text in (("assistant", "?"), ("user", "Yes"))]
    calls += [*extra, call("cancel_order", {"status": "cancelled"}, order_id="W1002")]
    return Transcript(request=turns[0].text, tool_calls=calls, turns=turns)


def test_a_draft_folds_repeats_and_alternatives_and_says_where_values_come_from():
    document = drafted([cancelling(), cancelling(), cancelling("phone")])
    find, look, cancel = document.steps
    assert document.name == "cancel-order"
    assert document.trigger.startswith('A request that needs `cancel_order`. One began "Cancel my order, I am <')
    assert (find.title, find.tools) == ("Find user", ["find_user_by_email", "find_user_by_phone"])
    assert look.details == (
        "The run called `get_order` with `order_id` from step 1's `orders`. "
        "This run made more than one such call, changing `order_id`."
    )
    assert "a look-up had shown `status` as `pending`" in cancel.details
    assert "waited for a yes" in cancel.details
    assert [each.name for each in document.inputs] == ["email", "phone"]
    assert document.verification == ["The result of `cancel_order` usually showed `status` as `cancelled`."]
    assert not any(value in document.stored_text() for value in ("ilse", "W100"))


def test_a_step_that_some_runs_skip_is_optional():
    steps = drafted([cancelling(), cancelling(), cancelling(look=False)]).steps
    assert [step.optional for step in steps] == [False, True, False]


def test_an_error_and_its_remedy_are_a_pitfall_and_a_passing_failure_is_not():
    refused = call("cancel_order", error="Error: order W1001 has shipped", order_id="W1001")
    fails = "`cancel_order` can fail with `order <value> has shipped`."
    assert drafted([cancelling(extra=[refused])]).pitfalls == [fails]
    assert drafted([cancelling(extra=[refused])] * 2).pitfalls == [
        f"{fails} Some runs got past it by changing `order_id`."
    ]
    for error, order in (("Error: 503 Service Unavailable", "W1001"), ("Error: something odd", "W1002")):
        assert drafted([cancelling(extra=[call("cancel_order", error=error, order_id=order)])] * 3).pitfalls == []


def test_a_coding_run_shows_the_check_that_passed():
    calls = [
        call("Bash", error="1 failed", command="pytest -x"),
        call("Edit", file_path="/home/ilse/a.py"),
        call("Bash", command="pytest -x && git commit -m 'For Ilse'"),
    ]
    document = drafted([Transcript(request="Fix the failing test", tool_calls=calls)])
    assert [step.tools for step in document.steps] == [
        ["Edit"],
        ["Bash: pytest"],
        ["Bash: git commit"],
    ]
    assert (document.name, document.tools_used, document.pitfalls) == ("fix-failing-test", ["Edit", "Bash"], [])
    assert "In the run, `pytest -x` passed." in document.verification


TEXT = st.text(max_size=20) | st.sampled_from(
    ["/a/{b}", "git", "curl /", "sh -c", "select x from y", "_by_", ": ", "-"]
)
KEYS = st.sampled_from(["command", "url", "method", "sql", "status", "name", "body", "action"]) | TEXT
VALUES = st.recursive(TEXT | st.none() | st.integers(), lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=5)
TOOLS = st.sampled_from(["Bash", "http", "get_a", "get_a_by_b", "set_a", "a: b", "_by_x", "a (again)"]) | TEXT
CALLS = st.builds(
    ToolCall, tool=TOOLS, arguments=st.dictionaries(KEYS, TEXT) | VALUES, result=VALUES, error=st.none() | TEXT
)


@settings(deadline=None, derandomize=True, max_examples=200)
@given(st.lists(st.builds(Transcript, request=TEXT, tool_calls=st.lists(CALLS, max_size=5)), min_size=1, max_size=2))
def test_any_runs_give_a_valid_document_or_none(runs):
    document = drafted(runs)
    assert document is None or parse_document(document.model_dump()) == document


def test_an_endpoints_ids_and_body_are_its_arguments():
    calls = [
        call("http", {"charge": "ch_991"}, method="GET", url="https://shop.example/v1/orders/1234"),
        call("http", method="POST", url="/v1/orders/1234/refund", body='{"charge": "ch_991"}'),
    ]
    document = drafted([Transcript(request="Refund order 1234", tool_calls=calls)])
    assert [step.title for step in document.steps] == ["GET /v1/orders/{id}", "POST /v1/orders/{id}/refund"]
    assert "`charge` from step 1; `order_id` from the user" in document.steps[1].details
