from datetime import timedelta

from django.utils import timezone

from procedures_app import tasks
from procedures_app.models import RunContent, TeamSettings
from tests.cast import published, republished
from tests.outcomes.effect.conftest import CLEAN, DETOUR, FIX, shell


def test_a_run_is_before_a_line_by_when_it_happened_however_late_it_arrives(shop):
    shop.earlier(2)
    shop.publish()
    shop.loading(2)
    shop.loading(1, DETOUR)
    assert shop.counts() == [(2, 2, 1, 3)]

    shop.earlier(1, CLEAN)
    shop.earlier(1, project="another")

    assert shop.counts() == [(2, 3, 1, 3)]
    (line,) = shop.stats()["effect"]
    assert (line["text"], line["verdict"], line["stopped"]) == (FIX, "too_few_runs", 0)
    assert line["detour"] == {"calls": 2, "seconds": 40, "tokens": 8_000}


def test_each_line_is_counted_from_the_version_that_first_had_it(shop):
    no_docker = [shell("docker ps", "bash: docker: command not found")]
    shop.earlier(1)
    shop.publish()
    shop.loading(2, no_docker)
    republished(shop.owner, shop.procedure, pitfalls=[FIX, 'Do not try `docker`: it says "command not found".'])
    shop.loading(1)

    assert shop.counts() == [(1, 1, 0, 3), (2, 3, 0, 1)]


def test_a_reworded_line_is_compared_with_the_runs_that_had_no_such_line(shop):
    shop.earlier(2)
    shop.publish()
    shop.loading(2)
    republished(shop.owner, shop.procedure, pitfalls=[f"{FIX} It is quick."])
    shop.loading(1)

    assert shop.counts() == [(2, 2, 0, 1)]


def test_a_continued_run_counts_once_and_counts_outlast_the_runs_contents(shop):
    shop.earlier(2)
    shop.publish()
    shop.loading(1, id="long")
    assert shop.counts() == [(2, 2, 0, 1)]
    shop.loading(1, CLEAN + DETOUR, id="long")
    assert shop.counts() == [(2, 2, 1, 1)]

    RunContent.objects.update(stored_at=timezone.now() - timedelta(days=91))
    tasks.queue_upkeep()
    tasks.run_due_jobs()
    republished(shop.owner, shop.procedure, rules=["Keep commits small."])

    assert not RunContent.objects.exists()
    assert shop.counts() == [(2, 2, 1, 1), (0, 0, 0, 0)]


def test_a_run_that_was_not_read_or_shows_no_results_is_not_taken_for_a_clean_one(shop):
    call = {"id": "1", "type": "function", "function": {"name": "Bash", "arguments": '{"command": "make test"}'}}
    shop.publish()
    shop.loading(1, messages=[{"role": "user", "content": "Test."}, {"role": "assistant", "tool_calls": [call]}])
    tasks.run_due_jobs()
    TeamSettings.objects.update_or_create(team_id=shop.owner.team_id, defaults={"extraction_enabled": False})
    shop.loading(1, DETOUR)

    assert shop.counts() == [(0, 0, 0, 0)]


def test_a_workflows_pitfall_is_counted_in_the_runs_that_tried_its_steps(shop):
    look, refund = ({"tool": tool, "arguments": {"id": "W1"}} for tool in ("get_order", "issue_refund"))
    refused = refund | {"error": "Error: order 1042 is past its refund window"}
    shop.earlier(2, [look, refused])
    shop.earlier(1, [look, refund])
    shop.earlier(1, [look])
    pitfall = "`issue_refund` can fail with `order <value> is past its refund window`."
    shop.procedure = published(shop.owner, pitfalls=[pitfall])
    shop.loading(1, [look, refund])

    assert shop.counts() == [(2, 3, 0, 1)]


def test_a_rule_is_hit_when_a_user_says_it_again(shop):
    def saying(text):
        return [{"role": "user", "content": text}, {"role": "assistant", "content": "Yes."}]

    shop.earlier(2, messages=saying("Always add a changeset for each fix."))
    shop.publish(pitfalls=[], rules=["Add a changeset for every fix."])
    shop.loading(1, messages=saying("You forgot to add a changeset."))
    shop.loading(1, messages=saying("Always answer in French."))

    assert shop.stats()["effect"][0]["summary"].startswith("Users said it in 2 of 2 runs before, 1 of 2 since.")


def test_a_line_that_is_loaded_and_not_heeded_is_worth_a_suggestion(shop):
    shop.publish()
    shop.loading(10, DETOUR)

    stats = shop.stats()
    (suggestion,) = [each for each in stats["suggestions"] if each["kind"] == "unheeded"]
    assert suggestion["message"].startswith("10 of the 10 runs that loaded")
    assert stats["savings"]["summary"].startswith("The counts show no saving so far.")

    applied = shop.curator.post(f"/library/{shop.procedure.pk}/suggestions/{suggestion['id']}/apply").json()
    assert applied["draft"]["rules"] == applied["draft"]["pitfalls"] == [FIX]
    assert "unheeded" not in [each["kind"] for each in shop.stats()["suggestions"]]
