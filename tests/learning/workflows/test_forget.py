from orgchart.actor import operator
from procedures_app.core.text.words import terms
from procedures_app.erasing.forget import forget_runs
from procedures_app.learning.workflows.evidence import evidence_of
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Evidence, EvidenceTotals, Procedure, Run, RunCluster, RunContent
from procedures_app.runs.outcome import label_run
from tests.learning.workflows.runs import refund


def erase_all():
    RunContent.objects.all().delete()
    for run in Run.objects.all():
        forget_runs([run.pk])


def test_a_runs_words_go_when_the_draft_does_not_quote_them(learn, owner):
    procedure = learn(refund("a")).evidence_for
    edit(owner, procedure.pk, procedure.revision, {"description": "Ours."})
    learn(refund("b", "Refund the ukulele", stumble=True))
    words = ["ukulele", "> expired", str(*terms("ukulele"))]

    def stored():
        return str([list(model.objects.values()) for model in (Evidence, EvidenceTotals, RunCluster)])

    assert all(word in stored() for word in words)
    erase_all()
    assert not any(word in stored() for word in words)


def test_counts_and_the_wording_that_runs_shared_outlive_them(learn):
    for number in range(4):
        learn(refund(f"r{number}", stumble=number < 2))
    before = Procedure.objects.get().draft
    erase_all()
    procedure = learn(refund("later")).evidence_for
    assert procedure.draft == before
    assert evidence_of(procedure)["pitfalls"][0]["summary"] == "in 2 of 5 runs"


def test_an_erased_run_can_still_be_relabelled(learn, team):
    learn(refund("a"))
    learn(refund("b"))
    erase_all()
    learn_from_runs([label_run(operator(team), "b", False).pk])
    shown = evidence_of(Procedure.objects.get())
    assert (shown["runs"], shown["failed_runs"]) == (1, 1)
