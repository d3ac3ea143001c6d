"""What `proclib --help` prints. Commands are read and not imported, which would load the whole server."""

import ast
from importlib.resources import files

from proclib import environment
from proclib.client import commands as client

_OUR_APPS = ("proclib", "procedures_app", "orgchart")


def own_commands() -> dict[str, str]:
    """Map the name of each of this project's commands to the app that defines it."""
    found = ((file.name, app) for app in _OUR_APPS for file in files(f"{app}.management.commands").iterdir())
    return {name.removesuffix(".py"): app for name, app in sorted(found) if name.endswith(".py") and name[0] != "_"}


def overview() -> str:
    summaries = {name: _help(name, app).split(". ")[0] for name, app in own_commands().items()}
    summaries["migrate"] = "Bring the database at DATABASE_URL up to date"
    lines = [f"  {name:<10}{summary.rstrip('.')}" for name, summary in sorted(summaries.items())]
    return "\n".join(
        [
            "Usage: proclib COMMAND [options]\n",
            *lines,
            "\nTo try it: proclib serve --demo",
            "For a command's options: proclib COMMAND --help",
            f"Data is kept in {environment.home()}",
        ]
    )


def _help(name: str, app: str) -> str:
    package = client.__name__ if name in client.NAMES else f"{app}.management.commands"
    nodes = ast.walk(ast.parse(files(package).joinpath(f"{name}.py").read_bytes()))
    given = (node for node in nodes if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).lower() == "help")
    return str(ast.literal_eval(next(given).value))
