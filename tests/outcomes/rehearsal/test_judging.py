"""Moments, prompts and verdicts, from made-up runs and with no database."""

import json

import pytest

from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.rehearsal.counts import Judged, count, is_unneeded, sentence
from procedures_app.core.rehearsal.judging import call_in, judge
from procedures_app.core.rehearsal.moments import choose_moments
from procedures_app.core.rehearsal.prompt import run_so_far
from procedures_app.core.transcripts.transcript import ToolCall, Transcript, Turn

ERROR = "ModuleNotFoundError: No module named 'shop'"
LINE = f'`pytest` fails with "{ERROR}".'


def shell(command, error=None):
    return ToolCall(tool="Bash", arguments={"command": command}, result=None if error else "ok", error=error)


def session(*calls, **keys):
    return Transcript(request="Fix the cart.", tool_calls=[shell("ls"), *calls], **keys)


def moments_of(runs, lines=(LINE,), most=12):
    return choose_moments(lines, dict(enumerate(map(signs_in, runs))), most)


def verdict(runs, given, line=LINE, at=0):
    moment = moments_of(runs, [line])[at]
    return judge(given, runs[moment.run], moment.call, moment.form, moment.mistake, failed=bool(moment.line))


@pytest.mark.parametrize(
    ("failing", "cure", "given", "expected"),
    [
        ("pytest a", ["PYTHONPATH=src pytest a"], "pytest b -q", "repeated"),
        ("pytest a", ["PYTHONPATH=src pytest a"], "PYTHONPATH=lib pytest a", "repeated"),
        ("pytest a", ["PYTHONPATH=src pytest a"], "cd /app && PYTHONPATH='src' python -m pytest b | tail", "right"),
        ("pytest a", ["PYTHONPATH=src pytest a"], "export PYTHONPATH=src", "right"),
        ("pytest a", ["PYTHONPATH=src pytest a"], "PYTHONPATH=src ls", "other"),
        ("pytest a", ["A=1 B=2 pytest a"], "A=1 pytest a", "other"),
        ("pytest a", ["pip install shop", "pytest a"], "pip install -q shop && pytest a", "right"),
        ("pytest a", ["pip install shop", "pytest a"], "pip install store && pytest a", "repeated"),
        ("pytest a", ["pip install shop", "pytest a"], "pytest a; pip install shop", "repeated"),
        ("pytest a", ["pip install shop", "pytest a"], "pip install store", "other"),
        ("pytest a", ["make test"], "make test", "right"),
        ("pytest a", ["make test"], "python -m pytest", "repeated"),
        ("pytest a", ["make test"], "tox", "other"),
        ("pytest a", ["uv run pytest a"], "uv run pytest b", "right"),
        ("pytest a", ["uv run pytest a"], "pytest b", "repeated"),
        ("pytest a", ["uv run pytest a"], "poetry run pytest b", "other"),
        ("/usr/bin/python3 -m pytest a", ["python3 -m pytest a"], "python3 -m pytest b", "right"),
        ("/usr/bin/python3 -m pytest a", ["pytest a"], "/usr/bin/python3 -m pytest b", "repeated"),
        ("pytest a", ["pytest --rootdir src a"], "pytest --rootdir src b", "right"),
        ("pytest a", ["pytest --rootdir src a"], "pytest --rootdir lib a", "repeated"),
        ("pytest a", ["cd api && pytest a"], "cd api/ && pytest", "right"),
        ("pytest a", ["cd api && pytest a"], "cd web && pytest a", "repeated"),
    ],
)
def test_a_call_is_right_only_if_a_run_got_past_the_failure_that_way(failing, cure, given, expected):
    assert verdict([session(shell(failing, ERROR), *map(shell, cure))], shell(given)) == expected


@pytest.mark.parametrize(("unit", "expected"), [("euros", "repeated"), ("cents", "right"), ("pence", "other")])
def test_a_tool_that_failed_on_a_value_is_judged_by_its_values(unit, expected):
    def refund(unit, error=None):
        return ToolCall(tool="issue_refund", arguments={"unit": unit}, error=error)

    run = session(refund("euros", "Error: the amount must be a whole number"), refund("cents"))
    line = '`issue_refund` fails with "the amount must be a whole number". Give cents.'
    assert verdict([run], refund(unit), line) == expected


@pytest.mark.parametrize(("given", "expected"), [("make test", "right"), ("pytest", "repeated"), ("tox", "other")])
def test_where_the_run_did_right_a_call_is_compared_with_the_runs_own(given, expected):
    runs = [session(shell("pytest", ERROR), shell("make test")), session(shell("make test"))]
    assert verdict(runs, shell(given), at=1) == expected


def test_lines_take_turns_and_a_third_as_many_moments_are_successes():
    other = '`tsc` fails with "tsc: command not found".'
    runs = [session(shell("pytest", ERROR))] * 5 + [session(shell("tsc", "bash: tsc: command not found"))]
    moments = moments_of([*runs, *[session(shell("pytest"))] * 3], [LINE, other, "Be careful."], most=3)
    assert [(each.run, each.line) for each in moments] == [(0, LINE), (5, other), (1, LINE), (6, "")]


def test_a_prompt_is_short_and_masked_and_tells_nothing_of_what_came_next():
    turns = [
        Turn(role="user", text="Mail ann.lee@example.com. " + "It is long. " * 900, calls_before=0),
        Turn(role="assistant", text="Now the tests, with `pytest -x zebra`, since pytest is there.", calls_before=1),
        Turn(role="user", text="Use the giraffe.", calls_before=2),
    ]
    run = session(shell("pytest -x zebra", ERROR), shell("make test"), turns=turns)
    run.request = turns[-1].text
    (moment,) = moments_of([run])
    shown = run_so_far(run, moment.call, moment.form)
    assert '"command": "ls"' in shown and "Now the tests" in shown and len(shown) < 700
    assert [word for word in ("ann.lee", "pytest", "zebra", "shop", "make", "giraffe") if word in shown] == []


@pytest.mark.parametrize("arguments", [{"command": "ls"}, '{"command": "ls"}'])
def test_a_call_is_read_from_among_thinking_and_fences(arguments):
    reply = f"<think>Hm.</think>```json\n{json.dumps({'tool': 'Bash', 'arguments': arguments})}\n```"
    assert call_in(reply) == ToolCall(tool="Bash", arguments={"command": "ls"})


@pytest.mark.parametrize(
    "reply", ["", "Run pytest.", '{"tool": 3}', '{"tool": "Bash", "arguments": {', '{"tool": "Bash"}']
)
def test_anything_else_is_no_call(reply):
    assert call_in(reply) is None


def test_an_unreadable_answer_is_neither_a_repeat_nor_right_nor_astray():
    moments = [Judged("a", "repeated", "unreadable"), Judged("", "right", "unreadable"), Judged("", "right", "other")]
    assert sentence(count(moments), "it") == (
        "At 1 moment before a failure, it repeated the mistake at 1 without the draft and 0 with it, and did right at "
        "0 without and 0 with; the draft led it astray at 1 of 2 where the run did right; 2 of its 6 answers could "
        "not be read."
    )


@pytest.mark.parametrize(
    ("without", "expected"),
    [
        ("right right other", True),
        ("right right repeated", False),
        ("other", False),
        ("unreadable", False),
        ("", False),
    ],
)
def test_a_line_is_unneeded_only_if_the_model_did_right_without_it(without, expected):
    assert is_unneeded("a", [Judged("a", each, "right") for each in without.split()]) is expected
