import pytest
from hypothesis import given
from hypothesis import strategies as st

from procedures_app.core.documents.combining import Edit, combine


def steps(text):
    """`a b:x` is a step titled a, and a step titled b with the details x."""
    return {"steps": [{"title": each.partition(":")[0], "details": each.partition(":")[2]} for each in text.split()]}


def edit(text):
    """An edit of the steps a, b and c, in which a title of one letter is that step in any case."""
    titles = [step["title"].lower() for step in steps(text)["steps"]]
    return Edit(steps(text), {"steps": ["abc".index(title) if len(title) == 1 else None for title in titles]})


@pytest.mark.parametrize(
    ("mine", "theirs", "combined", "clashes"),
    [
        ("a:1 b c", "a b:2 c", "a:1 b:2 c", []),
        ("A b c", "a B c", "A B c", []),
        ("A b c", "a:2 b c", "A:2 b c", []),
        ("new a b c", "a b c:2", "new a b c:2", []),
        ("a mine b c", "a b c theirs", "a mine b c theirs", []),
        ("a b c same", "a:2 b c same", "a:2 b c same", []),
        ("b c", "a b c:2", "b c:2", []),
        ("a c", "a b", "a", []),
        ("c a b", "a:2 b new c", "c a:2 b new", []),
        ("a b:1 c", "b a c", "b:1 a c", []),
        ("a:1 b c", "a:2 b c:2", "a:1 b c:2", ["Steps (1)"]),
        ("a c", "a b:2 c", "a c", ["Steps (2)"]),
        ("a b:1 c", "a c", "a b:1 c", ["Steps (2)"]),
        ("a b c:1", "a b other", "a b c:1 other", ["Steps (3)"]),
        ("a b other", "a:2 b c", "a:2 b other", []),
        ("b a c", "a c b", "b a c", ["Steps (their order)"]),
    ],
)
def test_edits_of_the_steps_a_b_c_are_combined_step_by_step(mine, theirs, combined, clashes):
    result = combine(steps("a b c"), edit(mine), edit(theirs))
    assert (result.values, result.clashes) == (steps(combined), clashes)


def test_without_origins_only_an_unchanged_row_is_known():
    result = combine({"rules": ["a"]}, Edit({"rules": ["b", "a"]}), Edit({"rules": ["a", "c"]}))
    assert (result.values, result.origins) == ({"rules": ["b", "a", "c"]}, {"rules": [None, 0, 1]})


@pytest.mark.parametrize("origins", [[0, 0], [0, 7], [-1, 0], [0]])
def test_origins_that_cannot_be_true_are_not_used(origins):
    assert Edit({"rules": ["b", "c"]}, {"rules": origins}).origins_in({"rules": ["a", "b"]}) == {"rules": [1, None]}


def test_a_part_that_the_form_does_not_show_is_theirs():
    theirs = Edit({"name": "a", "metadata": {"license": "MIT"}})
    result = combine({"name": "a", "metadata": {}}, Edit({"name": "b"}), theirs)
    assert (result.values, result.clashes) == ({"name": "b", "metadata": {"license": "MIT"}}, [])


ROWS = st.lists(st.tuples(st.sampled_from("abcdefg"), st.none() | st.integers(0, 5)), max_size=6)


@given(st.lists(st.sampled_from("abcdefg"), max_size=6), ROWS, ROWS)
def test_no_new_text_is_lost_unless_a_clash_is_named(start, my_rows, their_rows):
    edits = [Edit({"rules": [a for a, _ in rows]}, {"rules": [b for _, b in rows]}) for rows in (my_rows, their_rows)]
    result = combine({"rules": start}, *edits)
    kept, mine, theirs = (set(each.values["rules"]) for each in (result, *edits))
    assert mine - set(start) <= kept <= mine | theirs
    assert result.clashes or theirs - set(start) <= kept
