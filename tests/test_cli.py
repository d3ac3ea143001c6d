"""The `proclib` script loads only what a command needs."""

import subprocess
import sys

import pytest
from django.core.management import get_commands, load_command_class

from proclib.overview import overview

_SCRIPT = "import atexit, sys, proclib.cli; atexit.register(lambda: print(*sys.modules)); proclib.cli.main()"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--help"], "Usage: proclib COMMAND"), (["--version"], "."), (["report", "--help"], "usage: proclib report")],
)
def test_help_and_the_clients_commands_do_without_the_server(arguments, said):
    output = subprocess.check_output([sys.executable, "-c", _SCRIPT, *arguments], text=True)
    *printed, loaded = output.splitlines()
    assert said in printed[0]
    assert not {"django.db", "procedures_app.models", "pydantic", "numpy", "httpx"} & set(loaded.split())


def test_the_overview_gives_the_first_sentence_of_every_commands_help():
    listed = dict(line.split(maxsplit=1) for line in overview().splitlines() if line.startswith("  "))
    own = {name: app for name, app in get_commands().items() if app in ("proclib", "procedures_app", "orgchart")}
    expected = {name: load_command_class(app, name).help.split(". ")[0].rstrip(".") for name, app in own.items()}
    assert listed == expected | {"migrate": listed["migrate"]}
