"""The `proclib-client` script. Each command is a module with `HELP`, `add_arguments` and `run`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module
from types import ModuleType

from proclib.client.errors import ProclibError
from proclib.client.projects import Project, named_project

NAMES = ("doctor", "rehearse", "report", "resend", "setup", "sync", "write")


class CommandFailed(Exception):
    """A command cannot go on. The message is all that the user needs to see."""


def project_option(options: Namespace) -> Project | None:
    """Return the project that --project or else PROCLIB_PROJECT names."""
    try:
        return named_project(options.project)
    except ValueError as error:
        raise CommandFailed(str(error)) from None


def main(program: str = "proclib-client") -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack the letters of a file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = ArgumentParser(program, description="Connect agents to the server at PROCLIB_URL.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in [name for name in NAMES if [name] == sys.argv[1:2]] or NAMES:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        command.set_defaults(command_module=module)
        module.add_arguments(command)
    options = parser.parse_args()
    sys.exit(run_command(options.command_module, options))


def run_command(module: ModuleType, options: Namespace) -> int:
    """Run a command, and return its exit code. A failure is printed as one line on standard error."""
    try:
        return int(module.run(options))
    except (CommandFailed, ProclibError) as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
