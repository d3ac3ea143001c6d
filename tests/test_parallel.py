import os
import signal
from itertools import count, islice

import pytest

from procedures_app import parallel


@pytest.fixture
def processes(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    with parallel.on_every_core():
        yield


def test_outside_a_command_each_call_is_made_here_and_only_when_it_is_wanted():
    keys = count()
    assert next(parallel.results(os.getpid, ((key, ()) for key in keys))) == (0, os.getpid())
    assert next(keys) == 1


def test_results_and_errors_come_in_order_and_few_calls_are_ahead(processes):
    keys = count()
    found = parallel.results(int, ((key, (str(key) if key < 30 else "no number",)) for key in keys))
    assert list(islice(found, 30)) == [(key, key) for key in range(30)]
    with pytest.raises(ValueError, match="no number"):
        next(found)
    assert next(keys) < 40


def test_a_process_outlives_ctrl_c_and_the_work_of_one_that_is_killed_is_done_here(processes):
    def callers():
        return [pid for _, pid in parallel.results(os.getpid, [(key, ()) for key in range(20)])]

    other = callers()[0]
    os.kill(other, signal.SIGINT)
    assert os.getpid() not in callers()
    os.kill(other, signal.SIGKILL)
    while len(found := callers()) == 20 and os.getpid() not in found:
        pass  # The pool has yet to notice.
    assert found[-1] == os.getpid() and len(found) == 20


def test_a_call_that_is_known_is_not_made_again():
    with parallel.knowing([parallel.Made(str.upper, ("a",), "known"), parallel.made(str.title, "b")]):
        assert list(parallel.results(str.upper, enumerate([("b",), ("a",)]))) == [(0, "B"), (1, "known")]
    assert list(parallel.results(str.upper, [(0, ("a",))])) == [(0, "A")]
