"""Whatever a reader is given, it gives a run or a clear error, and no call goes missing without a word."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgchart.errors import Refusal
from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.redaction import redact
from proclib.run_files import read_run_files
from tests.core.transcripts.samples import SAMPLES
from tests.core.transcripts.writers import WRITERS

SEEDED = settings(derandomize=True, deadline=None, database=None)
TEXT = st.text(st.characters(exclude_characters="\0<", exclude_categories=["Cs"]), max_size=8).map(lambda t: f"x{t}x")
CALLS = st.lists(
    st.tuples(st.sampled_from(["find", "move"]), st.fixed_dictionaries({"a": TEXT}), TEXT, st.booleans()),
    min_size=1,
    max_size=4,
)
WORDS = st.sampled_from(["type", "role", "content", "name", "id", "text", "user", "tool", "ai", "tool_use", "password"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=5,
)
WHOLE = (
    SAMPLES
    | {f"written as {name}": write("Move it", [("find", {"a": 1}, "x", True)] * 2) for name, write in WRITERS.items()}
    | {Path(run.place).name: run.data for run in read_run_files([Path(__file__).with_name("inputs")])}
)


def told(transcript):
    return [(c.tool, c.arguments, c.error or c.result, c.error is not None) for c in transcript.tool_calls]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", WRITERS)
@settings(SEEDED, max_examples=25)
@given(asked=TEXT, calls=CALLS, place=st.integers(0, 20))
def test_every_call_comes_through_a_file_and_a_new_kind_of_item_is_only_counted(
    tmp_path_factory, name, asked, calls, place
):
    data, path = WRITERS[name](asked, calls), tmp_path_factory.getbasetemp() / "any.jsonl"
    if is_list := isinstance(data, list):
        data.insert(place, {"type": "hologram"})
    path.write_text("\n".join(json.dumps(each, ensure_ascii=False) for each in (data if is_list else [data])))
    for given_as in (data, *(run.data for run in read_run_files([path]))):
        transcript = read_report(given_as).transcript
        assert (transcript.request, told(transcript)) == (asked, calls)
        assert list(transcript.unread.values()) == [1] * is_list


@pytest.mark.parametrize("name", WHOLE)
@settings(SEEDED, max_examples=40)
@given(changes=st.lists(st.tuples(st.integers(0, 999), st.booleans(), JSON), min_size=1, max_size=3))
def test_a_damaged_run_gives_a_report_or_a_refusal_and_nothing_else(tmp_path_factory, name, changes):
    data, path = json.loads(json.dumps(WHOLE[name])), tmp_path_factory.getbasetemp() / "damaged.jsonl"
    for number, remove, value in changes:
        if everywhere := list(places(data)):
            holder, key = everywhere[number % len(everywhere)]
            holder[key] = copy.deepcopy(value)
            if remove:
                del holder[key]
    lines = data.get("messages") if isinstance(data, dict) else data
    path.write_text("\n".join(map(json.dumps, lines if isinstance(lines, list) else [data])))
    in_the_file = list(read_run_files([path]))
    assert in_the_file
    for each in (data, *(run.data for run in in_the_file if not run.problem)):
        try:
            transcript = redact(read_report(each).transcript)
        except Refusal as refusal:
            assert refusal.fields
        else:
            assert transcript.model_validate_json(transcript.model_dump_json()) == transcript
