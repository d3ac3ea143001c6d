"""One Celery worker. Its argument is the supervisor's process id."""

import os
import sys
import warnings

import django

from proclib.processes import broker, parent_watch


def _main(supervisor: int) -> None:
    parent_watch.end_with(supervisor)
    django.setup()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # They would load the admin and the APIs, which take 40 MB.
    from proclib.celery import app

    broker.prepare(app)
    # This warning advises an option that our commands lack, and is about pickled messages, which are refused.
    warnings.filterwarnings("ignore", message="You're running the worker with superuser privileges")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Celery says there, in plain text, that it is stopping.
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *alone])


if __name__ == "__main__":
    _main(int(sys.argv[1]))
