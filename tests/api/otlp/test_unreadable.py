"""A trace that cannot become a run shows as a failed one."""

import pytest

from procedures_app.core import limits
from procedures_app.models import Run
from tests.api.otlp.sending import ROOT, after, asks, gets, label, model_span, says, send, tools
from tests.core.transcripts.samples import TRACE, span, tool_span

NO_CONTENT = span(2, {"gen_ai.operation.name": "chat"})


@pytest.mark.parametrize(
    ("spans", "advice"),
    [
        ([ROOT, NO_CONTENT], "CAPTURE_MESSAGE_CONTENT=span_only"),
        ([span(1, {"ai.operationId": "ai.streamText"})], "record content"),
        ([span(1, {"gen_ai.request.model": "any"})], "record content"),
        ([span(1, {"gen_ai.operation.name": "chat", "gen_ai.input.messages": '[{"role": "us'})], "whole messages"),
        ([model_span(1, [says("user", "Hi"), asks("a", "1"), gets("ok", "1")], asks("b"))], "Start a span of your own"),
        ([ROOT, tool_span(2, "two\nlines")], "one line"),
        ([ROOT, *(tool_span(number, "a") for number in range(2, 6))], "at most 3 tool calls. Start a new trace"),
    ],
)
def test_it_shows_under_runs_with_what_to_change(sender, api, owner, client, monkeypatch, spans, advice):
    monkeypatch.setattr(limits, "RUN_TOOL_CALLS", 3)
    send(sender, *spans)
    after(seconds=10)
    [run] = api("curate").get("/runs?status=failed").json()["results"]
    assert run["id"] == TRACE and advice in run["reason"]
    assert sender.get(f"/runs/{TRACE}").json()["reason"] == run["reason"]
    client.force_login(owner.user)
    for page in "", f"{Run.objects.get().pk}/":
        text = client.get(f"/admin/procedures_app/run/{page}", follow=True).text
        assert advice in text and "erased or have expired" not in text


@pytest.mark.parametrize(
    "attributes",
    [
        {"http.method": "GET", "session.id": "1"},
        {"gen_ai.operation.name": "embeddings", "gen_ai.request.model": "any"},
        {"openinference.span.kind": "EMBEDDING", "input.value": "A page to index"},
        {"ai.operationId": "ai.embed"},
    ],
)
def test_a_services_other_traces_do_not(sender, attributes):
    send(sender, span(1, attributes))
    after(seconds=10)
    assert not Run.objects.exists()


def test_a_label_leaves_its_reason_and_later_spans_make_it_a_run(sender):
    send(sender, span(1, {}), NO_CONTENT)
    after(seconds=10)
    answer = label(sender, TRACE, False).json()
    assert answer["status"] == "failed" and "span_only" in answer["reason"]
    send(sender, tool_span(3, "get_order"))
    after(seconds=10)
    assert tools(success=False, is_unreadable=False) == ["get_order"]


def test_only_its_sender_may_report_a_run_in_its_place(api):
    ann, run = api("report", person="ann@example.com"), {"id": TRACE, "tool_calls": [{"tool": "a"}]}
    send(ann, ROOT, NO_CONTENT)
    after(seconds=10)
    assert api("report").post("/runs", run).status_code == 409
    assert ann.post("/runs", run).status_code == 200
    assert tools(success=True) == ["a"]


def test_spans_that_found_no_room_are_counted_on_the_run_or_are_its_reason(sender, monkeypatch):
    other, large = "ab" * 16, {"result": "a" * 1500}
    monkeypatch.setattr("procedures_app.runs.traces.limits.REQUEST_BYTES", 1500)
    send(sender, ROOT, tool_span(2, "small"), tool_span(3, "large", **large))
    send(sender, span(1, {}, trace=other), tool_span(3, "large", trace=other, **large))
    after(seconds=10)
    assert tools() == ["small"]
    assert list(Run.objects.get(run_id=TRACE).transcript().unread.values()) == [1]
    assert "over the limit" in Run.objects.get(run_id=other, status="failed").reason
