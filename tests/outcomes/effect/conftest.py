import itertools
from datetime import timedelta

import pytest
from django.utils import timezone

from procedures_app import tasks
from tests.cast import published_guide

FIX = "`make test` can fail with \"No module named 'shop'\". Run `make install` first."


def shell(command, error=None):
    ended = {"error": error} if error else {"result": "ok"}
    return {"tool": "Bash", "arguments": {"command": command}, "seconds": 20, "tokens": 4_000, **ended}


CLEAN = [shell("make install"), shell("make test")]
DETOUR = [shell("make test", "ModuleNotFoundError: No module named 'shop'"), shell("ls src"), *CLEAN]


class Shop:
    """A project whose runs have no outcomes."""

    def __init__(self, owner, api):
        self.owner, self.agent, self.curator, self._ids = owner, api("use,report"), api("curate"), itertools.count()

    def publish(self, **keys):
        self.procedure = published_guide(self.owner, project="shop", **{"rules": [], "pitfalls": [FIX]} | keys)

    def earlier(self, count, calls=DETOUR, **keys):
        for _ in range(count):
            at = timezone.now() - timedelta(days=2)
            assert self.agent.post("/runs", self._run(calls, started_at=at.isoformat(), **keys)).status_code == 202

    def loading(self, count, calls=CLEAN, **keys):
        for _ in range(count):
            run, address = self._run(calls, **keys), f"/procedures/{self.procedure.name}/invoke"
            assert self.agent.post(address, {"run_id": run["id"]}, X_Proclib_Project="shop").status_code == 200
            assert self.agent.post("/runs", run).status_code in (200, 202)

    def _run(self, calls, **keys):
        body = {} if "messages" in keys else {"request": "Work.", "tool_calls": calls}
        return {"id": f"r{next(self._ids)}", "project": "shop", **body, **keys}

    def stats(self):
        tasks.run_due_jobs()
        return self.curator.get(f"/library/{self.procedure.pk}/stats").json()

    def counts(self):
        """For each line: the hits and the runs before, and the hits and the runs since."""
        lines = self.stats()["effect"]
        return [tuple(each[side][key] for side in ("before", "after") for key in ("hit", "runs")) for each in lines]


@pytest.fixture
def shop(owner, api):
    return Shop(owner, api)
