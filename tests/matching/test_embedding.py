"""The worker stores requests' vectors, and the routing check embeds none."""

import pytest

from procedures_app import tasks
from procedures_app.learning.requests import embedding
from procedures_app.models import LearnedRequest, RequestVector
from tests.matching.conftest import REQUEST


@pytest.fixture
def routing(model, shop):
    return lambda: shop.curator.get(f"/library/{shop.procedure.pk}/routing").json()


def test_the_check_embeds_nothing_once_the_worker_has(shop, model, routing):
    shop.work("Refund my order"), shop.work(REQUEST)
    tasks.run_due_jobs()
    model.embedded.clear()
    answer = routing()
    assert (answer["replayed"], answer["by_words"], len(answer["wins"])) == (2, 0, 2)  # One by its learned request.
    assert REQUEST not in model.embedded
    model.embedded.clear()
    assert routing() == answer and model.embedded == []


def test_without_its_vector_a_request_goes_by_words_and_the_worker_is_asked(shop, model, routing):
    shop.work("Refund my order please", success=None)
    answer = routing()
    assert (answer["by_words"], len(answer["wins"])) == (1, 1) and "Refund my order please" not in model.embedded
    tasks.run_due_jobs()
    assert routing()["by_words"] == 0


def test_without_a_model_nothing_is_missing(shop):
    shop.work()
    assert shop.curator.get(f"/library/{shop.procedure.pk}/routing").json()["by_words"] == 0


def test_only_recent_runs_keep_a_vector(shop, model, monkeypatch):
    monkeypatch.setattr(embedding, "RECENT_RUNS", 2)
    for requests in ["one lamp", "two lamps"], ["three lamps", "four lamps"]:
        run_ids = {shop.work(request) for request in requests}
        tasks.run_due_jobs()
        assert set(RequestVector.objects.values_list("run__run_id", flat=True)) == run_ids


def test_the_worker_goes_on_for_as_many_jobs_as_it_takes(shop, model, team, monkeypatch):
    monkeypatch.setattr(embedding, "_REQUESTS_PER_JOB", 1)
    for thing in ["lamp", "kettle", "chair", "carpet", "toaster"]:
        shop.work(f"The {thing} is broken")
    assert len(shop.learned()) == 5 and not embedding.has_requests_to_embed(team.pk)


def test_after_a_change_of_model_the_worker_makes_them_again(shop, model, team):
    shop.work()
    tasks.run_due_jobs()
    model.name = "another"
    assert embedding.has_requests_to_embed(team.pk)
    tasks.queue_upkeep()
    assert shop.best() == "refund-order"
    assert LearnedRequest.objects.get().embedded_by == "another" and not embedding.has_requests_to_embed(team.pk)
