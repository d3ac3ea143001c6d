from itertools import permutations

import pytest

from procedures_app.models import Procedure, Run
from tests.core.transcripts.logs import WORK, session
from tests.core.transcripts.writers import WRITERS
from tests.runs.sending import send

MORE = [("make smoke", "ok")]
ORIGINAL = session("original", commands=WORK * 2)
COPY = session("copy", commands=[], after=ORIGINAL)
FORK = session("fork", commands=MORE, after=ORIGINAL[:5])
RESUMED = session("resumed", commands=MORE, after=ORIGINAL[5:])  # As after compaction: it begins in the middle.


def counted():
    return sum(run.calls - run.copied_calls for run in Run.objects.all())


@pytest.mark.parametrize(
    "sessions", [*list(permutations([ORIGINAL, COPY, FORK, RESUMED]))[::4], (RESUMED, FORK, COPY, ORIGINAL)]
)
def test_each_call_counts_once_in_whichever_order_sessions_arrive(owner, sessions):
    send(owner, *sessions)
    assert counted() == 6
    assert Run.objects.filter(copy_of=None).count() == 1


def test_two_copies_of_a_session_are_one_run_of_its_draft(owner):
    send(owner, ORIGINAL, COPY, session("another", commands=[], after=ORIGINAL), success=True)
    assert Procedure.objects.get(kind="workflow").totals.runs == 1
    assert {str(run.copy_of) for run in Run.objects.exclude(copy_of=None)} == {"original"}


def test_a_session_that_grows_past_its_fork_still_counts_once(owner):
    send(owner, ORIGINAL[:3], FORK, ORIGINAL)
    assert (counted(), Run.objects.get(run_id="fork").copied_calls) == (5, 2)


def test_two_runs_that_do_exactly_the_same_are_no_copies(owner):
    counting = WRITERS["claude code"]("Ship it", [("Bash", {"command": "make"}, "ok", False)])
    send(owner, session("a"), session("b"), *([line | {"sessionId": name} for line in counting] for name in "cd"))
    assert list(Run.objects.values_list("copy_of", flat=True)) == [None] * 4


def test_another_team_may_have_the_same_session(owner, outsider):
    send(owner, ORIGINAL)
    send(outsider, COPY)
    assert counted() == 8
