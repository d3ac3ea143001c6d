"""Text that quotes runs is withheld with them, until a person who may read runs has published it."""

import io
import zipfile
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from orgchart.curators import set_least_role_for_runs
from orgchart.errors import Forbidden
from procedures_app import visibility
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.core.documents.document import parse_document
from procedures_app.lifecycle.combined_edit import EditConflict, edit_beside_others
from procedures_app.lifecycle.edit import edit
from procedures_app.lifecycle.publish import publish
from procedures_app.lifecycle.unpublish import unpublish
from procedures_app.models import Procedure, Run
from procedures_app.outcomes.suggestions.deciding import apply_suggestion
from procedures_app.tasks import run_due_jobs
from tests.admin.conftest import logged_in
from tests.admin.test_every_page import PROCEDURE, ROW_PAGES, RUN, TEAM_PAGES
from tests.api.test_outsiders import CASES
from tests.cast import Api, document, learned_draft, lesson, published, published_guide, run
from tests.contract.interfaces import GraphQL

WORD = "aardvark"


@pytest.fixture
def publisher(owner, member):
    set_least_role_for_runs(owner, "owner")
    return member("publisher")


@pytest.fixture
def learned(owner, api):
    agent = api("use,report")
    for number in range(4):
        report = run(f"job-{number}", ["find_slot", "book_slot"], request=f"Book the {WORD} a slot at the vet")
        assert agent.post("/runs", report).status_code == 202
    run_due_jobs()
    procedure = Procedure.objects.get(kind="workflow")
    return edit(owner, procedure.pk, procedure.revision, {"name": f"book-{WORD}"})


def places_with_the_word(actor, procedure):
    browser, api, graphql = logged_in(actor), Api(actor, "curate"), GraphQL(actor, "curate")
    ids = {PROCEDURE: procedure.pk, RUN: Run.objects.values_list("pk", flat=True).first() or 0}
    pages = [reverse(f"admin:{name}") for name in TEAM_PAGES]
    pages += [
        reverse(f"admin:{name}", args=[id]) for name in ROW_PAGES for of, id in ids.items() if name.startswith(of)
    ]
    shown = {page: browser.get(page).getvalue() for page in pages}
    for method, route, *_ in CASES:
        path = route.replace("<int:id>", str(procedure.pk)).replace("<str:id>", "job-0").replace("<int:number>", "1")
        shown[path] = shown.get(path, b"") + (api.get(f"/{path}").getvalue() if method == "GET" else b"")
    with zipfile.ZipFile(io.BytesIO(api.get("/export?drafts=true").content)) as export:
        shown["export"] = b"".join(name.encode() + export.read(name) for name in export.namelist())
    graphql.query("{ library { results { name draft { name description trigger examples rules pitfalls } } } }")
    shown["graphql"] = graphql.heard
    return [place for place, text in shown.items() if WORD.encode() in text.lower()]


def test_a_learned_draft_is_withheld_everywhere_until_it_is_published(learned, owner, publisher):
    ask_for_approval(owner, learned.pk, learned.revision)
    assert {"graphql", "export", "approvals", "runs"} < set(places_with_the_word(owner, learned))
    assert places_with_the_word(publisher, learned) == []
    entry = Api(publisher, "curate").get(f"/library/{learned.pk}").json()
    assert (entry["draft_withheld"], entry["name"], entry["evidence_runs"]) == (True, f"draft-{learned.pk}", 4)
    publish(owner, learned.pk, learned.revision)
    assert {"graphql", "export", "library/" + str(learned.pk)} < set(places_with_the_word(publisher, learned))


def test_what_the_publisher_took_out_stays_withheld_in_the_history(learned, owner, publisher):
    clean = edit(owner, learned.pk, learned.revision, parse_document(document("book")).model_dump())
    publish(owner, learned.pk, clean.revision)
    assert places_with_the_word(owner, learned) and places_with_the_word(publisher, learned) == []
    with pytest.raises(EditConflict) as conflict:
        edit_beside_others(publisher, learned.pk, learned.revision, {"examples": ["Mine"]})
    assert WORD not in conflict.value.start.stored_text()


def test_a_suggestion_is_withheld_and_so_is_the_draft_that_it_was_applied_to(owner, publisher):
    procedure = published(owner)
    quote = {"message": f"Add: {WORD}", "change": {"examples": [WORD]}}
    suggestion = procedure.suggestions.create(version=procedure.canonical, kind="add_examples", **quote)
    assert places_with_the_word(owner, procedure) and places_with_the_word(publisher, procedure) == []
    api = Api(publisher, "curate")
    assert api.post(f"/library/{procedure.pk}/suggestions/{suggestion.pk}/apply").status_code == 404
    apply_suggestion(owner, procedure.pk, suggestion.pk)
    assert places_with_the_word(publisher, procedure) == []
    assert api.post(f"/library/{procedure.pk}/publish", {"revision": 2}).json()["error"]["code"] == "withheld"
    unpublished = api.post(f"/library/{procedure.pk}/unpublish").json()
    assert (unpublished["state"], unpublished["draft"]["examples"]) == ("unpublished", [])
    assert Procedure.objects.get().draft.examples == [WORD]


def test_a_lesson_is_withheld_until_its_line_is_published(owner, publisher):
    guide = published_guide(owner, project="shop")
    address = f"/library/{guide.pk}/lessons"
    Api(owner, "curate").post(f"{address}/{lesson(guide, f'Feed the {WORD}.').pk}/put-in")
    assert address[1:] in places_with_the_word(owner, guide) and places_with_the_word(publisher, guide) == []
    publish(owner, guide.pk, 2)
    assert address[1:] in places_with_the_word(publisher, guide)


def test_searching_does_not_tell_what_a_draft_says(learned, owner, publisher):
    def finds(actor):
        page = logged_in(actor).get(reverse(f"admin:{PROCEDURE}changelist"), {"q": WORD, "state": "draft"}).text
        by_name = Api(actor, "curate").get(f"/library?name={learned.name}").json()["results"]
        return f"/procedure/{learned.pk}/" in page, bool(by_name)

    assert (finds(owner), finds(publisher)) == ((True, True), (False, False))


@pytest.mark.parametrize(("method", "route", "body"), [case[:3] for case in CASES if case[1].startswith("library/")])
def test_no_verb_changes_or_shows_a_withheld_draft(team, publisher, method, route, body):
    draft = learned_draft(team.pk, None, parse_document(document(WORD, examples=[WORD])))
    before, path = list(Procedure.objects.values()), route.replace("<int:id>", str(draft.pk))
    path = "/".join("1" if part.startswith("<") else part for part in path.split("/"))
    response = Api(publisher, "curate").send(method, f"/{path}", body)
    assert (response.status_code in (403, 404) or method == "GET") and WORD not in response.text
    assert list(Procedure.objects.values()) == before


def test_a_stand_in_cannot_be_saved_over_the_draft(learned, publisher):
    with pytest.raises(TypeError):
        visibility.curated_procedure(publisher, learned.pk).save()
    with pytest.raises(Forbidden):
        unpublish(publisher, learned.pk)


def test_an_upgrade_marks_the_stored_drafts_that_quote_runs(learned, owner):
    for name in ("written", "suggested", "suggested-and-published"):
        procedure = published(owner, name)
        if name != "written":
            row = procedure.suggestions.create(version=procedure.canonical, kind="add_check", change={"text": WORD})
            apply_suggestion(owner, procedure.pk, row.pk)
    publish(owner, procedure.pk, 2)
    Procedure.objects.update(quotes_runs=False), Procedure.history.update(quotes_runs=False)
    migration = import_module("procedures_app.migrations.0027_mark_quotes_and_senders")
    migration.mark_quotes(apps, SimpleNamespace(connection=connection))
    assert [each.name for each in Procedure.objects.filter(quotes_runs=True)] == [learned.name, "suggested"]
    assert not learned.history.filter(quotes_runs=False).exists()
