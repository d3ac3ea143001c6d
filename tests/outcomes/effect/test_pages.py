import re
from dataclasses import replace
from html import unescape

from django.utils.html import strip_tags

from orgchart.admin.pages import url_of
from procedures_app import tasks
from procedures_app.erasing.contents import erase_run
from procedures_app.models import Run
from procedures_app.outcomes.effect.of_a_team import effect_of_team
from tests.admin.conftest import logged_in
from tests.cast import republished
from tests.outcomes.effect.conftest import CLEAN, DETOUR, FIX, shell

HOME, DOWNLOAD = "/admin/", "/admin/mistakes-stopped/"


def words(page):
    return " ".join(unescape(strip_tags(page.text)).split())


def test_the_tab_the_home_page_and_the_download_give_the_same_saving(shop):
    shop.earlier(10)
    shop.publish()
    shop.loading(9)
    shop.loading(1, DETOUR, id="unlucky")
    savings, browser = shop.stats()["savings"], logged_in(shop.owner)

    tab, home, download = map(browser.get, (url_of(shop.procedure, "outcomes"), HOME, DOWNLOAD))

    for page in (tab, home, download):
        assert "About 9 mistakes stopped, which would have cost 18 calls, 6 minutes and 72,000 tokens." in words(page)
        assert "in 10 of 10 runs before, 1 of 10 since" in words(page) and "not a trial" in words(page)
    assert savings["own_tokens_read"] == savings["own_tokens"] * (9 * 3 + 5)
    assert "10 uses" in words(tab) and "succeeded" not in words(tab)
    assert download["Content-Disposition"].startswith("attachment") and not re.search("href=|src=", download.text)
    behind = browser.get(re.search(r'href="([^"]+/after)"', tab.text)[1])
    assert [run.run_id for run in behind.context["cl"].result_list] == ["unlucky"]


def test_a_new_version_neither_hides_the_saving_nor_changes_what_earlier_runs_read(shop):
    shop.earlier(10)
    shop.publish(overview="A long start. " * 50)
    shop.loading(10)
    read = shop.stats()["savings"]["own_tokens_read"]

    republished(shop.owner, shop.procedure, overview="")

    assert effect_of_team(shop.owner).total.stopped == 10
    assert shop.stats()["savings"]["own_tokens_read"] == read


def test_a_failure_is_listed_until_a_line_covers_it(shop):
    failing_test = shell("pytest", "AssertionError: the total is wrong")
    shop.earlier(3, [*DETOUR, failing_test])
    tasks.run_due_jobs()
    browser = logged_in(shop.owner)
    assert "No module named 'shop' 3 runs of shop lost 6 calls" in words(browser.get(HOME))
    assert "AssertionError" not in browser.get(HOME).text

    shop.publish(pitfalls=["Be careful."])
    republished(shop.owner, shop.procedure, further_fixes=[FIX])
    tasks.run_due_jobs()

    assert "No module named" not in browser.get(HOME).text


def test_a_failures_words_stay_text_and_go_with_their_runs(shop, outsider):
    shop.earlier(3, [shell("make test", "Error: cannot find module '<b id=zebra>'"), *CLEAN])
    tasks.run_due_jobs()
    browser = logged_in(shop.owner)
    assert all("&lt;b id=zebra" in browser.get(page).text for page in (HOME, DOWNLOAD))
    assert "zebra" not in logged_in(outsider).get(DOWNLOAD).text

    for run in Run.objects.all():
        erase_run(shop.owner, run.run_id)

    assert "zebra" not in browser.get(HOME).text


def test_failures_are_withheld_with_their_runs(shop):
    shop.earlier(3)
    tasks.run_due_jobs()

    assert effect_of_team(shop.owner).uncovered
    assert effect_of_team(replace(shop.owner, reads_runs=False)).uncovered is None
