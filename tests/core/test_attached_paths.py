import pytest

from procedures_app.core.documents.attached_paths import may_run_commands, problem_with


@pytest.mark.parametrize(
    "path",
    [
        *(".git/config", ".git", "a/b/.Git/hooks/pre-commit", ".git./config", ".git . /config", "GIT~1/config"),
        *(".g\u200cit/config", ".git::$INDEX_ALLOCATION/config", "GI7EBA~1/config", "bare/HEAD", ".hg/hgrc"),
        *(".jj/repo/config.toml", ".claude/settings.json", "CLAUDE~1/settings.json", ".mcp.json", ".envrc"),
        *(".codex/config.toml", ".cursor/hooks.json", ".vscode/tasks.json", ".github/hooks/a.json", "CVS/Root"),
    ],
)
def test_a_path_from_which_a_tool_takes_commands_is_refused(path):
    assert may_run_commands(path) and "could run commands" in problem_with(path)


@pytest.mark.parametrize("path", ["x" * 256, "語" * 86, "ab/" * 166 + "語", "skill.md./a", "._a"])
def test_a_path_that_an_export_cannot_bring_back_is_refused(path):
    assert problem_with(path) and not may_run_commands(path)


@pytest.mark.parametrize(
    "path",
    ["x" * 255, ".gitignore", "git/config", "head.html", "head/a", "cvs/ana.pdf", "notes~", ".github/workflows/ci.yml"],
)
def test_an_ordinary_path_is_accepted(path):
    assert problem_with(path) is None
