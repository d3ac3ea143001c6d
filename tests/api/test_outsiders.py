"""Every route, as a caller from another team. A new route fails here until it has a case."""

import pytest
from django.urls import URLResolver, get_resolver

from orgchart import login_links
from orgchart.people.changing import add_person
from procedures_app.api.mcp import oauth
from procedures_app.approvals.asking import ask_for_approval
from procedures_app.learning.workflows.learn import learn_from_runs
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure, Project, Run, RunContent
from procedures_app.trials.ending import stop_trial
from procedures_app.trials.starting import start_canary
from procedures_app.webhooks.managing import create_webhook
from tests.cast import Api, attached, document, learned_request, lesson, published, published_guide, republished, run
from tests.outcomes.rehearsal.rows import STEP, being_rehearsed
from tests.shared_rows import SharedRows

EVERYTHING = "use,report,curate,propose"
MARK = "acme-only"
OTHER_PROJECT = 1_000_000
PUBLIC = {"api/v1/schema", "api/v1/docs", "api/v1/", "health", "", oauth.PATHS}
# Routes with a protocol of their own, and the file that holds their outsider's case.
ELSEWHERE = {"v1/traces": "otlp", "v1/logs": "otlp", "graphql": "contract", "mcp": "contract"}
ELSEWHERE |= {"metrics": "monitoring", f"{login_links.PATH[1:]}<int:user_id>/<str:code>": "sign_on"}

# Method, route, body, and what the outsider gets. The team's own token must get through with the same request.
CASES = [
    ("GET", "index", None, 200),
    ("GET", "procedures/<str:name>", None, 404),
    ("POST", "procedures/<str:name>/invoke", {}, 404),
    ("GET", "procedures/<str:name>/files/<path:path>", None, 404),
    ("GET", "skills", None, 200),
    ("GET", "skills/<str:name>/<path:path>", None, 404),
    ("POST", "match", {"request": "refund an order"}, 200),
    ("GET", "formats", None, 200),
    ("POST", "formats/runs", {"values": []}, 200),
    ("GET", "runs", None, 200),
    ("POST", "runs", run("run-2"), 202),
    ("GET", "runs/<str:id>", None, 404),
    ("GET", "runs/<str:id>/trail", None, 404),
    ("DELETE", "runs/<str:id>", None, 404),
    ("POST", "runs/<str:id>/outcome", {"success": False}, 404),
    ("POST", "import", {"files": [{"path": "a.proc", "content": "{name: a, description: b, steps: [c]}"}]}, 200),
    ("PUT", "org-chart", {"people": [{"email": "ana@example.com"}]}, 200),
    ("GET", "export", None, 200),
    ("GET", "library", None, 200),
    ("POST", "library", {"draft": document("another")}, 201),
    ("GET", "library/<int:id>", None, 404),
    ("PATCH", "library/<int:id>", {"pinned": True}, 404),
    ("DELETE", "library/<int:id>", None, 404),
    ("POST", "library/<int:id>/publish", {"revision": 3}, 404),
    ("POST", "library/<int:id>/unpublish", {}, 404),
    ("POST", "library/<int:id>/rollback", {"version": 1}, 404),
    ("POST", "library/<int:id>/restore", {}, 404),
    ("GET", "library/<int:id>/versions", None, 404),
    ("GET", "library/<int:id>/versions/<int:number>", None, 404),
    ("GET", "library/<int:id>/preview", None, 404),
    ("GET", "library/<int:id>/evidence", None, 404),
    ("GET", "library/<int:id>/routing", None, 404),
    ("GET", "library/<int:id>/learned-requests", None, 404),
    ("DELETE", "library/<int:id>/learned-requests/<int:learned>", None, 404),
    ("POST", "library/<int:id>/learned-requests/<int:learned>/confirm", {}, 404),
    ("GET", "library/<int:id>/lessons", None, 404),
    ("PATCH", "library/<int:id>/lessons/<int:lesson>", {"text": "Mine."}, 404),
    ("POST", "library/<int:id>/lessons/<int:lesson>/put-in", {}, 404),
    ("POST", "library/<int:id>/lessons/<int:lesson>/take-out", {}, 404),
    ("GET", "library/<int:id>/rehearsal", None, 404),
    ("POST", "library/<int:id>/rehearsal", {}, 404),
    ("POST", "library/<int:id>/rehearsal/answers", {"step": STEP, "text": "No idea."}, 404),
    ("GET", "projects", None, 200),
    ("PATCH", "projects/<int:id>", {"name": "mine"}, 404),
    ("POST", "projects/<int:id>/merge", {"into": OTHER_PROJECT}, 404),
    ("GET", "library/<int:id>/stats", None, 404),
    ("POST", "library/<int:id>/suggestions/<int:suggestion>/apply", {}, 404),
    ("POST", "library/<int:id>/suggestions/<int:suggestion>/dismiss", {}, 404),
    ("POST", "library/<int:id>/mined-text", {"revision": 2}, 404),
    ("GET", "library/<int:id>/trial", None, 404),
    ("POST", "library/<int:id>/trial", {"kind": "holdout", "share": 0.5}, 404),
    ("POST", "library/<int:id>/trial/promote", {}, 404),
    ("POST", "library/<int:id>/trial/stop", {}, 404),
    ("GET", "approvals", None, 200),
    ("GET", "library/<int:id>/approval", None, 404),
    ("POST", "library/<int:id>/approval", {"revision": 3, "note": MARK}, 404),
    ("POST", "library/<int:id>/approval/approve", {"revision": 3}, 404),
    ("POST", "library/<int:id>/approval/decline", {"revision": 3}, 404),
    ("POST", "library/<int:id>/approval/comments", {"comment": "Why?"}, 404),
    ("GET", "webhooks", None, 200),
    ("POST", "webhooks", {"url": "https://hooks.invalid", "events": ["draft.ready"]}, 201),
    ("DELETE", "webhooks/<int:id>", None, 404),
    ("POST", "webhooks/<int:id>/resume", {}, 404),
    ("GET", "briefs", None, 200),
    ("GET", "briefs/<int:id>", None, 404),
    ("GET", "briefs/<int:id>/question", None, 404),
    ("POST", "briefs/<int:id>/answers", {"step": "write.2", "text": '{"draft": {"description": "Mine."}}'}, 404),
    ("POST", "briefs/<int:id>/proposals", {"revision": 2, "draft": {"description": "Mine."}}, 404),
]


def routes(resolver=None, prefix=""):
    for pattern in (resolver or get_resolver()).url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), getattr(pattern.callback, "cls", None)


def test_every_route_has_an_outsider_case():
    wanted = set()
    for route, view in routes():
        if route not in PUBLIC | ELSEWHERE.keys() and not route.startswith("admin/"):  # The admin has its own walk.
            methods = [name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)] or ["any"]
            wanted |= {(method.upper(), route) for method in methods}
    assert wanted == {(method, f"api/v1/{route}") for method, route, *_ in CASES}


def something_at_every_route(team, owner):
    procedure = published(owner, MARK, files=[attached(owner, "notes.md", MARK.encode())])
    republished(owner, procedure, description="Second.")
    edit(owner, procedure.pk, 2, {"description": "Third."})
    ask_for_approval(owner, procedure.pk, 3, MARK)
    webhook = create_webhook(owner, f"https://{MARK}.invalid", ["trial.verdict"])
    Api(owner, EVERYTHING).post("/runs", run(request=MARK))
    add_person(owner, f"{MARK}@example.com")
    values = {"<str:name>": MARK, "<path:path>": "notes.md", "<str:id>": "run-1", "<int:id>": procedure.pk}
    values["<int:number>"] = 1
    values["<int:learned>"] = learned_request(procedure, Run.objects.get(), MARK).pk
    procedure.refresh_from_db()
    values["<int:suggestion>"] = procedure.suggestions.create(version=procedure.canonical, kind="unused").pk
    guide = published_guide(owner, project=MARK)
    values["<int:lesson>"] = lesson(guide, MARK).pk
    Project.objects.create(pk=OTHER_PROJECT, team_id=owner.team_id, name="other")
    for number in range(2):
        Api(owner, EVERYTHING).post(
            "/runs", run(f"job-{number}", ["find_slot", "book_slot"], request=f"Book the {MARK} slot")
        )
    learn_from_runs(Run.objects.filter(run_id__startswith="job-").values_list("pk", flat=True))
    learned = Procedure.objects.get(source="extracted")
    Api(owner, EVERYTHING).post(f"/briefs/{learned.pk}/proposals", {"revision": 1, "draft": {"description": "Theirs."}})
    return values, procedure, learned, guide, webhook


def address_of(route, owner, values, procedure, learned, guide, webhook):
    if route.startswith("briefs") or route.endswith("mined-text"):
        values["<int:id>"] = learned.pk
    if "/lessons" in route:
        values["<int:id>"] = guide.pk
    if "/rehearsal" in route:
        values["<int:id>"] = being_rehearsed(owner).pk
    if route.startswith("projects"):
        values["<int:id>"] = guide.project_id
    if route.startswith("webhooks"):
        values["<int:id>"] = webhook.pk
    if "/trial" in route and not procedure.trials.exists():
        start_canary(owner, procedure.pk, 3, 0.5)
        if route.endswith("/trial"):
            stop_trial(owner, procedure.pk)
    return "/" + "/".join(str(values.get(part, part)) for part in route.split("/"))


@pytest.fixture
def address(team, owner):
    rows = something_at_every_route(team, owner)
    return lambda route: address_of(route, owner, *rows)


class WithSomethingAtEveryRoute(SharedRows):
    build = staticmethod(something_at_every_route)

    @pytest.fixture
    def address(self, owner, built):
        return lambda route: address_of(route, owner, *built)


def belongings(team):
    rows = [
        Procedure.objects.filter(team=team),
        Run.objects.filter(team=team),
        team.audit_events,
        team.people,
        team.projects,
    ]
    return [list(each.values()) for each in [*rows, RunContent.objects.filter(run__team=team)]]


class TestEveryRoute(WithSomethingAtEveryRoute):
    @pytest.mark.parametrize(("method", "route", "body", "status"), CASES)
    def test_an_outsider_sees_and_changes_nothing(self, team, api, outsider, address, method, route, body, status):
        path = address(route)
        before = belongings(team)
        response = Api(outsider, EVERYTHING).send(method, path, body)
        assert response.status_code == status
        assert MARK.encode() not in response.content
        assert belongings(team) == before
        assert api(EVERYTHING).send(method, address(route), body).status_code < 300

    @pytest.mark.parametrize(("method", "route", "body", "status"), CASES)
    def test_no_route_opens_without_its_permission(self, client, api, address, method, route, body, status):
        assert client.generic(method, "/api/v1" + address(route)).status_code == 401
        if route.startswith(("index", "procedures", "match", "skills")):
            others = "report,curate,delegate"
        elif route.startswith("briefs"):
            others = "use,report,curate,delegate"
        elif (method, route) == ("POST", "runs") or route.startswith("formats"):
            others = "use,curate,delegate"
        elif (method, route) in [("GET", "runs/<str:id>"), ("POST", "runs/<str:id>/outcome")]:
            others = "use,delegate"
        else:
            others = "use,report,delegate"
        others += "" if route.startswith("briefs") else ",propose"
        assert api(others).send(method, address(route), body).status_code == 403
