import pytest
from django.core.management import CommandError

from tests.commands.calling import proclib
from tests.orgchart.people.files import INPUTS, THREE, chart


def test_a_file_is_tried_and_then_imported(team):
    command = ["orgchart", "import", INPUTS / "spreadsheet.csv", "--team", "acme"]
    assert "nothing was saved" in proclib(*command, "--dry-run")
    assert "3 added" in proclib(*command, "--replace")
    assert chart(team) == THREE


@pytest.mark.parametrize(("file", "words"), [("loop.csv", "circle"), ("missing.csv", "No such file")])
def test_a_bad_file_fails_with_its_cause(team, file, words):
    with pytest.raises(CommandError, match=words):
        proclib("orgchart", "import", INPUTS / file, "--team", "acme")
