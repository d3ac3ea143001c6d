import pytest

from procedures_app.core.learning import facts
from procedures_app.core.learning.forgetting import RemainingEvidence, wording
from procedures_app.core.learning.tally import Tally
from procedures_app.core.outcomes import following

# As databases hold them. The evidence of an expired run cannot be made again, so none of these may change.
STORED = {
    "run": facts.Ran(),
    "episode": facts.WasAnEpisode(),
    "routine": facts.WasARoutine(),
    "conversation": facts.WasAConversation(),
    "ordered": facts.OrderedABypass(),
    "word\trefund": facts.AskedWith(word="refund"),
    "skill\tpdf": facts.LoadedSkill(name="pdf"),
    "took\t2\tS": facts.OnPath(place=2, step="S"),
    "step\tS": facts.Took(step="S"),
    "family\tS": facts.TookOneOf(step="S"),
    "acts\tS": facts.Acted(step="S"),
    "repeats\tS": facts.Repeated(step="S"),
    "background\tS": facts.LookedAround(step="S"),
    "confirmed\tS": facts.Confirmed(step="S"),
    "withheld\tS": facts.Withheld(step="S"),
    "empty\tS": facts.ReturnedNothing(step="S"),
    "each\tS\tid": facts.Varied(step="S", argument="id"),
    "argument\tS\tid\tstring": facts.Passed(step="S", argument="id", type="string"),
    "source\tS\tid\tresult\tT\tkey": facts.GotValue(step="S", argument="id", source="result", origin="T", field="key"),
    "choice\tS\tmode\tfast": facts.Chose(step="S", argument="mode", option="fast"),
    "value\tS\tlimit\t5": facts.PassedValue(step="S", argument="limit", value="5"),
    "was\tS\tstatus\topen": facts.FoundState(step="S", field="status", value="open"),
    "state\tS\tstatus\tshut": facts.LeftState(step="S", field="status", value="shut"),
    "command\tS\tmake all": facts.TypedCommand(step="S", text="make all", place=0),
    "file\tS\ta.py\t1": facts.WroteFile(step="S", text="a.py", place=1),
    "filtered\tS\t0": facts.Filtered(step="S", place=0),
    "folder\tS\tsrc": facts.RanIn(step="S", folder="src"),
    "edit\ta.py\t\tb": facts.Edited(path="a.py", old="", new="b"),
    "line\ta.yml\t3+4\tb: c": facts.WroteLine(path="a.yml", number=3, indent=4, text="b: c"),
    "code\tlibrary\tnumpy": facts.UsedInCode(sort="library", name="numpy"),
    "error\tS\tno": facts.MetError(step="S", message="no"),
    "quoted\tS\tno\tno way": facts.MetExactError(step="S", message="no", exact="no way"),
    "fixed\tS\tno\tadded\t-f": facts.Fixed(step="S", message="no", how="added", what="-f"),
    "before\tS\tT": facts.CameBefore(step="S", later="T"),
    "not\tfamily\tS": facts.Lacked(its_kind="family", step="S"),
}


def test_each_kind_of_fact_keeps_its_stored_form():
    assert [fact.key for fact in STORED.values()] == list(STORED)
    assert {key: facts.fact_in(key) for key in STORED} == STORED


def test_what_a_run_did_with_a_version_keeps_its_stored_form():
    made = [following.MadeCalls(3), following.Did(0), following.FailedAt(1), following.Added("S")]
    keys = [following.key_of(fact, success=True) for fact in [*made, following.AddedAfter("S", -1, "")]]
    parts = ["calls\t3", "done\t0", "failed\t1", "added\tS", "after\tS\t-1\t"]
    assert keys == [f"success\t{each}" for each in parts]
    assert following.key_of(facts.Ran(), success=False, self_reported=True) == "said failure\trun"


def test_a_tab_in_a_field_cannot_shift_the_others():
    assert facts.fact_in(facts.Edited("a\tb", "c\n", "d").key) == facts.Edited("a b", "c", "d")


@pytest.mark.parametrize("key", ["uses\tS\tzqxjk", "line\ta.yml\t3\tzqxjk", "step\tS\tzqxjk"])
def test_a_fact_that_only_an_earlier_release_knew_is_passed_over_and_still_erased(key):
    assert facts.fact_in(key) is None and "zqxjk" in wording(key)
    assert not Tally({key: 2}).of(facts.WroteLine) and not Tally({key: 2}).of(facts.Took)
    remainder = RemainingEvidence(steps={"S", "zqxjk"}, facts=set(), examples=set(), counts={key: 2})
    assert not remainder.keeps(key, is_erased=True) and not remainder.keeps(key, is_erased=False)


def test_a_tally_finds_facts_by_their_fields_commonest_first():
    rare, usual, other = facts.MetError("S", "a"), facts.MetError("S", "b"), facts.MetError("T", "a")
    tally = Tally({rare.key: 1, usual.key: 3, other.key: 2, "run": 4})
    assert list(tally.of(facts.MetError, step="S").items()) == [(usual, 3), (rare, 1)]
    assert list(tally.of(facts.MetError, message="a")) == [other, rare]
    assert tally.runs == 4 and rare in tally and facts.Took("S") not in tally
