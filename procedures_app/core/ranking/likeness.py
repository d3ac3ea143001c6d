"""Whether two procedures may be for the same workflow."""

from procedures_app.core.documents.document import Guidance
from procedures_app.core.ranking.terms import similarity

_ALIKE_IN_WORDS = 0.5
_ALIKE_IN_WORDS_AND_TOOLS = 2 / 3  # With identical tools, a third of the words must be shared.


def purpose_of(document: Guidance) -> str:
    return f"{document.when} {document.description}"


def tools_of(document: Guidance) -> set[str]:
    return {tool for step in document.steps for tool in step.tools}


def likeness(one: Guidance, other: Guidance) -> float:
    """Score how alike two procedures are, up to 1. Return 0 if they are too unlike to be worth a reviewer's look."""
    words = similarity(f"{one.name} {purpose_of(one)}", f"{other.name} {purpose_of(other)}")
    ones, others = tools_of(one), tools_of(other)
    if not ones or not others:
        return words * (words >= _ALIKE_IN_WORDS)
    both = (words + len(ones & others) / len(ones | others)) / 2
    return both * (both >= _ALIKE_IN_WORDS_AND_TOOLS)
