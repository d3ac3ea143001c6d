from procedures_app.core.mining.grouping import best_job
from procedures_app.core.mining.observation import observe
from procedures_app.core.runs.transcript import ToolCall, Transcript

TEMPLATE = "You are the office helper at a busy firm. Answer briefly, politely and in plain language. Task: "


def sketch(request, *tools):
    return observe(Transcript(request=request, tool_calls=[ToolCall(tool=tool) for tool in tools])).sketch


def test_jobs_that_read_with_the_same_tools_are_told_apart_by_what_was_asked():
    tools = ("search_mail", "read_mail")
    jobs = {"bill": [sketch("When is the invoice due?", *tools)], "post": [sketch("Track my parcel", *tools)]}
    asked = ("Find the due date of that invoice", "Where are my parcels?", "Summarise the launch thread")
    assert [best_job(sketch(request, *tools), jobs) for request in asked] == ["bill", "post", None]


def test_the_same_request_with_another_change_is_another_job():
    jobs = {"cancel": [sketch("Sort out my order", "get_order", "cancel_order")]}
    assert best_job(sketch("Sort out my order", "get_order", "refund_order"), jobs) is None


def test_words_that_wrap_every_request_do_not_join_jobs():
    jobs = {
        "bill": [sketch(TEMPLATE + "when is the invoice due?", "search_mail", "read_mail")],
        "meet": [sketch(TEMPLATE + "book a room", "list_rooms", "book_room")],
        "leave": [sketch(TEMPLATE + "vacation policy", "search_files", "read_page")],
    }
    assert best_job(sketch(TEMPLATE + "track my parcel", "search_mail", "read_mail"), jobs) is None
    assert best_job(sketch(TEMPLATE + "invoice due date", "search_mail", "read_mail"), jobs) == "bill"
