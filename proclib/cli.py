"""The `proclib` console script. Django is loaded only for a command that needs it, since a hook may be waiting."""

import gc
import io
import os
import sys
from contextlib import suppress

from django.core.exceptions import ImproperlyConfigured

from proclib.client import commands as client


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "proclib.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack the letters of a file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        from proclib.overview import overview

        print(overview())
    elif arguments == ["--version"]:
        from importlib.metadata import version

        print(version("proclib"))
    elif arguments[0] in client.NAMES:
        client.main("proclib")
    else:
        _load_django()
        _run_in_django(arguments)


def _load_django() -> None:
    """Keep what is loaded from the garbage collector, which would go through it many times, and again at the exit."""
    import django

    gc.disable()
    try:
        django.setup()
    except ValueError as error:  # Such as an unknown time zone.
        raise ImproperlyConfigured(f"A setting is wrong. {error}") from error
    finally:
        gc.freeze()
        gc.enable()


def _run_in_django(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line, get_commands
    from django.db import OperationalError

    from orgchart.home import make_home
    from proclib.overview import own_commands

    if arguments[0] in get_commands() and arguments[0] not in own_commands():
        with suppress(OSError):  # Django's own commands expect the database's folder to be there.
            make_home()
    try:
        execute_from_command_line(["proclib", *arguments])
    except OperationalError as error:
        sys.exit(f"The database failed: {error}")
