from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure
from tests.cast import published
from tests.learning.workflows.runs import refund


def test_each_step_and_pitfall_is_counted_and_linked_to_its_calls(learn):
    learn(refund("a"))
    learn(refund("b", stumble=True))
    shown = evidence_of(Procedure.objects.get())
    assert [step["summary"] for step in shown["steps"]] == ["in 2 of 2 runs"] * 2
    assert shown["steps"][1]["links"] == [{"run": "b", "call": 2}, {"run": "a", "call": 1}]
    [pitfall] = shown["pitfalls"]
    assert (pitfall["summary"], pitfall["links"]) == ("in 1 of 2 runs", [{"run": "b", "call": 1}])


def test_a_persons_draft_is_offered_new_pitfalls_and_its_own_words_get_no_count(learn, owner):
    procedure = learn(refund("a")).evidence_for
    steps = [{"title": "Smile"}, {"title": "Either", "tools": ["get_order", "refund_order"]}]
    edit(owner, procedure.pk, procedure.revision, {"steps": steps, "pitfalls": ["Be kind."]})
    shown = evidence_of(learn(refund("b", stumble=True)).evidence_for)
    assert [part["runs"] for part in shown["steps"] + shown["pitfalls"]] == [None, 2, None]
    assert "expired" in shown["suggested_pitfalls"][0]["text"]


def test_a_procedure_with_no_runs_has_none(owner):
    shown = evidence_of(published(owner))
    assert (shown["runs"], shown["steps"][0]["runs"]) == (0, 0)
