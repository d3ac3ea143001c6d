import pytest

from procedures_app.core.steps.effects import acts
from procedures_app.core.transcripts.transcript import ToolCall
from tests.core.steps.calling import steps_of


@pytest.mark.parametrize(("tool", "key"), [("execute_action", "action"), ("crm", "op"), ("zorp", "which")])
def test_a_gateway_is_as_many_steps_as_it_has_actions_whatever_it_is_called(tool, key):
    calls = [ToolCall(tool=tool, arguments={key: action, "id": "7"}) for action in ("get_lead", "delete_lead")]
    steps = steps_of(*calls)
    assert steps == [f"{tool}: get_lead", f"{tool}: delete_lead"]
    assert [acts(step) for step in steps] == [False, True]


def test_a_value_that_looks_like_an_action_does_not_make_a_gateway():
    calls = [ToolCall(tool="create_branch", arguments={"name": name}) for name in ("fix_login", "add_cart")]
    assert steps_of(*calls) == ["create_branch"] * 2


@pytest.mark.parametrize("spelling", ["mail__{}_email", "Mail.{}_Email", "mail.v3.{}_email", "MAIL_{}_EMAIL", "s3.{}"])
def test_actions_are_spelt_in_many_ways(spelling):
    calls = [ToolCall(tool="execute", arguments={"what": spelling.format(verb)}) for verb in ("search", "send")]
    assert [acts(step) for step in steps_of(*calls)] == [False, True]
