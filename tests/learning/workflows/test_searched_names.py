import pytest

from procedures_app import tasks
from procedures_app.models import Procedure
from tests.cast import run


@pytest.mark.parametrize("tool", ["search_employee", "search"])
def test_a_name_that_was_only_typed_into_a_search_reaches_no_draft_or_pitfall(api, tool):
    reporter, people = api("report"), ["tom okafor", "李明", "Will Smith"]
    for number, person in enumerate(people):
        calls = [
            {"tool": tool, "arguments": {"query": person}, "result": "E17"},
            {"tool": "get_leave", "arguments": {"id": "E17"}, "error": f"422: {person} has no leave year"},
            {"tool": "get_leave", "arguments": {"id": "E17", "year": 2026}, "result": "12 days"},
        ]
        reporter.post("/runs", run(f"r{number}", request=f"how much leave does {person} have", tool_calls=calls))
    tasks.run_due_jobs()
    written = " ".join(Procedure.history.values_list("draft_text", flat=True)).lower()
    assert [word for word in ("okafor", "tom", "李明", "smith") if word in written] == []
    (pitfall,) = Procedure.objects.get().draft.pitfalls
    assert "422: <value> has no leave year" in pitfall
