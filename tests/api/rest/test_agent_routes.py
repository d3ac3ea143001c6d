from datetime import timedelta

import pytest
from django.utils import timezone

from orgchart.agents import create_agent, update_agent
from orgchart.models import OrgChartRow
from orgchart.roles import ROLES
from orgchart.tokens import revoke_token
from procedures_app.api.rest.endpoint import DirectEndpoint
from procedures_app.models import Use
from tests.cast import attached, published, republished

FORM = "application/x-www-form-urlencoded"  # What `curl -d` calls any body.

SCOPES = {"team": "team", "org": "org", **{role.lower(): f"role:{role}" for role in ROLES}}
CALLERS = [(None, {"team"}), ("absent", {"team"}), ("", {"team", "org"})]
CALLERS += [(role, {"team", "org", role.lower()}) for role in ROLES]


@pytest.mark.parametrize("delegated", [False, True])
@pytest.mark.parametrize("agent", [None, "sales", "support"])
@pytest.mark.parametrize(("role", "scopes"), CALLERS)
def test_every_kind_of_caller_lists_and_loads_exactly_its_scopes(team, owner, api, role, scopes, agent, delegated):
    create_agent(owner, "sales"), create_agent(owner, "support")
    for name, scope in SCOPES.items():
        published(owner, f"shared-{name}", scope=scope), published(owner, f"sales-{name}", "sales", scope=scope)
    person = None if role is None else "Kim@Example.com"
    if role not in (None, "absent"):
        OrgChartRow.objects.create(team=team, email="kim@example.com", role=role)
    caller = api("use,delegate") if delegated else api("use", person=person, agent=agent)
    headers = {"X_Proclib_Person": person or "", "X_Proclib_Agent": agent or ""} if delegated else {}

    seen = {f"{whose}-{name}" for name in scopes for whose in (["shared", "sales"] if agent == "sales" else ["shared"])}
    assert caller.names(**headers) == sorted(seen)
    missing = caller.get("/procedures/nothing", **headers)
    for name in [f"{whose}-{name}" for name in SCOPES for whose in ("shared", "sales")]:
        for response in (
            caller.get(f"/procedures/{name}", **headers),
            caller.post(f"/procedures/{name}/invoke", **headers),
        ):
            if name in seen:
                assert response.json()["name"] == name
            else:
                assert (response.status_code, response.content) == (404, missing.content)


@pytest.mark.parametrize(
    ("can", "binding", "headers"),
    [
        ("use", {}, {"X_Proclib_Person": "kim@example.com"}),
        ("use", {}, {"X_Proclib_Agent": "sales"}),
        ("use,delegate", {"person": "lee@example.com"}, {"X_Proclib_Person": "kim@example.com"}),
        ("use,delegate", {"agent": "support"}, {"X_Proclib_Agent": "sales"}),
        ("use,delegate", {}, {"X_Proclib_Agent": "nobody"}),
    ],
)
def test_delegation_headers_are_refused_where_they_overreach(owner, api, can, binding, headers):
    create_agent(owner, "sales"), create_agent(owner, "support")
    caller = api(can, **binding)
    assert (caller.get("/index").status_code, caller.get("/index", **headers).status_code) == (200, 403)


def test_revoking_expiry_and_deactivating_act_on_the_next_request(owner, api):
    create_agent(owner, "sales")
    revoked, expired, bound = api(), api(expires_at=timezone.now() + timedelta(hours=1)), api(agent="sales")
    assert [each.get("/index").status_code for each in (revoked, expired, bound)] == [200, 200, 200]
    revoke_token(owner, revoked.row.key)
    expired.row.expires_at = timezone.now()
    expired.row.save()
    update_agent(owner, "sales", description="", is_active=False)
    assert [each.get("/index").status_code for each in (revoked, expired, bound)] == [401, 401, 403]


def test_a_token_with_the_right_key_and_a_wrong_secret_is_refused(api):
    caller = api()
    assert caller.get("/index", Authorization=f"Bearer {caller.token[:-48]}{'0' * 48}").status_code == 401


def test_an_etag_is_of_the_callers_own_answer(team, owner, api):
    procedure = published(owner)
    caller = api("use,delegate")
    for path in "/index", "/procedures/refund-order":
        first = caller.get(path)
        assert "private" in first["Cache-Control"]
        varies = "Authorization, X-Proclib-Person, X-Proclib-Agent, X-Proclib-Project, X-Proclib-Remotes"
        assert first["Vary"] == varies
        assert caller.get(path, If_None_Match=f"W/{first['ETag']}").status_code == 304
        republished(owner, procedure, trigger=f"Changed for {path}")
        assert caller.get(path, If_None_Match=first["ETag"]).status_code == 200
    assert caller.get("/index")["ETag"] != caller.get("/index", X_Proclib_Person="kim@example.com")["ETag"]


def test_an_empty_library_gives_empty_text(api):
    audience = {"person": None, "role": None, "agent": None}
    assert api().get("/index").json() == {
        "prompt": "",
        "procedures": [],
        "tokens": 0,
        "omitted": 0,
        "guide": None,
        "audience": audience,
    }


@pytest.mark.parametrize("trigger", ["a long trigger\n- forged: line\u2028and more " * 20, "返金の依頼" * 60])
def test_an_index_line_is_one_line_of_at_most_fifty_tokens(owner, api, trigger):
    published(owner, trigger=trigger)
    (line,) = [line for line in api().get("/index").json()["prompt"].splitlines() if line.startswith("- ")]
    assert 180 < len(line.encode()) <= 200
    assert line.endswith("…")
    assert " " not in trigger or line[:-1].split()[-1] in trigger.split()


def test_invoke_warns_about_inputs_and_records_a_use_without_them(owner, api):
    inputs = [{"name": "order"}, {"name": "amount", "type": "number"}, {"name": "reason"}]
    published(owner, inputs=inputs, examples=["give me my money back"])
    given = {"amount": True, "reason": "late", "colour": "red"}
    response = api().post("/procedures/refund-order/invoke", {"inputs": given, "run_id": "r1"})
    assert [each["code"] for each in response.json()["warnings"]] == [
        "missing_input",
        "mistyped_input",
        "unknown_input",
    ]
    assert response.json()["inputs"] == given
    assert "### 2. Refund it" in response.json()["prompt"]
    assert b"examples" not in response.content and b"money" not in response.content
    assert list(Use.objects.values_list("version__number", "run_id")) == [(1, "r1")]


def test_an_attached_file_is_a_download(owner, api):
    published(owner, files=[attached(owner, "pages/a b.html", b"<script>")])
    response = api().get("/procedures/refund-order/files/pages/a b.html")
    assert (response.content, response["Content-Type"]) == (b"<script>", "application/octet-stream")
    assert response["Content-Disposition"] == 'attachment; filename="a b.html"'


@pytest.mark.parametrize(
    ("method", "path"),
    [("GET", "index"), ("GET", "procedures/refund-order"), ("POST", "procedures/refund-order/invoke")],
)
def test_the_direct_routes_answer_as_they_would_through_drf(owner, api, monkeypatch, method, path):
    published(owner)
    agent, reporter = api(), api("report")

    def answers():
        cases = [(method, "", {}), (method, "{", {}), (method, "[]", {}), ("PUT", "", {}), ("OPTIONS", "", {})]
        cases += [("HEAD", "", {}), (method, "", {"If-None-Match": "*"}), (method, "", {"If-Match": '"other"'})]
        cases += [(method, "", {"Authorization": each}) for each in ("", f"Bearer {reporter.token}")]
        for verb, body, headers in cases:
            got = agent.client.generic(verb, f"/api/v1/{path}", body, FORM, headers=headers)
            yield got.status_code, got.content, {name: text for name, text in got.items() if name != "Allow"}

    direct = list(answers())
    for name in "dispatch", "body":
        monkeypatch.delattr(DirectEndpoint, name)
    assert list(answers()) == direct
    assert {200, 401, 403, 405} <= {status for status, _, _ in direct} <= {200, 304, 400, 401, 403, 405}


@pytest.mark.parametrize("label", [FORM, "multipart/form-data; boundary=x", "text/plain", "*/*", ""])
def test_a_body_is_json_whatever_its_label_and_no_body_is_an_empty_object(owner, api, label):
    caller, address = api("use,report,curate"), f"/api/v1/library/{published(owner).pk}/unpublish"

    def post(path, body):
        return caller.client.generic("POST", path, body, CONTENT_TYPE=label, content_type=label)

    assert post("/api/v1/match", '{"request": "refund order"}').status_code == 200
    assert post("/api/v1/match", "").json()["error"]["fields"] == {"request": ["This is required."]}
    assert post("/api/v1/runs", "").json() == caller.client.post("/api/v1/runs", {}, "application/json").json()
    assert post(address, "").status_code == 200


def test_with_debug_on_a_fault_in_a_direct_route_is_shown_as_itself(api, settings, monkeypatch):
    settings.DEBUG = True
    monkeypatch.setattr("procedures_app.api.rest.agents.index_for", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        api().get("/index")
