"""PowerShell's commands give the steps, failures and lessons that their Bash twins give."""

import pytest

from procedures_app.core.steps.calls import step_calls
from procedures_app.core.steps.commands import shell_commands
from procedures_app.core.steps.edits import edit_of
from procedures_app.core.steps.effects import family
from procedures_app.core.steps.failed import failed_steps
from procedures_app.core.text.powershell import is_powershell
from procedures_app.core.transcripts.transcript import ToolCall, Transcript
from tests.core.learning.lessons.made_up import guide, run

UNKNOWN = "The term '{0}' is not recognized as a name of a cmdlet, function, script file, or executable program."


def ran(command, output="ok", tool="PowerShell"):
    return ToolCall(tool=tool, arguments={"command": command}, result=output)


def failed(command, output):
    return ToolCall(tool="PowerShell", arguments={"command": command}, error=f"Exit code 1\n{output}")


def steps(*calls):
    return step_calls(Transcript(tool_calls=list(calls)))


@pytest.mark.parametrize(
    ("script", "names"),
    [
        (r"& .\scripts\Apply-Db.ps1 -Service Rota", ["Apply-Db.ps1"]),
        (r". .\scripts\deploy.ps1; .\01-seed.ps1; scripts\build.cmd", ["deploy.ps1", "pwsh", "build.cmd"]),
        (r"powershell.exe -NoProfile -ExecutionPolicy Bypass -File .\deploy.ps1 -c x", ["deploy.ps1"]),
        ('pwsh -Command "dotnet build; dotnet test"; cmd /c "npm.cmd ci"', ["dotnet build", "dotnet test", "npm ci"]),
        (r'cd C:\work\; $env:CI="1"; npm test -- --run 2>&1 | select -Last 20', ["npm test"]),
        (r'& "C:\Program Files\Git\git.exe" add . && git checkout -- a\b.cs', ["git add", "git checkout --"]),
        (r".\.venv\Scripts\Activate.ps1; .venv\Scripts\python.exe -m pytest", ["pytest"]),
        ("git commit -m @'\nrm it; don't\n'@\ngit push", ["git commit", "git push"]),
        (
            "dotnet `\r\n  publish # then; rm x\r\n<# rm y #> git stash show stash@{0}",
            ["dotnet publish", "git stash show"],
        ),
        ("if (-not (Test-Path x)) { npm ci } else { Write-Host 'a; rm b'; exit 1 }", ["npm ci"]),
        ("$sha = git rev-parse HEAD; $o = @{ Path='a/b'; Name = 'c' }; $sha.Trim()", ["git rev-parse"]),
        ("gci *.tmp | ? { $_.Length -gt 0 } | % { del $_ }", ["Get-ChildItem", "Remove-Item"]),
        ("function Step { dotnet test }; step; dotnet build | Out-File log.txt", ["dotnet test", "dotnet build"]),
        ("Invoke-RestMethod -Method Post -Uri https://api.example.com/orders/12", ["irm POST /orders/{id}"]),
        ("Get-EC2Instance; remove-item x -WhatIf", ["Get-EC2Instance", "Remove-Item -WhatIf"]),
    ],
)
def test_each_command_that_does_work_is_found(script, names):
    assert [each.name for each in shell_commands(script, "PowerShell")] == names


def test_words_stay_as_typed():
    [command] = shell_commands(r"""Set-Location -Path src\; .\a.ps1 'it''s' "a`"b" C:\x\ 2>$null > o.txt""", "pwsh")
    assert (command.folder, command.words) == ("src\\", (".\\a.ps1", "it's", 'a"b', "C:\\x\\", ">", "o.txt"))


@pytest.mark.parametrize(
    ("script", "twin"),
    [
        ("Get-Content a.txt -Tail 5", "tail -5 a.txt"),
        ("Get-ChildItem -Recurse | Select-String x", "find . | grep x"),
        ("Set-Content -Encoding utf8 a.txt 'hi'", "echo hi > a.txt"),
        ("'hi' | Out-File -FilePath a.txt", "echo hi > a.txt"),
        ("'hi' > a.txt", "echo hi > a.txt"),
    ],
)
def test_work_on_files_is_that_of_its_twin(script, twin):
    mine, its = steps(ran(script), ran(twin, tool="Bash"))
    assert (family(mine.step), mine.acts) == (family(its.step), its.acts)
    assert not edit_of(its) or (edit_of(mine).path, edit_of(mine).new[:2]) == ("a.txt", "hi")


def test_a_cmdlets_verb_says_whether_it_changes_anything():
    script = "Get-Service a; Restart-Service a; Invoke-Pester; irm https://example.com/a"
    assert [each.acts for each in steps(ran(script))] == [False, True, False, False]


@pytest.mark.parametrize("command", [r"& .\a\ship.ps1", ["powershell.exe", "-Command", r"cd a; a\ship.ps1"]])
def test_a_tool_of_any_name_may_run_powershell(command):
    assert [each.step for each in steps(ran(command, tool="shell"))] == ["shell: ship.ps1"]


@pytest.mark.parametrize("script", ["pwsh -c 'a; Get-Item b'", "cat > a.ps1 <<E\nGet-Item b\nE", "a & b", r"\rm a"])
def test_bash_that_only_holds_some_is_not_powershell(script):
    assert not is_powershell(script, "shell")


@pytest.mark.parametrize(
    "error",
    [
        "& : " + UNKNOWN.format(r".\tools\ship.ps1"),
        r".\tools\ship.ps1 : File C:\a\tools\ship.ps1 cannot be loaded because running scripts is disabled",
        "ship.ps1: A parameter cannot be found that matches parameter name 'Fast'.",
    ],
)
def test_an_error_is_blamed_on_the_command_that_it_names(error):
    assert failed_steps(steps(failed(r"dotnet test; & .\tools\ship.ps1 -Fast", error))) == [1]


@pytest.mark.parametrize(
    ("calls", "cure"),
    [
        (
            [ran("pytest; git status", "pytest: " + UNKNOWN.format("pytest")), ran(r".venv\Scripts\pytest.exe")],
            r"Use `.venv\Scripts\pytest.exe` instead.",
        ),
        ([failed("npm test", "jest : " + UNKNOWN.format("jest")), ran("npm ci"), ran("npm test")], "`npm ci` first."),
        ([failed("npm run lint", 'Missing script: "lint"'), ran("Set-Location web; npm run lint")], "Run it in `web`."),
    ],
)
def test_a_failure_that_keeps_coming_back_gives_a_fix(calls, cure):
    [line] = guide([run(*calls)] * 3, "fix")
    assert cure in line


@pytest.mark.parametrize(
    ("error", "setting", "cure"),
    [
        ("error: DATABASE_URL is not set", "$env:DATABASE_URL = 'x'", "Set `$env:DATABASE_URL='x'`."),
        (UNKNOWN.format("pytest"), r".\.venv\Scripts\Activate.ps1", r"Run `.\.venv\Scripts\Activate.ps1` first."),
    ],
)
def test_setting_up_the_shell_can_be_the_cure(error, setting, cure):
    [line] = guide([run(failed("pytest", error), ran(f"{setting}; pytest"))] * 3, "fix")
    assert line.endswith(cure)
