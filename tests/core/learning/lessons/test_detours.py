from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.transcripts.transcript import ToolCall, Transcript, Turn

EDIT = ToolCall(tool="Edit", arguments={"file_path": "a.py", "old_string": "a", "new_string": "b"}, result="ok")


def shell(command, error=None):
    return ToolCall(tool="Bash", arguments={"command": command}, error=error, result=None if error else "ok")


FAILS, LOOKS, PASSES = shell("make test", "sh: tsc: command not found"), shell("ls bin"), shell("make test")


def calls_lost(*calls, turns=()):
    return [each.detour.calls for each in signs_in(Transcript(tool_calls=calls, turns=turns)).failures]


def test_a_detour_is_the_failed_calls_and_the_search_but_not_the_cure():
    assert calls_lost(FAILS, LOOKS, FAILS, LOOKS, shell("npm install"), PASSES) == [4]


def test_work_that_may_be_about_something_else_is_no_detour():
    assert calls_lost(FAILS, LOOKS, LOOKS) == calls_lost(FAILS, LOOKS, EDIT, PASSES) == [1]
    assert calls_lost(FAILS, *[LOOKS] * 10, PASSES) == [1]
    assert calls_lost(FAILS, LOOKS, PASSES, turns=[Turn(role="user", text="What is in bin?", calls_before=1)]) == [1]


def test_no_call_counts_for_two_failures():
    other = shell("docker ps", "sh: docker: command not found")

    assert calls_lost(FAILS, other, LOOKS, PASSES, shell("docker ps")) == [2, 2]
