import pytest

from procedures_app.lifecycle.publish import publish
from tests.outcomes.effect.conftest import DETOUR, Shop, shell

OLD, NEW = "bun run test:unit", "bun run test"
RENAMED = [shell(OLD, 'error: Script not found "test:unit"'), shell(NEW)]


@pytest.fixture
def shop(owner, api):
    return Shop(owner, api)


def offered(shop):
    return " ".join(each["message"] for each in shop.stats()["suggestions"] if each["kind"] == "add_lesson")


@pytest.mark.parametrize(
    ("pitfall", "is_offered"),
    [
        ("If you see \"No module named 'shop'\", install it.", False),
        ("`make test` may not find the package. Run `make install` first.", False),
        ('`make test` can fail with "Address already in use".', True),
    ],
)
def test_a_fix_is_not_offered_if_a_line_covers_it_in_other_words(shop, pitfall, is_offered):
    shop.earlier(3, DETOUR)
    shop.publish(pitfalls=[pitfall])

    assert ("Add a fix" in offered(shop)) == is_offered


def test_a_mended_command_is_not_advised_again_and_is_warned_of_only_if_runs_go_on_trying_it(shop):
    shop.earlier(8, [shell(OLD)])
    shop.publish(pitfalls=[], rules=[f"Test with `{OLD}`."])
    shop.loading(3, RENAMED)
    [stale] = shop.stats()["suggestions"]
    assert shop.procedure.lessons.filter(text=f"Use `{OLD}` to test.").exists()

    mended = shop.curator.post(f"/library/{shop.procedure.pk}/suggestions/{stale['id']}/apply").json()
    assert offered(shop) == ""
    publish(shop.owner, shop.procedure.pk, mended["revision"])
    assert offered(shop) == ""

    shop.loading(1, RENAMED)
    assert offered(shop).startswith("Add a fix, seen in 4 runs") and "Add a rule" not in offered(shop)
