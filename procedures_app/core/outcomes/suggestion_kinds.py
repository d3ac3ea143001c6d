"""The kinds of suggestion, and how each is treated."""

from typing import NamedTuple


class SuggestionKind(NamedTuple):
    action: str  # The text of the button that applies it.
    comes_from_runs: bool  # Whether it is listed among the things that a run has affected.
    is_immediate: bool = False  # Applying it changes what agents get at once, and leaves the draft alone.
    suits_a_canary: bool = False  # Applying it edits the body, and its message shows a curator the whole edit.


KINDS = {
    "rollback": SuggestionKind("Roll back", comes_from_runs=True, is_immediate=True),
    "stale": SuggestionKind("Change the draft", comes_from_runs=True, suits_a_canary=True),
    "add_step": SuggestionKind("Add the step to the draft", comes_from_runs=True, suits_a_canary=True),
    "missing_tool": SuggestionKind("Take the step out of the draft", comes_from_runs=False, suits_a_canary=True),
    "make_optional": SuggestionKind("Make it optional in the draft", comes_from_runs=True, suits_a_canary=True),
    "add_pitfall": SuggestionKind("Add the pitfall to the draft", comes_from_runs=True, suits_a_canary=True),
    "add_detail": SuggestionKind("Add it to the step in the draft", comes_from_runs=True, suits_a_canary=True),
    "add_check": SuggestionKind("Add the check to the draft", comes_from_runs=True, suits_a_canary=True),
    "add_examples": SuggestionKind("Add the examples to the draft", comes_from_runs=True),
    "add_lesson": SuggestionKind("Put the lesson in the draft", comes_from_runs=True, suits_a_canary=True),
    "unheeded": SuggestionKind("Repeat it as the first rule", comes_from_runs=False, suits_a_canary=True),
    "proposal": SuggestionKind("Put it in the draft", comes_from_runs=True),
    "duplicate": SuggestionKind("Unpublish this one", comes_from_runs=False, is_immediate=True),
    "unused": SuggestionKind("Unpublish it", comes_from_runs=False, is_immediate=True),
}
CANARY_KINDS = frozenset(name for name, kind in KINDS.items() if kind.suits_a_canary)
