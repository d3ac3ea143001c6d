"""An outline claims no more than its runs show."""

import pytest

from procedures_app.core.documents.rendering import body
from procedures_app.core.learning.observe.observation import observe
from procedures_app.core.learning.tally import Tally
from procedures_app.core.learning.write.draft import write_draft
from tests.core.learning.write.drafting import call, drafted, run, shell


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("git commit -F - <<'EOF'\nMend it\nEOF", "`git commit -F - < <input>`"),
        ("sendmail -t < note.txt", "`sendmail -t < <input>`"),
        ("make < /dev/null", "`make`"),
        ("kubectl apply -f - <<< 'kind: Pod'", "`kubectl apply -f - < <input>`"),
        ("git commit -m \"$(cat <<'EOF'\nMend it\nEOF\n)\"", "`git commit -m <message>`"),
    ],
)
def test_a_command_that_was_given_input_shows_it(command, shown):
    assert shown in body(drafted([run("Ship it", shell(command), shell("git push"))] * 2))


def test_a_value_comes_from_the_step_that_showed_more_than_a_list_and_other_arguments_are_only_named():
    calls = (
        call("get_account", {"bill_ids": ["B101", "B102"], "card_ids": ["C101", "C102"]}),
        call("get_bills", [{"bill_id": "B102"}]),
        call("pay_bill", bill_id="B102", card_id="C101", note="Paid as agreed"),
    )
    assert drafted([run("Settle up", *calls)] * 2).steps[2].details == (
        "The run called `pay_bill` with `card_id` from step 1's `card_ids`; `bill_id` from step 2; "
        "`note` as that case needed."
    )


def test_a_look_up_that_is_repeated_keeps_its_source():
    looks = [call("get_details", {"line_id": line}, id=line) for line in ("L101", "L102", "L101")]
    document = drafted([run("No signal", call("get_account", {"line_ids": ["L101", "L102"]}), *looks)] * 2)
    assert "`id` from step 1's `line_ids`." in document.steps[1].details


def test_a_look_up_that_other_runs_made_with_another_tool_is_not_optional():
    listing = run("Sum it up", call("get_repo"), call("list_pulls"))
    searching = run("Sum it up", call("get_repo"), call("search_pulls"))
    document = drafted([listing] * 3 + [searching] * 2)
    assert not document.steps[1].optional and "list pulls" in document.description
    assert document.steps[1].details == "The run called `list_pulls`. Some runs did without this call."


def test_the_order_that_most_runs_share_beats_the_shortest_path():
    line, usage, plan, refuel = map(call, ["get_line", "get_usage", "get_plan", "add_data"])
    runs = [run("No data", line, refuel, usage), *[run("No data", line, plan, usage, refuel)] * 2]
    runs += [run("No data", line, call("get_device"), usage, refuel)]
    assert [step.title for step in drafted(runs).steps][-2:] == ["Get usage", "Add data"]


def editing(path):
    return run("Simplify", call("Edit", file_path=path), shell("go test"), shell("git commit -a"))


def test_a_file_is_named_only_if_nearly_every_run_wrote_it():
    assert "push.go" in body(drafted([editing("push.go")] * 4))
    assert "push.go" not in body(drafted([editing("push.go")] * 3 + [editing("pull.go")]))


def test_a_routine_waits_to_be_asked_for_and_names_no_file():
    facts = observe(editing("push.go"))[0].facts | {"routine": 0}
    document = write_draft([facts] * 4, Tally(dict.fromkeys(facts, 4)), Tally({}), []).document
    assert document.trigger.startswith("When you are asked to run ") and "push.go" not in body(document)


def test_a_status_that_a_change_left_as_it_was_is_no_check():
    calls = (call(tool, {"status": "active"}, line_id="L101") for tool in ("get_line", "enable_roaming"))
    assert "active" not in body(drafted([run("I am abroad", *calls)] * 3))
