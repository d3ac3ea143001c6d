import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.orgchart.people.files import ANA, CENTRAL_EUROPEAN, CLEAN, THREE, UNDECIDED, chart, load

PEOPLE = [dict(zip(("email", "name", "role", "manager"), person, strict=True)) for person in THREE]


@pytest.mark.parametrize("body", [CLEAN, CLEAN.decode().encode("utf-16"), PEOPLE, {"people": PEOPLE}])
def test_a_put_replaces_the_chart(team, owner, api, body):
    load(owner, "email\ndi@example.com")
    assert api("curate").send("PUT", "/org-chart", body).json()["counts"]["removed"] == 1
    assert chart(team) == THREE


@pytest.mark.parametrize(("dry_run", "people"), [("true", []), ("false", THREE)])
def test_a_put_takes_a_form(team, api, dry_run, people):
    form = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("people.csv", CLEAN), "dry_run": dry_run})
    assert api("curate").client.put("/api/v1/org-chart", form, MULTIPART_CONTENT).json()["counts"]["added"] == 3
    assert chart(team) == people


@pytest.mark.parametrize(
    ("query", "body", "status", "words"),
    [
        ("?dry_run=true", [{"email": ANA}], 200, "removed"),
        ("?dryrun=true", [{"email": ANA}], 400, "Unknown option"),
        ("?encoding=rot13", CLEAN, 400, "cp1250"),
        ("", UNDECIDED, 400, "name its code page"),
        ("", None, 400, "empty"),
        ("", [], 400, "nobody"),
        ("", b'{"people": [', 400, "Not valid JSON"),
        ("", [{"email": ANA, "role": 1}], 400, "people.0.role"),
        ("", [{"email": ANA, "role": "Boss"}], 400, "people.0.role"),
    ],
)
def test_a_dry_run_or_a_bad_request_changes_nothing(team, owner, api, query, body, status, words):
    load(owner)
    response = api("curate").send("PUT", f"/org-chart{query}", body)
    assert (response.status_code, words in response.text, chart(team)) == (status, True, THREE)


def test_the_answer_tells_the_code_page_that_was_taken(team, api):
    told = api("curate").send("PUT", "/org-chart", CENTRAL_EUROPEAN).json()
    assert (told["code_page"], "Łukasz" in told["warnings"][0]) == ("cp1250", True)
    told = api("curate").send("PUT", "/org-chart?encoding=utf-8", CLEAN).json()
    assert (told["code_page"], told["warnings"], chart(team)) == (None, [], THREE)
