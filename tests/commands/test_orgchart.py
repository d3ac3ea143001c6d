import pytest
from django.core.management import CommandError

from tests.commands.calling import proclib
from tests.orgchart.people.files import CENTRAL_EUROPEAN, INPUTS, THREE, chart


def test_a_file_is_tried_and_then_imported(team):
    command = ["orgchart", "import", INPUTS / "spreadsheet.csv", "--team", "acme"]
    assert "nothing was saved" in proclib(*command, "--dry-run")
    assert "3 added" in proclib(*command, "--replace")
    assert chart(team) == THREE


@pytest.mark.parametrize(("file", "words"), [("loop.csv", "circle"), ("missing.csv", "No such file")])
def test_a_bad_file_fails_with_its_cause(team, file, words):
    with pytest.raises(CommandError, match=words):
        proclib("orgchart", "import", INPUTS / file, "--team", "acme")


def test_the_code_page_that_was_taken_is_told_and_another_can_be_named(team, tmp_path):
    (tmp_path / "people.csv").write_bytes(CENTRAL_EUROPEAN)
    command = ["orgchart", "import", tmp_path / "people.csv", "--team", "acme"]
    told = proclib(*command)
    assert "(cp1250). Check these names: Łukasz Nowak. If they are wrong, run this again with --encoding" in told
    assert "Central European (cp1250)" in proclib(*command, "--encoding", "cp1250")
    assert team.people.get().name == "Łukasz Nowak"
