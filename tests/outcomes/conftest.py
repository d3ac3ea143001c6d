import itertools

import pytest

from procedures_app import tasks
from tests.cast import published, run

BOTH = ("get_order", "issue_refund")


class ProcedureInUse:
    """A published procedure, and an agent that uses it and reports its runs."""

    def __init__(self, owner, api):
        self.procedure = published(owner)
        self.agent, self.curator, self._ids = api("use,report"), api("curate"), itertools.count()
        self.address = f"/library/{self.procedure.pk}"

    def invoke(self, run_id=None):
        return self.agent.post("/procedures/refund-order/invoke", {"run_id": run_id}).json()

    def work(self, count=1, tools=BOTH, *, loads=True, request="Refund my order", **keys):
        for _ in range(count):
            run_id = f"r{next(self._ids)}"
            if loads:
                self.invoke(run_id)
            assert self.agent.post("/runs", run(run_id, tools, request=request, **keys)).status_code == 202
        return run_id

    def stats(self):
        tasks.run_due_jobs()
        return self.curator.get(f"{self.address}/stats").json()

    def counts(self):
        return [(each["uses"], each["runs"], each["successes"]) for each in self.stats()["versions"]]

    def kinds(self):
        return [each["kind"] for each in self.stats()["suggestions"]]

    def decide(self, verb, kind):
        (suggestion,) = [each for each in self.stats()["suggestions"] if each["kind"] == kind]
        return self.curator.post(f"{self.address}/suggestions/{suggestion['id']}/{verb}").json()


@pytest.fixture
def in_use(owner, api):
    return ProcedureInUse(owner, api)
