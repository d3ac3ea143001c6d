import pytest

from procedures_app.core.steps.effects import acts, is_check
from procedures_app.core.transcripts.transcript import ToolCall, ToolDefinition
from tests.core.steps.calling import steps_of


def test_a_tools_own_hint_outranks_its_name():
    assert acts("get_token", ToolDefinition(name="get_token", read_only=False))
    assert not acts("refund_quote", ToolDefinition(name="refund_quote", read_only=True))
    steps = ["slack_post_message", "Bash: git push", "api: POST /orders", "api: POST /orders/search", "Bash: git log"]
    assert [acts(step) for step in steps] == [True, True, True, False, False]


@pytest.mark.parametrize(
    "line",
    [
        "rm a",
        "mv a b",
        "git rebase main",
        "terraform destroy",
        "frobnicate",
        "git checkout x",
        "npm audit fix",
        "conda env remove -n x",
        "git remote prune origin",
        "journalctl --vacuum-time=2d",
        "psql -c 'SELECT pg_terminate_backend(3)'",
    ],
)
def test_a_command_changes_something_unless_it_is_known_to_read(line):
    [step] = steps_of(ToolCall(tool="Bash", arguments={"command": line}))
    assert acts(step) and not is_check(step)


@pytest.mark.parametrize("tool", ["dismiss_review", "pull_request_review_write", "convert_lead", "check_in_guest"])
def test_a_noun_that_could_be_a_reading_verb_does_not_hide_a_change(tool):
    assert acts(tool)


@pytest.mark.parametrize(
    "step",
    [
        "check_and_refund_order",
        "search_and_delete",
        "get_or_create_customer",
        "mcp__db__findOneAndUpdate",
        "lookup-then-cancel",
        "verify_user_and_reset_password",
        "find_and_frobnicate",
        "find_replace",
        "find_user_and_ban",
        "clear_history",
        "read_modify_write",
        "open_file_and_append",
        "delete_open_document",
        "hotel_check_in",
        "crm: get_or_create_lead",
        "api: GET /customers/get_or_create",
        "api: POST /orders/cancel-and-list",
        "Bash: make find-and-delete",
        "Bash: check_and_refund.sh",
    ],
)
def test_a_name_that_reads_and_also_changes_is_a_change(step):
    assert acts(step)


@pytest.mark.parametrize(
    "step",
    [
        "get_refund_status",
        "list_orders_and_refunds",
        "get_terms_and_conditions",
        "search_and_summarize",
        "get_branch_or_tag",
        "get_check_in_time",
        "open_file",
    ],
)
def test_a_name_that_reads_two_things_only_reads(step):
    assert not acts(step)


@pytest.mark.parametrize(
    ("description", "changes"),
    [("Finds the customer, or creates one.", True), ("Finds a customer and returns the record.", False)],
)
def test_a_second_verb_in_a_description_counts(description, changes):
    assert acts("get_customer", ToolDefinition(name="get_customer", description=description)) == changes


@pytest.mark.parametrize(
    "line", ["bin/test x", "./bin/test", "python bin/test x", "tests/runtests.py", "./run_tests.sh"]
)
def test_a_projects_own_test_script_is_a_check(line):
    [step] = steps_of(ToolCall(tool="Bash", arguments={"command": line}))
    assert is_check(step)
