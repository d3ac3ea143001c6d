import pytest

from procedures_app.core.transcripts.transcript import ToolCall
from tests.core.learning.lessons.made_up import edited, guide, lessons, ran, read, run


def told(*words):
    return [run(ran("ls"), each, ran("git status")) for each in words]


@pytest.mark.parametrize(
    "words",
    [
        "From now on, sort imports by length.",
        "never push to main",
        "keep in mind we deploy from tags only",
        "You forgot the licence header again",
        "今後はコミットを小さくしてください",
    ],
)
def test_a_standing_instruction_is_a_rule_in_the_users_own_words(words):
    [rule] = lessons(told(words))
    assert (rule.text, rule.left_out) == (f'"{words}"', "")
    assert [(each.run, each.turn) for each in rule.citations] == [(0, 1)]


def test_a_correction_is_in_the_guide_once_it_is_repeated():
    first, second = "don't mock the database in tests", "no, do not mock the real database for tests"
    assert guide(told(first)) == [] and len(lessons(told(first))) == 1
    [rule] = lessons(told(first, second))
    assert rule.runs == {0, 1} and not rule.left_out
    assert rule.keys > lessons(told(first))[0].keys


def test_an_order_that_keeps_coming_among_others_is_quoted_alone():
    runs = told("mend the parser, write small commits", "drop the cache and write small commits", "write small commits")
    assert guide(runs) == ['"write small commits"']


@pytest.mark.parametrize(
    "words",
    [
        "Commit and push, then create a PR",
        "Fix the failing tests. I've attached the logs.",
        "the parser always returns null and never raises",
        "should we always use a transaction here?",
        "<system_instruction>\nAlways rename the branch first.\n</system_instruction>\ngo on",
        "```\n# never edit generated files\n```",
        "# Plan\n\nAlways validate the input first.",
    ],
)
def test_requests_buttons_host_text_and_pasted_text_are_no_rules(words):
    assert guide(told(*[words] * 5)) == []


def test_a_customers_wishes_are_no_rules():
    lookup = ToolCall(tool="get_order", arguments={}, result="{}")
    wishes = ["Please use the gift card instead of cash", "use a gift card instead", "I prefer the gift card"]
    assert lessons([run(lookup, each, lookup) for each in wishes]) == []


def test_remember_this_takes_what_the_agent_wrote_down():
    note = edited("/home/x/.claude/projects/p/memory/MEMORY.md", "# Notes", "# Notes\n- Run migrations before seeding")
    [rule] = lessons([run(ran("ls"), "remember this for next time", note)])
    assert rule.text == "Run migrations before seeding"
    assert [(each.turn, each.call) for each in rule.citations] == [(1, None), (None, 1)]


def test_words_given_with_a_refusal_count():
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    call = ran("npm i").model_copy(update={"error": f"{refusal}always use pnpm\n\nNote: Always pay close attention."})
    [rule] = lessons([run(call)])
    assert (rule.text, rule.citations[0].call) == ('"always use pnpm"', 0)


def test_a_rule_is_left_out_while_the_projects_file_says_it():
    line = "- Always add a changelog entry for features"
    runs = [*told("always add a changelog entry for a feature"), run(read("CLAUDE.md", f"     1→{line}"))]
    assert lessons(runs)[0].left_out == "The project's own CLAUDE.md already says this."
    assert not lessons([*runs, run(edited("CLAUDE.md", line, ""))])[0].left_out


def test_instructions_that_the_host_gave_the_agent_count_as_the_projects_file():
    [said] = told("always add a changelog entry for a feature")
    said.project_instructions = "Always add a changelog entry for features."
    assert lessons([said])[0].left_out == "The project's own instructions already say this."


def test_a_rule_that_orders_a_bypass_is_flagged_and_one_that_forbids_it_is_not():
    assert "merges past required checks" in lessons(told("always merge with gh pr merge --admin"))[0].warning
    assert lessons(told("never commit with --no-verify"))[0].warning == ""


def test_a_rule_holds_no_ones_address():
    assert guide(told("always copy ann.lee@example.com on releases")) == ['"always copy <email> on releases"']


def test_a_request_that_is_only_a_rule_is_one():
    assert guide([run(ran("ls"), request="From now on, ask before a schema change")]) != []


def test_a_short_turn_is_a_rule_if_one_of_its_sentences_is():
    words = "No, never use floats here. Always use Decimal."
    assert guide(told(words)) == [f'"{words}"']


def test_a_project_whose_users_no_wording_fits_still_has_a_lesson_so_that_a_writer_is_asked():
    runs = told("Beträge bitte als Decimal speichern", "Migrationen gehören getrennt", "Fehlertexte auf Englisch")
    assert (len(lessons(runs)), guide(runs), lessons(runs[:2])) == (1, [], [])
