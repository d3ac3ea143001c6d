"""A label for a trace that has been sent and is not yet a run."""

from procedures_app.models import Run, Trace
from procedures_app.runs import trace_runs
from tests.api.otlp.sending import ROOT, after, label, send, tools
from tests.cast import Api
from tests.core.transcripts.samples import TRACE, span, tool_span


def test_it_is_kept_for_the_run_and_outranks_the_spans(sender):
    send(sender, ROOT, tool_span(2, "get_order"))
    assert label(sender, TRACE, True).status_code == 200
    answer = label(sender, TRACE, False).json()
    assert (answer["id"], answer["status"]) == (TRACE, "pending")
    after(seconds=5)
    assert not Run.objects.exists()
    after(seconds=5)
    assert tools(success=False, is_labelled=True) == ["get_order"]


def test_a_late_span_does_not_undo_a_correction(sender):
    send(sender, ROOT, tool_span(2, "get_order"))
    label(sender, TRACE, True)
    after(seconds=10)
    label(sender, TRACE, False)
    send(sender, tool_span(3, "refund"))
    after(seconds=10)
    assert tools(success=False) == ["get_order", "refund"]


def test_one_that_comes_while_the_worker_reads_the_trace_is_not_lost(sender, monkeypatch):
    read_trace = trace_runs.read_trace

    def read_slowly(spans):
        monkeypatch.setattr(trace_runs, "read_trace", read_trace)
        assert label(sender, TRACE, False).status_code == 200
        return read_trace(spans)

    monkeypatch.setattr(trace_runs, "read_trace", read_slowly)
    send(sender, ROOT, tool_span(2, "get_order"))
    after(seconds=10)
    assert tools(success=False) == ["get_order"]


def test_only_the_sender_and_curators_may_give_it(team, api, outsider):
    ann = api("report", person="ann@example.com")
    unknown = label(ann, TRACE)
    send(ann, span(1, {}), tool_span(2, "get_order"))
    for stranger in api("report"), api("report", person="bob@example.com"), Api(outsider, "report,curate"):
        refused = label(stranger, TRACE)
        assert (refused.status_code, refused.json()) == (404, unknown.json())
    assert label(api("use", person="ann@example.com"), TRACE).status_code == 403
    assert Trace.objects.get().label is None
    assert label(ann, TRACE, False).status_code == label(api("curate"), TRACE).status_code == 200
    after(seconds=10)
    assert tools(success=True, person="ann@example.com") == ["get_order"]
    assert team.audit_events.filter(action="run.label").count() == 1


def test_a_labelled_trace_that_is_no_agents_says_so(sender):
    send(sender, span(1, {"http.method": "GET"}))
    after(seconds=10)
    label(sender, TRACE)
    after(seconds=0)
    assert "no span of a model or a tool" in Run.objects.get(success=True, status="failed").reason
