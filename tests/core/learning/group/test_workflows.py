import random

from procedures_app.core.learning.group.workflows import group
from procedures_app.core.learning.observe.observation import observe
from procedures_app.core.transcripts.transcript import ToolCall, Transcript

MAIL = ("search_mail", "read_mail")
TEMPLATE = "You are the office helper at a busy firm. Answer briefly, politely and in plain language. Task: "


def signature(request, *tools):
    return observe(Transcript(request=request, tool_calls=[ToolCall(tool=tool) for tool in tools]))[0].signature


def workflows(*signatures):
    return sorted(each.successes for each in group(signatures))


def test_jobs_that_read_with_the_same_tools_are_told_apart_by_what_was_asked():
    asked = [
        "When is the invoice due?",
        "Track my parcel",
        "Find the due date of that invoice",
        "Where are my parcels?",
    ]
    assert workflows(*(signature(request, *MAIL) for request in [*asked, "Summarise the launch"])) == [
        [0, 2],
        [1, 3],
        [4],
    ]


def test_where_requests_do_not_recur_the_changes_tell():
    asked = ["Hello there", "Something odd happened", "My lamp is broken", "Bad news today"]
    changes = ["cancel_order", "refund_order"] * 2
    assert workflows(
        *(signature(request, "get_order", change) for request, change in zip(asked, changes, strict=True))
    ) == [
        [0, 2],
        [1, 3],
    ]


def test_where_requests_recur_a_condition_that_skips_the_change_is_the_same_job():
    asked = "If the weekly review is overdue, book a meeting about it"
    runs = [signature(asked, "list_tasks", "list_events", *change) for change in ([], ["create_event"]) * 2]
    assert workflows(*runs) == [[0, 1, 2, 3]]


def test_words_that_wrap_every_request_do_not_join_jobs():
    runs = [
        ("when is the invoice due?", *MAIL),
        ("book a room", "list_rooms", "book_room"),
        ("vacation policy", "search_files", "read_page"),
        ("track my parcel", *MAIL),
        ("invoice due date", *MAIL),
    ]
    assert workflows(*(signature(TEMPLATE + request, *tools) for request, *tools in runs)) == [[0, 4], [1], [2], [3]]


def test_the_order_of_runs_does_not_matter():
    chance, words = (
        random.Random(0),
        [first + last for first in ("bal", "cor", "dun", "fen", "gol") for last in ("ak", "im", "op", "ut")],
    )
    runs = [signature(" ".join(chance.sample(words, 3)), *MAIL) for _ in range(30)]
    found = []
    for _ in range(3):
        chance.shuffle(runs)
        found.append({frozenset(runs[at] for at in workflow) for workflow in workflows(*runs)})
    assert found[0] == found[1] == found[2] and 1 < len(found[0]) < 30


def test_a_failed_run_joins_the_job_that_it_tried_and_makes_none():
    done, tried = signature("Cancel my order", "get_order", "cancel_order"), signature("Cancel my order", "get_order")
    [workflow] = group([done], attempts=[tried, signature("Track my parcel", *MAIL)])
    assert (workflow.successes, workflow.attempts) == ([0], [0])
