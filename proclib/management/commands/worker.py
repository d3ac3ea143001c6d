from typing import Any

from django.conf import settings
from django.db import connections

from orgchart.management.base import PlainCommand
from proclib.processes import broker
from proclib.processes.supervisor import become_supervisor


class Command(PlainCommand):
    help = "Run the worker alone. It turns runs into drafts; start several to share the work."

    def handle(self, **options: Any) -> None:
        broker.check_url()
        if not settings.PROCLIB_BROKER_URL:
            settings.PROCLIB_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
        connections.close_all()
        become_supervisor(web=None, worker=True, greeting="The worker is running. Stop it with Ctrl-C.")
