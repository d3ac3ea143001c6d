"""An outline is the path of one run, without what failed or was taken back."""

import pytest

from procedures_app.core.documents.rendering import body
from procedures_app.core.learning.tally import Tally
from procedures_app.core.learning.write.draft import write_draft
from tests.core.learning.write.drafting import call, drafted, run, shell


def sql(statement):
    return call("run_sql", sql=statement)


def edit(path, old="a", new="b"):
    return call("Edit", file_path=path, old_string=old, new_string=new)


def titles(*runs):
    return [step.title for step in drafted(runs).steps]


def test_the_shortest_run_that_did_the_whole_task_is_shown_in_its_own_order():
    build, tag, push, notify = map(shell, ["docker build .", "git tag v1", "docker push app", "notify team"])
    runs = [[build, push], [build, tag, notify, push], [tag, build, push], [tag, build, push, notify]]
    assert titles(*(run("Ship it", *calls) for calls in runs)) == [
        "Run git tag set",
        "Run docker build",
        "Run docker push",
    ]


def test_a_table_that_was_dropped_and_made_again_is_filled_last():
    make, fill = sql("CREATE TABLE totals (n int)"), sql("INSERT INTO totals SELECT count(*) FROM films")
    twice = run("Build the totals", make, fill, sql("DROP TABLE totals"), make, fill)
    assert titles(twice, twice) == ["CREATE TABLE totals", "INSERT totals"]


def test_scratch_space_that_the_work_drew_on_stays():
    calls = map(sql, ["CREATE TABLE spare (n int)", "INSERT INTO totals SELECT n FROM spare", "DROP TABLE spare"])
    assert titles(run("Build the totals", *calls)) == ["CREATE TABLE spare", "INSERT totals", "DROP TABLE spare"]


@pytest.mark.parametrize(
    ("undone", "sign"),
    [
        ([shell("pip install arrow"), shell("python -c 'import arrow\nx'"), shell("pip uninstall -y arrow")], "arrow"),
        ([shell("npm install moment@2"), shell("npm uninstall moment")], "moment"),
        ([edit("cache.py"), shell("git checkout -- cache.py")], "cache"),
        ([edit("cache.py"), edit("cache.py", "b", "a")], "cache"),
        ([edit("cache.py"), shell("git reset --hard")], "cache"),
        ([call("Write", file_path="spare.txt", content="x"), shell("rm spare.txt")], "spare"),
        ([call("create_event", {"event_id": "e91"}), call("delete_event", event_id="e91")], "event"),
        ([shell("make broken", error="Exit code 2\nno rule")], "broken"),
        ([shell("make lint | tail", "lint failed: 3 errors")], "lint"),
        ([shell("ruby x.rb && make after", error="Exit code 1\nruby: no such file")], "after"),
    ],
)
def test_what_failed_or_was_taken_back_is_not_taught(undone, sign):
    text = body(drafted([run("Mend the report", *undone, edit("report.py"), shell("make deploy"))] * 2))
    assert "report.py" in text and "make deploy" in text and sign not in text


def test_a_change_that_the_user_wanted_removed_is_not_taken_for_undone():
    calls = call("create_event", {"event_id": "e2"}, day="Monday"), call("delete_event", event_id="e1")
    assert titles(run("Move the meeting", *calls)) == ["Create event", "Delete event"]


def test_the_edit_that_solved_it_is_quoted_with_what_varies_as_an_input():
    def raising(name):
        change = edit("conf/app.toml", f"{name} workers = 2", f"{name} workers = 8")
        return run("Raise the workers", change, shell("make reload"))

    step = drafted([raising("shop"), raising("blog")]).steps[0]
    assert step.details == "The run made this edit in `conf/app.toml`: `<value> workers = 2` to `<value> workers = 8`."


def test_the_change_that_solved_it_stays_though_each_run_made_another():
    look = shell("systemctl status web")
    fixes = [shell("chmod 644 /srv/web/key"), shell("ln -s /srv/new /srv/web"), shell("chown web /srv/web")]
    _, fix = drafted([run("The site is down", look, each) for each in fixes]).steps
    assert not fix.optional and "Only some runs did this" in fix.details and "/srv" not in fix.details


def test_a_file_that_was_written_and_tested_is_a_step_and_a_script_that_was_run_and_removed_is_not():
    script, fix = (call("Write", file_path=path, content="x = 1") for path in ("try.py", "cart.py"))
    calls = script, shell("python try.py"), fix, shell("pytest cart.py"), shell("rm try.py")
    assert titles(run("Mend it", *calls)) == ["Run a python script", "Edit files", "Run pytest"]


def test_rounds_of_the_same_steps_are_shown_once():
    once = [edit("a.py"), shell("pytest"), shell("git commit -am x"), shell("git push")]
    assert titles(run("Mend it", *once * 3)) == ["Edit files", "Run pytest", "Run git commit", "Run git push"]


@pytest.mark.parametrize(
    ("taken", "shown"),
    [
        (shell("git revert 4f2a9c1"), "git revert <value>"),
        (sql("DELETE FROM films WHERE id > 1002"), "id > <number>"),
        (shell("psql -c 'DELETE FROM films WHERE id > 1002'"), "DELETE FROM films WHERE id > <number>"),
        (shell("mv a.pdf b.pdf c.pdf d.pdf papers"), "mv <files> papers"),
    ],
)
def test_one_tasks_answer_is_an_input_though_every_run_found_the_same(taken, shown):
    found = call("get_culprit", "It is 4f2a9c1, after film 1002.")
    assert shown in body(drafted([run("Take it out", found, taken)] * 3))


def test_a_forms_heading_is_no_name_and_no_trigger():
    reports = ["Dates are parsed wrongly in March.", "The cache grows without end."]
    runs = [run(f"**Describe the bug**\n{text}", edit("a.py"), shell("pytest")) for text in reports]
    document = drafted(runs)
    assert document.name == "edit-files-and-run-pytest"
    assert document.trigger in [f'A request such as "{text}"' for text in reports]


def test_a_run_that_expired_before_paths_were_stored_is_shown_in_its_order():
    facts = {"run": 0, "step\tBash: git push": 1, "step\tBash: git commit": 1, "step\tBash: make": 0}
    facts |= {"before\tBash: git commit\tBash: git push": 1}
    draft = write_draft([facts], Tally(dict.fromkeys(facts, 1)), Tally({}), [])
    assert [step.title for step in draft.document.steps] == ["Run make", "Run git commit", "Run git push"]
