import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orgchart.actor import worker
from orgchart.errors import Conflict, Forbidden, Invalid, NotFound
from orgchart.models import OrgChartRow
from orgchart.people.changing import add_person, edit_person, remove_person
from orgchart.people.history import history_of
from tests.cast import Api, published
from tests.orgchart.people.files import ANA, BO, CY, INPUTS, THREE, chart, load


@pytest.fixture(autouse=True)
def _three_people(owner):
    load(owner)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ((INPUTS / "unknown-role.csv").read_bytes(), "row 3: 'Team Lead' .* IC, Manager, Director, VP, Exec"),
        ((INPUTS / "loop.csv").read_bytes(), rf"circle: {ANA} \(row 2\), {CY} \(row 4\), {BO} \(row 3\)"),
        (f"email,manager\n{ANA},{CY}", rf"circle: {ANA} \(row 2\), {CY}, {BO}"),
        (f"email,manager\n{ANA},{ANA}", "row 2: .* their own manager"),
        (f"email\n{ANA}\n\n{ANA.upper()}", "row 4: .* also in row 2"),
        (f"email,manager\n{BO},\n{ANA},di@example.com", "row 3: di@example.com would not be in"),
        ("email,name\n,Di\nnobody,Ed", "row 2: Each person needs.*\n.*row 3: 'nobody' is not"),
        (f"email,name\n{ANA},{'n' * 201}", "row 2: Use at most 200"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(team, owner, content, words):
    with pytest.raises(Invalid, match=words):
        load(owner, content)
    assert chart(team) == THREE


def test_a_merge_keeps_what_the_file_lacks_and_clears_what_it_leaves_blank(team, owner):
    load(owner, f"email,role\n{BO},VP\n{CY},")
    assert chart(team) == [THREE[0], (BO, "Bo Lindqvist", "VP", ANA), (CY, "Cy Okafor", "", BO)]


def test_a_replace_removes_absent_people_and_revokes_only_their_tokens(team, owner, outsider, api):
    load(outsider)
    leaving, kept = api(person=BO), [api(person=CY), api(), api(person="di@example.com"), Api(outsider, person=BO)]
    plan = load(owner, f"email,manager\n{ANA},\n{CY},{ANA}", replace=True)
    assert plan.summary == "0 added, 2 changed, 1 removed, 0 unchanged, 1 token revoked"
    assert chart(team) == [(ANA, "", "", None), (CY, "", "", ANA)]
    assert [each.get("/index").status_code for each in [leaving, *kept]] == [401, 200, 200, 200, 200]
    events = set(team.audit_events.values_list("action", "target"))
    assert {("person.remove", BO), ("token.revoke", leaving.row.key), ("org_chart.import", "org chart")} <= events


@pytest.mark.parametrize(("content", "words"), [("email\n", "nobody"), (f"email,manager\n{CY},{BO}", "would not be")])
def test_a_replace_needs_people_and_their_managers(team, owner, content, words):
    with pytest.raises(Invalid, match=words):
        load(owner, content, replace=True)
    assert chart(team) == THREE


def test_a_dry_run_and_a_repeat_write_nothing(team, owner):
    events = team.audit_events.count()
    assert load(owner, f"email\n{ANA}", replace=True, dry_run=True).counts["removed"] == 2
    assert load(owner, replace=True).counts["unchanged"] == 3
    assert (chart(team), team.audit_events.count(), OrgChartRow.history.count()) == (THREE, events, 3)


def test_the_next_request_sees_a_new_role(owner, api):
    published(owner, scope="role:Manager")
    agent = api(person=CY)
    assert agent.names() == []
    edit_person(owner, CY, role="manager")
    assert agent.names() == ["refund-order"]


def test_history_names_the_author_and_a_manager_who_has_left(team, owner, outsider):
    load(outsider, f"email,name\n{CY},Another")
    remove_person(owner, BO)
    assert chart(team) == [THREE[0], (CY, "Cy Okafor", "IC", None)]
    assert [(record.reason, record.change.in_words) for record in history_of(owner, CY)] == [
        ("changed by owner@example.com", f"manager: {BO} to none"),
        ("imported by owner@example.com", f"name: Cy Okafor, role: IC, manager: {BO}"),
    ]
    assert OrgChartRow.history.get(history_type="-").history_user == owner.user


def test_one_person_is_changed_only_by_a_curator_of_their_team(team, owner, outsider):
    with pytest.raises(Conflict):
        add_person(owner, ANA.upper())
    with pytest.raises(NotFound):
        remove_person(outsider, ANA)
    with pytest.raises(Forbidden):
        edit_person(worker(team.pk), ANA, role="IC")
    assert chart(team) == THREE


def test_ten_thousand_people_in_one_chain_are_written_in_bulk(team, owner):
    rows = [f"p{number}@example.com,p{number + 1}@example.com" for number in range(9_999)]
    with CaptureQueriesContext(connection) as queries:
        load(owner, "\n".join(["email,manager", *rows, "p9999@example.com,"]), replace=True)
        assert team.people.exclude(manager=None).count() == 9_999
        load(owner, replace=True)
    assert chart(team) == THREE
    assert len(queries) < 600
