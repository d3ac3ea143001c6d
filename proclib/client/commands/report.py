import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proclib.client.commands import CommandFailed, project_option
from proclib.client.errors import ProclibError
from proclib.client.hooks.host_input import read_event
from proclib.client.hosts.claude_code import ClaudeCode
from proclib.client.projects import project_at

if TYPE_CHECKING:
    from proclib.client.answers import RunStatus
    from proclib.client.client import Client

HELP = "Send run files to the server at PROCLIB_URL, with PROCLIB_TOKEN."
_TIMEOUT_SECONDS = 30
_ABOUT_ONE_RUN = (400, 409)
_NOT_A_LIBRARY = "PROCLIB_URL does not answer as a Procedure Library does."


class RunRefused(CommandFailed):
    """The fault is with this run alone, so others may still be sent."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", type=Path, help="A file of runs, or a folder.")
    parser.add_argument("--success", action="store_true", help="Count runs that carry no outcome as successful.")
    parser.add_argument("--infer", action="store_true", help="Infer an outcome for runs that carry none.")
    parser.add_argument("--project", metavar="NAME", help="The runs' project, in place of what their logs show.")
    parser.add_argument("--hook", action="store_true", help="Send the session that a coding agent's hook is about.")


def run(options: Namespace) -> int:
    from tqdm import tqdm

    from proclib.client.run_files.finding import find_runs
    from proclib.client.run_files.left_out import LeftOut
    from proclib.client.run_files.on_server import ServersReaders

    client, paths = _client_and_paths(options)
    sent = new = 0
    left_out = LeftOut(lambda line: tqdm.write(line, sys.stderr))
    outcome = {"default_success": True} if options.success else {"infer": True} if options.infer else {}
    try:
        with _failures_explained():
            runs = find_runs(paths, ServersReaders(client, outcome), left_out.file)
            for found in tqdm(runs, "Sending", unit=" runs", disable=None, leave=False):
                try:
                    if found.problem:
                        raise RunRefused(found.problem)
                    status = _reported(client, found.data, outcome)
                    sent, new = sent + 1, new + status.is_new
                    left_out.run(found.place, status.unread)
                except RunRefused as refusal:
                    left_out.problem(found.place, str(refusal))
    finally:
        client.close()
        for line in left_out.finish():
            print(line, file=sys.stderr if options.hook else sys.stdout)  # A hook's output may be shown to the model.
        if not options.hook:
            print(f"Runs sent: {sent:,} ({new:,} new)")
    if left_out.problems:
        raise CommandFailed(f"{left_out.problems:,} could not be read or were refused. The other runs were sent.")
    return 0


def send_session(client: "Client", file: Path, about: dict[str, Any]) -> None:
    """Send a hook's session, unless it is a subagent's or has no message yet. A half-written line is left for later."""
    from proclib.client.run_files.finding import runs_in
    from proclib.client.run_files.on_server import ServersReaders

    about = about | {"infer": True}
    readers = ServersReaders(client, about)
    values = (value for value in readers.parser.values_in(file) if not value.problem)
    with _failures_explained():
        for found in runs_in(values, file, readers):
            if found.problem and not found.is_about_the_file:
                raise RunRefused(found.problem)
            if not found.problem and found.parent is None:
                _reported(client, found.data, about)


def _client_and_paths(options: Namespace) -> tuple["Client", list[Path]]:
    from proclib.client.client import Client

    if options.success and options.infer:  # Not argparse's own check: its exit code, 2, keeps an agent from stopping.
        raise CommandFailed("Give --success or --infer, not both: each decides for runs that carry no outcome.")
    url, token = server_and_token("'report'")
    if not options.paths and not options.hook:
        raise CommandFailed("Name at least one file or folder.")
    paths, project = [*map(Path, options.paths)], project_option(options)
    if options.hook:
        transcript, folder = _hooks_session()
        if folder and not project and not paths:  # Any other file may come from anywhere, and its log says where.
            project = project_at(Path(folder))
        paths.append(transcript)
    return Client(url, token, project=project or "", timeout=_TIMEOUT_SECONDS), paths


def server_and_token(permissions: str) -> tuple[str, str]:
    from proclib.client.connection import address_and_token

    url, token = os.environ.get("PROCLIB_URL", "").strip(), os.environ.get("PROCLIB_TOKEN", "").strip()
    if not url.startswith(("http://", "https://")):
        raise CommandFailed("Set PROCLIB_URL to the server's address, such as http://127.0.0.1:8000.")
    if not token:
        raise CommandFailed(f"Set PROCLIB_TOKEN to a token with the permission {permissions}.")
    try:
        return address_and_token(url, token)
    except ValueError as error:
        raise CommandFailed(f"{error} Set PROCLIB_TOKEN and PROCLIB_URL.") from None


def _reported(client: "Client", data: "dict[str, Any] | RunStatus", keys: dict[str, Any]) -> "RunStatus":
    """Send a run with these keys, unless the server stored it while sorting its file.

    Raises `RunRefused` if this run is at fault, or `CommandFailed` if the next would fail too.
    """
    from proclib.client.connection import within_rate_limit

    if not isinstance(data, dict):
        return data
    run = data | keys | {key: data[key] for key in data.keys() & {"default_success"}}
    with _failures_explained():
        try:
            status = within_rate_limit(lambda: client.report(run, raise_errors=True))
        except ValueError:  # JSON, but not a run's status.
            status = None
    if status is None:
        raise CommandFailed(_NOT_A_LIBRARY)
    return status


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except ProclibError as error:
        if error.status == 413 or (error.code and error.status in _ABOUT_ONE_RUN):
            raise RunRefused(str(error) if error.code else "This run is too large for the server.") from None
        if error.status == 404 and error.code:
            raise CommandFailed("The server answered 404. Check PROCLIB_URL, or upgrade the server.") from None
        if error.status:
            advice = error if error.code else "Check PROCLIB_URL."
            raise CommandFailed(f"The server answered {error.status}. {advice}") from None
        if error.__cause__:
            reason = str(error.__cause__) or type(error.__cause__).__name__
            raise CommandFailed(f"The server at PROCLIB_URL cannot be reached: {reason}") from None
        raise CommandFailed(_NOT_A_LIBRARY) from None


def _hooks_session() -> tuple[Path, str | None]:
    """Return the transcript and the working folder of the session that a hook is about."""
    try:
        event = read_event()
        return Path(event["transcript_path"]).expanduser(), ClaudeCode().working_folder(event)
    except (ValueError, KeyError, TypeError):
        raise CommandFailed("--hook needs the hook's JSON, with transcript_path, on standard input.") from None
