import json

import pytest

from orgchart.agents import create_agent
from procedures_app import tasks
from procedures_app.models import Procedure
from tests.learning.writing.job import GOOD, reading_of, release


class Job:
    def __init__(self, api, writer):
        self.writer, self.curator, self._runs = api("propose", agent=writer), api("report,curate"), 0

    def report(self, count, **keys):
        for _ in range(count):
            assert self.curator.post("/runs", release(self._runs, **keys)).status_code == 202
            self._runs += 1
        tasks.run_due_jobs()

    @property
    def procedure(self):
        return Procedure.objects.get(evidence__run_id="r1")

    @property
    def address(self):
        return f"/library/{self.procedure.pk}"

    def pending(self):
        return [each["id"] for each in self.writer.get("/briefs").json()["results"] if each["kind"] == "workflow"]

    def propose(self, proposal=GOOD, **keys):
        body = {"revision": self.procedure.revision, **proposal, **keys}
        return self.writer.post(f"/briefs/{self.procedure.pk}/proposals", body)

    def question(self):
        return self.writer.get(f"/briefs/{self.procedure.pk}/question").json()

    def answer(self, question, reply):
        body = {"step": question["step"], "text": reply if isinstance(reply, str) else json.dumps(reply)}
        return self.writer.post(f"/briefs/{self.procedure.pk}/answers", body)

    def write(self, proposal=GOOD, failing=(), reason="The runs show otherwise."):
        """Go through the exchange, as a writer whose second reading fails the claims that hold any of `failing`."""
        taken = self.answer(self.question(), proposal).json()
        while question := taken["next"]:
            reply = reading_of(question, failing, reason) if "readings" in question["prompt"] else proposal
            taken = self.answer(question, reply).json()
        return taken

    def evidence(self):
        return self.curator.get(f"{self.address}/evidence").json()

    def edits(self):
        suggestions = self.curator.get(f"{self.address}/stats").json()["suggestions"]
        return [each for each in suggestions if each["kind"] == "proposal"]

    def decide(self, edit, verb):
        return self.curator.post(f"{self.address}/suggestions/{edit['id']}/{verb}")


@pytest.fixture
def unlearned(owner, api):
    return Job(api, create_agent(owner, "scribe").name)


@pytest.fixture
def job(unlearned):
    unlearned.report(3)
    return unlearned
