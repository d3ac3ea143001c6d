"""Small programs that stand in for a writer."""

import json
import shlex
import sys

from tests.learning.writing.job import GOOD

READINGS = {"readings": [{"claim": number, "reason": "Shown.", "holds": True} for number in range(1, 30)]}
START = "import json, os, subprocess, sys, time\nprompt = sys.stdin.read()\n"
WRITES_WELL = f"print({json.dumps(READINGS)!r} if '\"readings\"' in prompt else {json.dumps(GOOD)!r})"


def command(folder, code):
    """The command line of a writer that reads `prompt` and then runs `code`."""
    (folder / "a writer.py").write_text(START + code)
    return shlex.join([sys.executable, "-S", str(folder / "a writer.py")])


def install(folder, program, code):
    """Puts such a writer in `folder`, under the name of a program."""
    (folder / program).write_text(f"#!{sys.executable} -S\n{START}{code}")
    (folder / program).chmod(0o755)
