from typing import Any

from django.conf import settings
from django.db import connections

from orgchart.home import make_home
from orgchart.management.base import PlainCommand
from procedures_app.monitoring import health
from proclib.processes import broker
from proclib.processes.supervisor import become_supervisor


class Command(PlainCommand):
    help = "Run the worker alone. It turns runs into drafts; start several to share the work."

    def handle(self, **options: Any) -> None:
        broker.check_url()
        if not settings.PROCLIB_BROKER_URL:
            make_home()
        health.beat(broker_is_up=False, is_starting=True)
        connections.close_all()
        greeting = "The worker is running. Stop it with Ctrl-C."
        become_supervisor(web=None, worker=True, greeting=greeting)
