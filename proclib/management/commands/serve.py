import errno
import os
import socket
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connections

from orgchart.home import make_home
from orgchart.management.base import PlainCommand
from orgchart.models import Team
from procedures_app.monitoring import health
from proclib import logs
from proclib.demo.team import add_demo
from proclib.first_admin import ensure_admin
from proclib.processes import broker
from proclib.processes.supervisor import become_supervisor

_MOST_WORKERS = 64


class Command(PlainCommand):
    help = "Run the web server and the worker. The first start creates an admin and prints its password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on (default: %(default)s).")
        parser.add_argument("--port", type=int, default=8000, help="The port (default: %(default)s).")
        parser.add_argument("--workers", type=int, default=1, help="Web processes (default: %(default)s).")
        parser.add_argument("--no-worker", action="store_true", help="Leave out the worker that learns from runs.")
        parser.add_argument("--demo", action="store_true", help="Add a made-up team, 'demo', to try things on.")

    def handle(self, *, host: str, port: int, workers: int, no_worker: bool, demo: bool, **options: Any) -> None:
        if not 1 <= workers <= _MOST_WORKERS:
            raise CommandError(f"--workers must be from 1 to {_MOST_WORKERS}.")
        address = _reserve_port(host, port)
        if not no_worker:
            broker.check_url()
        str(settings.SECRET_KEY)  # Makes it now, while a home that cannot be written still gets a plain message.
        if not (no_worker or settings.PROCLIB_BROKER_URL):
            make_home()

        name = "127.0.0.1" if ip_address(address).is_unspecified else f"[{address}]" if ":" in address else host
        url = f"http://{name}:{port}"
        if not os.environ.get("PROCLIB_ALLOWED_HOSTS"):
            # On loopback, refusing other names keeps web pages out. On a network, we cannot know the machine's names.
            os.environ["PROCLIB_ALLOWED_HOSTS"] = name if ip_address(address).is_loopback else "*"

        email, password = ensure_admin()
        logs.announce(f"Login:     {email}")
        if not settings.PROCLIB_PASSWORDS:
            logs.announce(f"To log in without single sign-on: proclib user login-link {email}")
        else:
            logs.announce(f"Password:  {password}" if password else f"For a new password: proclib user reset {email}")
        lines = [f"Admin:     {url}/admin/", f"API:       {url}/api/v1/docs", f"Data:      {settings.PROCLIB_HOME}"]
        if demo:
            lines += _demo_lines(url)
        elif not Team.objects.exists():
            lines += ["\nThere is no team yet. Make one with: proclib team create SLUG"]
        if not no_worker:
            health.beat(broker_is_up=False, is_starting=True)
        connections.close_all()
        greeting = "\n".join([*lines, "\nProcedure Library is running. Stop it with Ctrl-C."])
        become_supervisor(web=(address, port, workers), worker=not no_worker, greeting=greeting)


def _demo_lines(url: str) -> list[str]:
    token = add_demo()
    if token is None:
        return ["\nThe team 'demo' was left as it is. For a token: proclib token create --team demo"]
    return [
        f"Token:     {token}",
        "\nThe team 'demo' is made up: its people, procedures and runs. See what its agent is told:",
        f'  curl -H "Authorization: Bearer {token}" {url}/api/v1/index',
    ]


def _reserve_port(host: str, port: int) -> str:
    """Keep the port for this server until it ends, and return the host's address.

    granian shares a port with any other granian, and keeps starting new processes if another program takes it.
    """
    if not 1 <= port <= 65535:
        raise CommandError("--port must be from 1 to 65535.")
    try:
        family, _, _, _, place = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
        with socket.socket(family) as probe:
            _bind(probe, place)
            probe.listen()
        with socket.socket(family) as holder:
            _bind(holder, place)
            # From now on only a socket that shares ports, as granian's do, can listen here.
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            os.set_inheritable(holder.detach(), True)  # The supervisor replaces this process, and keeps it open.
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use. Choose another with --port.") from error
        raise CommandError(f"Cannot listen on --host {host!r}, port {port}: {error}") from error
    return str(place[0])


def _bind(unbound: socket.socket, place: Any) -> None:
    unbound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # Closed connections may linger on the port.
    unbound.bind(place)
