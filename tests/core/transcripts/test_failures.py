import json
from pathlib import Path

import pytest

from procedures_app.core.transcripts.reading import read_report

INPUTS = Path(__file__).with_name("inputs")


def failures(data):
    return [call.error is not None for call in read_report(data).transcript.tool_calls]


@pytest.mark.parametrize(
    ("name", "failed"), [("mcp-wrapped-error", [True, False, False]), ("responses-shell-exit-code", [True])]
)
def test_a_wrapped_error_or_an_exit_code_is_a_failure(name, failed):
    assert failures({"messages": json.loads((INPUTS / f"{name}.json").read_bytes())}) == failed


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ({"content": [{"type": "text", "text": "no such table"}], "isError": True}, True),
        ([{"type": "text", "text": "Error: no such table"}], True),
        ([{"type": "text", "text": "failed to create branch: 422 Reference already exists"}], True),
        ({"stdout": "", "exit_code": 2}, True),
        ("Exit code: 127\nOutput:\nnot found", True),
        ({"stdout": "Error: in the log", "exit_code": 0}, False),
        ([{"type": "text", "text": "3 rows"}], False),
    ],
)
def test_results_that_say_that_they_failed(result, failed):
    messages = [
        {"type": "function_call", "call_id": "c", "name": "shell", "arguments": '{"command": "make"}'},
        {
            "type": "function_call_output",
            "call_id": "c",
            "output": result if isinstance(result, str) else json.dumps(result),
        },
    ]
    assert failures({"messages": messages}) == [failed]
