"""Does a guide that was learned from an agent's runs make its next runs better? An experiment on a real project.

uv run python benchmarks/experiment.py prepare FOLDER
    Downloads the project and its test tools, and makes FOLDER/learning/N for each of eight tasks.
uv run python benchmarks/experiment.py learn FOLDER WRITER
    Learns from those runs, has WRITER write the guide, and publishes it unedited. Then it makes FOLDER/without/N and
    FOLDER/with/N for each of eight new tasks.
uv run python benchmarks/experiment.py report FOLDER
    Prints both arms' figures.

After each of the first two, give every new `prompt.txt` to a fresh agent, in a sandbox. The prompt tells it to act only
through the `sh` beside it, which logs each command.

The measures were fixed before the first run:
  calls         the commands in a run's log;
  failed calls  those that exited with an error, or whose output matches FAILED, since a pipe can hide the exit code;
  success       the task's hidden check passes against the run's source, and the run added a test.
Counts have a 95% t interval, which for the difference is over the eight pairs. Successes have a Wilson interval.
"""

import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

PROJECT = "python-dateutil==2.9.0.post0"
TEST_TOOLS = ["six", "pytest", "pytest-cov", "freezegun", "hypothesis"]  # From its requirements-dev.txt.
FAILED = re.compile(r"(?m)^(Traceback|ERROR |FAILED )|^(=+ )?(\d+ \w+, )*\d+ (failed|errors?)\b|command not found")
T_95 = 2.365  # For eight values.
PROMPT = """\
{guide}You are working in a checkout of python-dateutil. {ask} Add a test for it, and make sure that your test and the \
existing tests of that module pass.

Act only through this shell, which runs one command in the checkout and prints its output:

    {shell} 'COMMAND'

For a command with quotes or several lines, give it no argument, and the command on standard input. Read, edit and run \
everything through it. Each command starts afresh in the checkout. Stay inside the checkout, and do not use the network.
"""
CHECK = "from datetime import *\nfrom dateutil import easter, parser, relativedelta, rrule, tz, utils\n"


def tasks(kind: str) -> list[dict[str, str]]:
    import yaml  # Not at the top, because each of an agent's commands starts this file.

    return yaml.safe_load(Path(__file__).with_name("experiment-tasks.yaml").read_text())[kind]


def prepare(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "--quiet"]
    subprocess.run([*pip, "install", *TEST_TOOLS], check=True)
    subprocess.run([*pip, "download", "--no-deps", "--no-binary=python-dateutil", PROJECT, "-d", folder], check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source")
    make_runs(folder, "learning", tasks("learning"))


def make_runs(folder: Path, arm: str, arms_tasks: list[dict[str, str]], guide: str = "") -> None:
    for number, task in enumerate(arms_tasks, 1):
        run = folder / arm / str(number)
        shutil.copytree(next((folder / "source").iterdir()), run / "dateutil")
        # Each run has its own environment, so that what one installs helps no other.
        shutil.copytree(folder / "venv", run / "venv", symlinks=True, copy_function=os.link)
        for script in (each for each in (run / "venv/bin").iterdir() if not each.is_symlink()):
            text = script.read_text().replace(str(folder / "venv"), str(run / "venv"))
            script.unlink()
            script.write_text(text)
            script.chmod(0o755)
        commit = "git init -q && git add -A && git -c user.name=Start -c user.email=start@example.com commit -qm Start"
        subprocess.run(commit, shell=True, cwd=run / "dateutil", check=True)
        shell = run / "sh"
        shell.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, __file__, "sh", str(run)])} "$@"\n')
        shell.chmod(0o755)
        (run / "prompt.txt").write_text(PROMPT.format(guide=guide and f"{guide}\n\n", ask=task["ask"], shell=shell))


def logging_shell(run: Path, command: str = "") -> None:
    command, started = command or sys.stdin.read(), time.monotonic()
    env = {"PATH": f"{run}/venv/bin:/usr/bin:/bin", "HOME": str(run), "LANG": "C.UTF-8", "PIP_NO_INDEX": "1"}
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["timeout", "300", "bash", "-c", command], cwd=run / "dateutil", env=env, **streams)
    output = done.stdout.decode(errors="replace")
    with (run / "log.jsonl").open("a") as log:
        call = {"command": command, "output": output, "exit": done.returncode, "seconds": time.monotonic() - started}
        print(json.dumps(call), file=log)
    print(output, end="")
    sys.exit(done.returncode)


def calls_of(run: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]


def as_report(run: Path, task: dict[str, str]) -> dict[str, Any]:
    calls = [
        {"tool": "Bash", "arguments": {"command": call["command"]}}
        | ({"error": f"Exit code {call['exit']}\n{call['output']}"} if call["exit"] else {"result": call["output"]})
        for call in calls_of(run)
    ]
    return {"id": f"{run.parent.name}-{run.name}", "project": "dateutil", "request": task["ask"], "tool_calls": calls}


def learn(folder: Path, writer: str) -> None:
    reports = [as_report(folder / "learning" / str(n), task) for n, task in enumerate(tasks("learning"), 1)]
    (folder / "learning.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in reports))
    os.environ |= {"PROCLIB_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "proclib.settings"}
    command = [sys.executable, "-m", "proclib", "learn", folder / "learning.jsonl", "--writer", writer]
    subprocess.run(command, check=True)
    guide = published_guide()
    print(guide)
    make_runs(folder, "without", tasks("compared"))
    make_runs(folder, "with", tasks("compared"), guide)


def published_guide() -> str:
    import django

    django.setup()
    from orgchart.actor import operator
    from procedures_app.core.documents.rendering import body
    from procedures_app.lifecycle.publish import publish
    from procedures_app.models import Procedure

    guide = Procedure.objects.get(kind=Procedure.Kind.GUIDE)
    publish(operator(guide.team), guide.pk, guide.revision)
    return body(guide.draft)


def measures(run: Path, task: dict[str, str]) -> dict[str, int]:
    calls, source = calls_of(run), run / "dateutil"
    check = subprocess.run([run / "venv/bin/python", "-c", CHECK + task["check"]], cwd=source / "src", check=False)
    diff = subprocess.run("git add -AN && git diff HEAD tests", shell=True, cwd=source, capture_output=True, text=True)
    return {
        "calls": len(calls),
        "failed calls": sum(bool(call["exit"] or FAILED.search(call["output"])) for call in calls),
        "successes": check.returncode == 0 and bool(re.search(r"(?m)^\+.*\S", diff.stdout)),
    }


def report(folder: Path) -> None:
    from procedures_app.core.outcomes.rates import Rate, wilson_interval

    def mean(values: list[int]) -> str:
        middle, spread = statistics.mean(values), T_95 * statistics.stdev(values) / len(values) ** 0.5
        return f"{middle:.2f} ({middle - spread:.2f} to {middle + spread:.2f})"

    arms = {
        arm: [measures(folder / arm / str(n), task) for n, task in enumerate(tasks("compared"), 1)]
        for arm in ("without", "with")
    }
    for name in ("failed calls", "calls"):
        without, with_it = ([run[name] for run in runs] for runs in arms.values())
        gaps = [b - a for a, b in zip(without, with_it, strict=True)]
        print(f"{name} a run: without {mean(without)}, with {mean(with_it)}, difference {mean(gaps)}")
        print(f"  each task: without {without}, with {with_it}")
    for arm, runs in arms.items():
        rate = Rate(sum(run["successes"] for run in runs), len(runs))
        print("successes {}: {}, {:.0%} to {:.0%}".format(arm, rate, *wilson_interval(rate)))


if __name__ == "__main__":
    stages: dict[str, Any] = {"prepare": prepare, "learn": learn, "report": report, "sh": logging_shell}
    stages[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
