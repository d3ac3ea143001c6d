"""Reading takes work and memory in step with the input. Work is counted in lines of Python."""

import sys
import tracemalloc
from contextlib import suppress

import pytest

from orgchart.errors import Refusal
from procedures_app.core.transcripts.reading import read_report
from procedures_app.runs.skills import loaded_as_skills
from tests.core.transcripts.growing import SEEDS, grown
from tests.core.transcripts.writers import WRITERS

FEW, MANY = 40, 160
MOST_GROWTH = 1.5 * MANY / FEW


def cost(read, data):
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        return count

    before = sys.gettrace()
    tracemalloc.start()
    sys.settrace(count)
    try:
        with suppress(Refusal):
            read(data)
        return lines, tracemalloc.get_traced_memory()[1]
    finally:
        sys.settrace(before)
        tracemalloc.stop()


def assert_in_step(make, read=read_report):
    (few_lines, few_bytes), (lines, size) = (cost(read, make(times)) for times in (FEW, MANY))
    assert lines < MOST_GROWTH * few_lines
    assert size < MOST_GROWTH * few_bytes + 100_000


@pytest.mark.parametrize("name", SEEDS)
def test_a_run_that_grows_in_a_random_place_costs_in_step(name):
    assert_in_step(lambda times: grown(name, 0, times))


def test_many_calls_in_one_reply_cost_in_step():
    def reply(times):
        calls = [{"id": f"c{number}", "function": {"name": "find"}} for number in range(5 * times)]
        results = [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in reversed(calls)]
        return [{"role": "assistant", "tool_calls": calls}, *results]

    assert_in_step(reply)


def test_many_skills_in_the_result_of_a_long_call_cost_in_step():
    def report(times):
        result = " ".join(f"proclib: skill-{number} version 1" for number in range(times))
        call = {"tool": "grep", "arguments": {"pattern": "a" * 500 * times}, "result": result}
        return read_report({"tool_calls": [call]})

    assert_in_step(report, lambda each: loaded_as_skills(None, each))


def test_a_megabyte_that_is_nearly_base64_is_read():
    result = {"data": "\n" * 10**6 + "!"}
    assert read_report({"tool_calls": [{"tool": "get", "result": result}]}).transcript.tool_calls[0].result == result


@pytest.mark.parametrize(
    ("name", "filler", "rewind"),
    [
        ("gemini cli", {"type": "info"}, {"$rewindTo": "last"}),
        ("copilot cli", {"type": "abort"}, {"type": "session.snapshot_rewind", "data": {"upToEventId": "last"}}),
    ],
)
def test_a_long_session_with_many_rewinds_is_read(name, filler, rewind):
    lines = [*WRITERS[name]("Ship it", []), *[filler] * 10_000, *[filler | {"id": "last"}, rewind] * 10_000]
    assert read_report(lines).rewound == 10_000
