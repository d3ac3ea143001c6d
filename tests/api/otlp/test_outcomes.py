"""Outcomes that are read from spans as they arrive."""

from procedures_app.models import Run
from tests.api.otlp.sending import after, label, send
from tests.backups.everything import tables_holding
from tests.core.transcripts.samples import TRACE, chat_span, span, tool_span
from tests.core.transcripts.test_given_outcomes import ERROR, evaluated, evaluation

WORK = [chat_span(2, "Refund W1"), tool_span(3, "get_order"), tool_span(4, "refund")]


def outcome(api):
    after(seconds=11)
    shown = api("curate").get(f"/runs/{TRACE}").json()
    return shown["success"], shown["outcome_source"], shown["outcome_reason"]


def turn(trace, start, **root):
    spans = [span(1, {"session.id": "chat"}, trace=trace, **root), chat_span(2, f"Refund W{start}", trace=trace)]
    return [each | {"startTimeUnixNano": str(start)} for each in [*spans, tool_span(3, "refund", trace=trace)]]


def test_a_roots_error_is_a_failure_until_an_evaluation_or_a_label_says_otherwise(sender, api):
    send(sender, span(1, {}, **ERROR), *WORK)
    assert outcome(api) == (False, "given", "The trace's root ended in an error.")
    send(sender, span(9, {}, **evaluated(evaluation("pass", **{"gen_ai.evaluation.explanation": "Zanzibar"}))))
    assert outcome(api) == (True, "given", "The trace's scores say so.")
    assert Run.objects.get().status == "learned" and tables_holding("Zanzibar") == []
    label(sender, TRACE, False)
    assert outcome(api) == (False, "given", "")


def test_a_failed_trace_that_is_no_agents_is_no_run(sender):
    send(sender, span(1, {"http.route": "/cart"}, **ERROR))
    after(seconds=11)
    assert not Run.objects.exists()


def test_a_conversation_that_goes_on_after_an_error_has_not_failed(sender, api):
    send(sender, *turn(TRACE, 100, **ERROR))
    assert outcome(api)[0] is False
    send(sender, *turn("b" * 32, 200))
    assert outcome(api) == (None, None, "")
    send(sender, span(9, {}))  # A late span of the turn that failed.
    assert outcome(api) == (None, None, "")
    assert Run.objects.values_list("status", "calls").get() == ("waiting", 2)
