"""A log with something odd in it reads as the clean one does, or is refused."""

import json

import pytest

from orgchart.errors import Invalid
from procedures_app.core.transcripts.reading import read_report
from proclib.run_files import read_run_files
from tests.core.transcripts.test_more_formats import loaded
from tests.core.transcripts.test_sessions import said_and_done
from tests.core.transcripts.writers import WRITERS, asked

LOGS = ["codex-rollout.jsonl", "qwen-session.jsonl", "pi-compacted.jsonl", "droid-session.jsonl"]


def runs_in(folder, text):
    (file := folder / "log.jsonl").write_text(text)
    return [said_and_done(each.data) for each in read_run_files([file]) if not each.problem]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("name", LOGS)
def test_rows_that_are_written_again_count_once(name):
    rows = loaded(name)
    assert said_and_done([*rows, *rows[1:]]) == said_and_done(rows)


@pytest.mark.parametrize("odd", [{"type": "note", "messages": []}, {"type": "ask", "request": "a"}, {"request": {}}])
def test_a_row_with_one_key_of_a_run_is_not_a_run(tmp_path, odd):
    rows = loaded(LOGS[0])
    (tmp_path / "log.jsonl").write_text(as_lines([*rows, odd]))
    (found,) = read_run_files([tmp_path])
    assert sum(read_report(found.data).transcript.unread.values()) == 1


@pytest.mark.parametrize("notice", ["Loaded credentials.\n", "[INFO] Starting\n"])
def test_a_log_is_read_after_the_programs_notices(tmp_path, notice):
    rows = loaded(LOGS[0])
    assert runs_in(tmp_path, notice * 3 + as_lines(rows)) == [said_and_done(rows)]


def test_codexs_blocks_before_the_words_of_one_part_are_not_the_request():
    blocks = '<environment_context>a</environment_context>\n<in-app-browser-context b="c">d</in-app-browser-context>'
    assert said_and_done(WRITERS["codex"](f"{blocks}\nGo", []))[0] == ["Go"]


@pytest.mark.parametrize(
    "reply",
    [
        'I will look. <tool_call>{"name": "ls"}</tool_call>',
        "<list_files>\n<path>.</path>\n</list_files>",
        '[TOOL_CALLS][{"name": "ls"}]',
        "<minimax:tool_call>\n",
        "<|tool_calls_section_begin|>",
        '[{"type": "tool_use", "name": "ls"}]',
    ],
)
def test_calls_that_are_written_as_text_are_refused(reply):
    with pytest.raises(Invalid, match="This has tool calls"):
        read_report([asked("Go"), {"role": "assistant", "content": reply}])


def test_results_of_calls_under_an_unknown_key_are_refused():
    with pytest.raises(Invalid, match="such as 'actions'"):
        read_report([asked("Go"), {"role": "assistant", "actions": [{"name": "ls"}]}, {"role": "tool", "content": "a"}])


def test_a_result_under_an_unknown_key_is_named_as_unread():
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "ls"}]}
    result = asked([{"type": "tool_result", "toolUseID": "1", "run": {"status": "done"}}])
    assert read_report([call, result]).transcript.unread == {"result's key 'run'": 1}
