import pytest

from procedures_app.core.transcripts.transcript import ToolCall
from tests.core.steps.calling import steps_of


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "is_a_step"),
    [
        ("transfer_to_billing", {}, '{"assistant": "Billing"}', False),
        ("transfer_to_billing", {"reason": "a refund"}, '{"assistant": "Billing"}', False),
        ("transfer_back_to_supervisor", None, None, False),
        ("transfer_to_agent", {"agent_name": "billing"}, None, False),
        ("transfer_to_human_agents", {}, "Transfer successful", True),
        ("transfer_to_savings", {"amount": 5}, "Successfully transferred 5", True),
    ],
)
def test_a_handoff_between_agents_is_no_step(tool, arguments, result, is_a_step):
    assert steps_of(ToolCall(tool=tool, arguments=arguments, result=result)) == [tool] * is_a_step
