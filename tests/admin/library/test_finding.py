"""Searching the library, the runs and the audit log, and going from a count to its runs."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from orgchart import audit
from orgchart.admin.pages import url_of
from orgchart.models import AuditEvent
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure, Run
from tests.admin.conftest import logged_in
from tests.admin.learning.test_inbox import learn
from tests.cast import document, published, republished, run
from tests.outcomes.conftest import BOTH, ProcedureInUse


def listed(browser, address, **query):
    return [str(row) for row in browser.get(address, query or None).context["cl"].result_list]


def behind(browser, address, words):
    """The runs behind each link of a page that has those words."""
    links = re.findall(r'<a [^>]*href="([^"]*/run/\?[^"]*)"[^>]*>(.*?)</a>', browser.get(address).text)
    return [sorted(listed(browser, unescape(url))) for url, text in links if re.fullmatch(words, text)]


def test_the_library_gives_the_exact_name_first_and_then_the_best_match(browser, owner):
    for name in ("a-refund", "refund", "refund-a-gift"):
        published(owner, name)
    create(owner, document("money-back", description="Refunding orders: refunds for refunded goods."))
    create(owner, document("tea", description="Brew.", steps=[{"title": "Boil"}], pitfalls=["No refund for cold tea."]))
    create(owner, document("coffee", description="Brew.", steps=[{"title": "Boil"}]))
    found = listed(browser, url_of(Procedure), q="Refund")
    assert (found[0], found[3:]) == ("refund", ["money-back", "tea"])
    assert listed(browser, url_of(Procedure), q="refund a gift")[0] == "refund-a-gift"
    assert listed(browser, url_of(Procedure), q="refund", state="draft") == ["money-back", "tea"]


def test_the_library_search_follows_edits_and_finds_no_json_keys_or_other_teams(browser, owner, outsider):
    procedure = published(owner)
    published(outsider, "theirs", description="Brew tea.")
    assert [listed(browser, url_of(Procedure), q=word) for word in ("description", "steps", '":', "tea")] == [[]] * 4
    edit(owner, procedure.pk, procedure.revision, {"description": "Заварить чай, brew tea."})
    assert [listed(browser, url_of(Procedure), q=word) for word in ("tea", "ЧАЙ")] == [["refund-order"]] * 2


def test_each_count_of_a_version_leads_to_just_its_runs(browser, owner, api):
    in_use = ProcedureInUse(owner, api)
    in_use.work(2), in_use.work(1, [*BOTH, "notify_é"]), in_use.work(1, ["get_order"], success=False)
    republished(owner, in_use.procedure, description="Second.")
    in_use.work(1, success=False)
    in_use.stats()
    page = url_of(in_use.procedure, "outcomes") + "?version=1"
    assert behind(browser, page, "[14]")[-1] == behind(browser, page, "4 uses")[0] == ["r0", "r1", "r2", "r3"]
    assert behind(browser, page, "1 failed")[:2] == [["r4"], ["r3"]]
    assert behind(browser, page, r"in 3 of 4 runs.*") == [["r0", "r1", "r2"]]
    assert behind(browser, page, r"in 1 of 4 runs.*") == [["r2"]]
    assert behind(browser, page, "too few runs")[-1] == ["r0", "r1", "r3"]
    assert behind(browser, "/admin/", "2 failed") == [["r3", "r4"]] * 2
    assert behind(browser, url_of(Procedure), ".*Too few runs.*") == [["r4"]]


def test_each_count_of_evidence_leads_to_just_its_runs(browser, api, outsider):
    api("report").post("/runs", run("failed", success=False))
    often, _ = learn(api)
    runs, page = ["often-0", "often-1", "often-2"], url_of(often, "review")
    assert behind(browser, page, "3 runs") == behind(browser, "/admin/inbox/", "3 runs") == [runs]
    assert behind(browser, page, "In 3 of 3 runs")[:2] == [runs, runs]
    assert listed(browser, url_of(Run), count=f"{often.pk}/failed") == ["failed"]
    assert browser.get(url_of(Run), {"count": f"{often.pk}/steps/9"}).status_code == 404
    assert logged_in(outsider).get(url_of(Run), {"count": f"{often.pk}/succeeded"}).status_code == 404


def test_runs_are_searched_and_filtered(browser, api):
    api("report", person="kim@example.com").post("/runs", run("kims", request="Move my flight", success=False))
    api("report", person="joakim@example.com").post("/runs", run("old"))
    Run.objects.filter(run_id="old").update(started_at=timezone.now() - timedelta(days=3))
    today = timezone.localdate()
    for query in ({"q": "flight"}, {"person": "Kim@example.com"}, {"outcome": "false"}, {"from": today, "to": today}):
        assert listed(browser, url_of(Run), **query) == ["kims"]
    assert listed(browser, url_of(Run), to=today - timedelta(days=1), person="", outcome="") == ["old"]


@pytest.mark.parametrize("day", ["31/01/2026", "2026-02-30", "yesterday"])
def test_a_bad_date_is_named(browser, day):
    assert "Give a date such as" in browser.get(url_of(Run), {"from": day}).text


def test_the_audit_log_is_searched_in_its_details_and_filtered_by_date(browser, owner):
    audit.record(owner, "procedure.override", "one", reason="Vérifié by Security")
    long_ago = timezone.now() - timedelta(days=9)
    AuditEvent.objects.create(team_id=owner.team_id, at=long_ago, action="procedure.edit", target="two")
    for words in ("security", "Vérifié", "override security"):
        assert listed(browser, url_of(AuditEvent), q=words) == ["procedure.override one"]
    assert listed(browser, url_of(AuditEvent), to=timezone.localdate(long_ago)) == ["procedure.edit two"]
