import pytest

from procedures_app.core.learning.observe.observation import observe
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.transcript import ToolCall, Transcript, Turn
from tests.learning.workflows.sessions import session


def observed(*tasks):
    return observe(read_report(session("s", *tasks)).transcript)


def test_a_session_is_cut_at_each_request_and_the_largest_part_is_the_main_one():
    parts = observed(("Run the linter", ["ruff check ."]), ("Cut a release", ["git tag v1", "git push --tags"]))
    assert [(each.first_call, each.last_call, each.example, each.is_main) for each in parts] == [
        (0, 1, "Run the linter", False),
        (2, 4, "Cut a release", True),
    ]


@pytest.mark.parametrize("reply", ["yes", "Go ahead!", "continue", "no, try again"])
def test_a_short_reply_goes_on_with_the_task(reply):
    [whole] = observed(("Cut a release", ["git tag v1"]), (reply, ["git push --tags"]))
    assert whole.is_whole_run


def test_looking_around_is_no_step():
    [whole] = observed(("Cut a release", ["ls", "grep -r version .", "git tag v1", "cat notes", "git push"]))
    assert [step for step, _ in whole.sequence] == ["Bash: git tag set", "Bash: git push"]


@pytest.mark.parametrize(
    ("reply", "is_a_yes"),
    [("Yes, that is correct", True), ("No, that is not correct", False), ("I can't confirm that", False)],
)
def test_only_a_yes_is_a_confirmation(reply, is_a_yes):
    said = [("user", "Cancel it", 0), ("assistant", "Shall I?", 1), ("user", reply, 1)]
    turns = [Turn(role=role, text=text, calls_before=at) for role, text, at in said]
    [whole] = observe(Transcript(tool_calls=[ToolCall(tool="get_order"), ToolCall(tool="cancel_order")], turns=turns))
    assert ("confirmed\tcancel_order" in whole.facts) == is_a_yes
