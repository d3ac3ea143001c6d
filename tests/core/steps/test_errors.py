import pytest

from procedures_app.core.steps.calls import step_calls
from procedures_app.core.steps.errors import blamed, error_of, suspects
from procedures_app.core.transcripts.transcript import ToolCall, Transcript

TRACEBACK = 'Exit code 1\nTraceback (most recent call last):\n  File "/app/{}", line 3\nImproperlyConfigured: no apps'


def steps(line, error):
    return step_calls(Transcript(tool_calls=[ToolCall(tool="Bash", arguments={"command": line}, error=error)]))


@pytest.mark.parametrize(
    ("line", "error", "command"),
    [
        ("rm db.sqlite3 && python manage.py migrate", TRACEBACK.format("manage.py"), "manage.py migrate"),
        ("rm db.sqlite3 && python manage.py migrate", "rm: cannot remove 'db.sqlite3'", "rm"),
        ("python seed.py && python report.py", TRACEBACK.format("report.py"), "report.py"),
        ("git stash && python -c 'import app' && git stash pop", TRACEBACK.format("<string>"), "python"),
        ("npm test && git push", "Exit code 128\nfatal: no upstream branch", "git push"),
        ("make gen && pytest", "bash: line 1: pytest: command not found", "pytest"),
        ("make gen && pytest", "zsh:1: command not found: make", "make gen"),
        ("mkdir out; python -m pytest", "/usr/bin/python: No module named pytest", "pytest"),
    ],
)
def test_the_command_that_failed_is_blamed(line, error, command):
    assert [each.command.name for each in suspects(steps(line, error))] == [command]
    assert blamed(steps(line, error)).command.name == command


@pytest.mark.parametrize(
    ("line", "output", "has_failed"),
    [
        ("make site | tail", "ModuleNotFoundError: No module named 'yaml'", True),
        ("npm install | tail", "npm error EACCES: permission denied", True),
        ("tree | head", "bash: line 1: tree: command not found", True),
        ("cat build.log | tail", "ModuleNotFoundError: No module named 'yaml'", False),
    ],
)
def test_a_failure_behind_a_pipe_is_seen_unless_the_command_only_shows_it(line, output, has_failed):
    calls = [ToolCall(tool="Bash", arguments={"command": line}, result=output)]
    assert bool(error_of(step_calls(Transcript(tool_calls=calls)))) == has_failed


def test_no_step_is_suspected_when_changing_folder_failed():
    assert suspects(steps("cd web && npm test", "bash: line 1: cd: web: No such file or directory")) == []
