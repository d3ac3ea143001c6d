"""A made-up project's guide, rehearsed over REST, by the command and by the worker's model."""

import json
import shlex
import sys
from argparse import ArgumentParser
from dataclasses import replace
from datetime import timedelta

import httpx
import pytest
from django.test import Client
from django.utils import timezone

from orgchart.admin.pages import url_of
from orgchart.models import Team
from orgchart.tokens import create_token
from procedures_app import tasks
from procedures_app.core.rehearsal.moments import choose_moments
from procedures_app.erasing.contents import erase_run
from procedures_app.erasing.purge import scrub
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Job, Procedure, Rehearsal, RehearsedMoment, Run, RunContent, RunScore, Use
from procedures_app.outcomes.rehearsal import exchange
from procedures_app.team_settings import change_settings
from proclib.client import connection
from proclib.client.commands import rehearse, run_command
from tests.admin.conftest import logged_in
from tests.cast import Api
from tests.model_endpoint import completion, model_endpoint
from tests.shared_rows import SharedRows

ERROR = "ModuleNotFoundError: No module named 'shop'"


def call(command):
    return json.dumps({"tool": "Bash", "arguments": {"command": command}})


def follows_the_draft(prompt):
    return call("make test" if "`make test`" in prompt else "tox" if "`tox`" in prompt else "pytest")


def learned_guide(team, owner):
    look, test = ({"tool": "Bash", "arguments": {"command": each}, "result": "ok"} for each in ("ls", "make test"))
    failed = {"tool": "Bash", "arguments": {"command": "pytest"}, "error": ERROR}
    for number, calls in enumerate([[look, failed, test]] * 3 + [[look, test]]):
        run = {"id": f"r{number}", "project": "shop", "request": f"Fix page {number}.", "tool_calls": calls}
        Api(owner, "report").post("/runs", run)
    tasks.run_due_jobs()
    return Procedure.objects.get(kind="guide").pk


class TestRehearsing(SharedRows):
    build = staticmethod(learned_guide)

    @pytest.fixture(autouse=True)
    def _start(self, built, owner, api):
        self.guide, self.owner, self.api = Procedure.objects.get(pk=built), owner, api("curate")
        self.path = f"/library/{built}/rehearsal"

    def questions(self):
        return self.api.post(self.path, {"writer": "Tiny"}).json()["questions"]

    def answer(self, question, model=follows_the_draft):
        return self.api.post(f"{self.path}/answers", {"step": question["step"], "text": model(question["prompt"])})

    def rehearse(self, model=follows_the_draft):
        for question in self.questions():
            self.answer(question, model)
        return self.result()

    def result(self):
        return self.api.get(self.path).json()

    def reword(self, line):
        self.guide = edit(self.owner, self.guide.pk, self.guide.revision, {"pitfalls": [line], "rules": []})

    def test_a_wrong_fix_stops_the_mistake_too_and_only_the_right_one_does_right(self):
        keys = ("revision", "cases", "repeated_without", "repeated_with", "right_with")
        right, revision = self.rehearse(), self.guide.revision
        self.reword(self.guide.draft.pitfalls[0].replace("make test", "tox"))
        assert "the draft has changed since" in self.result()["summary"] and not self.result()["is_current"]
        wrong = self.rehearse()
        assert [[each[key] for key in keys] for each in (right, wrong)] == [
            [revision, 3, 3, 0, 3],
            [revision + 1, 3, 3, 0, 0],
        ]
        assert (Rehearsal.objects.count(), Run.objects.count(), Use.objects.count(), RunScore.objects.count()) == (
            1,
            4,
            0,
            0,
        )

    def test_an_interrupted_rehearsal_goes_on_and_leaves_the_last_one_until_it_is_finished(self):
        assert self.api.get(self.path).status_code == 404
        before = self.rehearse()
        first, *rest = self.questions()
        assert self.answer(first, lambda prompt: "\0 No idea.").json() == {"verdict": "unreadable"}
        assert self.answer(first).json() == {"verdict": "unreadable"}
        assert (self.questions(), self.result()) == (rest, before)
        assert self.rehearse()["unreadable"] == 1

    def test_a_draft_that_is_deleted_while_its_moments_are_chosen_is_not_found(self, monkeypatch):
        def choose_and_delete(*given):
            self.guide.delete()
            return choose_moments(*given)

        monkeypatch.setattr(exchange, "choose_moments", choose_and_delete)
        assert self.api.post(self.path, {}).status_code == 404

    def test_a_draft_that_speaks_of_no_failure_is_refused(self):
        self.reword("Mind the gap.")
        assert self.api.post(self.path, {}).json()["error"]["code"] == "nothing_to_rehearse"

    def test_the_pages_give_the_sentence_the_calls_and_the_lines_that_were_not_needed(self):
        result, browser = self.rehearse(lambda prompt: call("make test # <img src=x>")), logged_in(self.owner)
        assert result["unneeded"] == self.guide.draft.pitfalls
        for page in ("review", "publish", "rehearsal"):
            shown = browser.get(url_of(self.guide, page)).text
            assert result["summary"] in shown and shown.count("Not needed in the rehearsal") == 1
        assert "make test # &lt;img src=x&gt;" in shown

    def test_a_role_without_runs_gets_the_counts_alone(self, api):
        self.rehearse()
        Team.objects.update(least_role_for_runs="owner")
        editor = api("curate", role="editor")
        seen = editor.get(self.path)
        assert seen.json()["cases"] == 3 and "make test" not in seen.text and "pytest" not in seen.text
        assert editor.post(self.path, {}).status_code == 403

    @pytest.mark.parametrize("how", ["erase", "scrub", "expire"])
    def test_the_calls_go_with_what_they_may_quote(self, how):
        self.rehearse()
        assert not RehearsedMoment.objects.exclude(basis={}).exists()
        if how == "erase":
            erase_run(self.owner, "r0")
        elif how == "scrub":
            scrub(replace(self.owner, is_superuser=True), "only-in-a-draft", "It leaked.")
        else:
            RunContent.objects.update(stored_at=timezone.now() - timedelta(days=91))
            tasks.queue_upkeep()
        tasks.run_due_jobs()
        assert not RehearsedMoment.objects.exists()

    def test_the_command_passes_prompts_to_a_writer_and_prints_the_sentence(self, monkeypatch, capsys):
        token = create_token(self.owner, ["curate"])[1]

        def serve(request):
            browser = Client(headers={"Authorization": f"Bearer {token}"})
            answer = browser.generic(request.method, request.url.raw_path.decode(), request.content)
            return httpx.Response(answer.status_code, content=answer.content)

        def run(name, writer):
            parser = ArgumentParser()
            rehearse.add_arguments(parser)
            code = run_command(rehearse, parser.parse_args([name, "--writer", writer, "--moments", "1"]))
            return code, "".join(capsys.readouterr())

        options = {"base_url": "http://testserver/api/v1", "transport": httpx.MockTransport(serve)}
        monkeypatch.setattr(connection, "connect", lambda *given: httpx.Client(**options))
        monkeypatch.setenv("PROCLIB_URL", "http://testserver")
        monkeypatch.setenv("PROCLIB_TOKEN", token)
        writer = shlex.join([sys.executable, "-S", "-c", f"print({call('pytest')!r})"])
        assert run("other", writer) == (1, "The team has no procedure called other.\n")
        code, printed = run("shop-guide", "false")
        assert code == 1 and "Run this again to go on" in printed
        code, printed = run("shop-guide", writer)
        assert code == 0 and "repeated the mistake at 1 without the draft and 1 with it" in printed

    def test_the_workers_model_rehearses_once_under_the_teams_setting_and_cap(self, settings):
        def work(**changes):
            change_settings(self.owner, **changes)
            Job.objects.filter(kind="write").delete()
            Job.objects.update(due_at=timezone.now())
            tasks.queue_upkeep()
            tasks.run_due_jobs()
            return len(model.asked)

        with model_endpoint(lambda prompt: completion(follows_the_draft(prompt))) as model:
            settings.PROCLIB_LLM_BASE_URL, settings.PROCLIB_LLM_MODEL = model.url, "any"
            assert work(daily_model_tokens=3_000) == 0
            assert work(send_runs_to_model=True) == 3
            assert work(daily_model_tokens=100_000) == work() == 8
            assert (self.result()["writer"], self.result()["right_with"]) == ("the model any", 3)
            self.reword("Mind the gap.")
            assert work() == 8
            tasks.queue_upkeep()
            assert not Job.objects.filter(kind="rehearse").exists()
