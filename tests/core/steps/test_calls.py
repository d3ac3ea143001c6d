import pytest

from procedures_app.core.transcripts.transcript import ToolCall
from tests.core.steps.calling import steps_of


@pytest.mark.parametrize(
    ("tool", "arguments", "steps"),
    [
        ("think", {}, []),
        ("TodoWrite", {}, []),
        ("mcp__proclib__invoke_procedure", {}, []),
        ("get_order", "not json", ["get_order"]),
        ("shell", {"command": ["bash", "-lc", "git push"]}, ["shell: git push"]),
        ("http_request", {"method": "delete", "url": "/orders/W1"}, ["http_request: DELETE /orders/{id}"]),
        ("call_api", {"path": "/customer/ilse"}, ["call_api: GET /customer/{id}"]),
        ("run_sql", {"query": "select 'from ilse' from orders where id = 1"}, ["run_sql: SELECT orders"]),
        (
            "run_sql",
            {"sql": "DROP TABLE IF EXISTS a; INSERT INTO b SELECT * FROM c"},
            ["run_sql: DROP TABLE a", "run_sql: INSERT b"],
        ),
        ("run_sql", {"sql": "WITH late AS (SELECT id FROM loans) DELETE FROM members"}, ["run_sql: DELETE members"]),
    ],
)
def test_other_tools_steps(tool, arguments, steps):
    assert steps_of(ToolCall(tool=tool, arguments=arguments)) == steps
