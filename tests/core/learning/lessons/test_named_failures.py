import pytest

from procedures_app.core.learning.lessons.named_failures import errors_quoted, speaks_of
from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.transcripts.transcript import ToolCall, Transcript

VARIOUS = (
    "`python -m pytest` can import the copy in `site-packages`, and then fails with an `AttributeError` or with an "
    "error while importing. Run `export PYTHONPATH=src` first."
)


def failure(command, error, *then):
    calls = [ToolCall(tool="Bash", arguments={"command": command}, error=f"Exit code 1\n{error}")]
    calls += [ToolCall(tool="Bash", arguments={"command": each}, result="ok") for each in then]
    return signs_in(Transcript(tool_calls=calls)).failures[0]


@pytest.mark.parametrize(
    ("line", "errors"),
    [
        ('`make` can fail with "Could not locate `turbo`". Run `bun install` first.', ["Could not locate `turbo`"]),
        ('`a` fails with "Script not found "test"" or "no such task".', ['Script not found "test"', "no such task"]),
        ("`refund` can fail with `Order <id> was already refunded`.", ["was already refunded"]),
        ("If you see 'Lock is held', don't retry; it's “the other job”.", ["Lock is held"]),
        ("On `ModuleNotFoundError: No module named 'x'`, use `uv run`.", ["ModuleNotFoundError: No module named 'x'"]),
        ('Name the branch "feature work", and run `make check`.', []),
        (VARIOUS, []),
        ('"' + ' "a' * 5_000, []),
    ],
    ids=range(8),
)
def test_only_errors_are_taken_from_a_lines_quotes(line, errors):
    assert errors_quoted(line) == errors


def test_an_error_of_the_set_up_is_the_same_failure_from_any_command():
    line = '`bun run lint` can fail with "turbo: command not found". Run `bun install` first.'

    assert speaks_of(line, failure("bun run build", "sh: turbo: command not found"))
    assert not speaks_of(line, failure("bun run lint", "sh: eslint: command not found"))


def test_a_common_error_counts_only_for_the_command_that_the_line_names():
    line = '`pytest` fails with "command not found". Use `uv run pytest`.'

    assert speaks_of(line, failure("pytest -q", "bash: pytest: command not found"))
    assert not speaks_of(line, failure("mypy .", "bash: mypy: command not found"))


def test_a_line_with_various_errors_speaks_of_the_failures_that_its_cure_got_past():
    error = "AttributeError: module 'dateutil' has no attribute 'is_easter'"

    assert speaks_of(VARIOUS, failure("pytest tests", error, "PYTHONPATH=src pytest tests"))
    assert not speaks_of(VARIOUS, failure("pytest tests", error, "TZ=UTC pytest tests"))
    assert not speaks_of(VARIOUS, failure("mypy src", error, "PYTHONPATH=src mypy src"))


def test_a_line_that_quotes_no_error_may_name_the_cure_first():
    line = "Use `make test` instead of `pytest`."

    assert speaks_of(line, failure("pytest", "ModuleNotFoundError: No module named 'shop'", "make test"))
    assert not speaks_of(line, failure("make test", "make: *** No rule to make target 'test'", "pytest"))


def test_a_quote_may_have_labels_that_the_failure_lacks_and_another_name_for_the_interpreter():
    line = "`python` can fail with `loader: error (at <value>): Cannot open shared object <value>`."

    assert speaks_of(line, failure("python3 -c 'import a'", "loader: error (at 3): Cannot open shared object a.so"))
    assert not speaks_of('It says "tsc: command not found".', failure("eslint .", "zsh: command not found: eslint"))
