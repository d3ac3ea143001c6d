"""Words a failure that many runs met: which commands fail, and with what."""

from collections import defaultdict
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from procedures_app.core.learning.lessons.quoting import shared_start, usual_start
from procedures_app.core.learning.lessons.types import Cure, Failure
from procedures_app.core.text.words import FILLER, listed

MOST_NAMED = 2  # Of commands, of errors and of cures, in one line.


class Seen(NamedTuple):
    run: int
    failure: Failure


class Fault(NamedTuple):
    """What a line says of a failure."""

    subject: str  # The commands that fail.
    error: str
    quotes: list[str]  # The errors that `error` lists.
    never_works: bool
    runs_of_the_first: int  # How many runs the first of the commands failed in.


def fault_in(seen: list[Seen], cures: list[dict[int, Cure]], ever_passed: set[str]) -> Fault:
    # The line names only commands and errors that a run got past with its first cure.
    shown = [each for each in seen if not cures or cures[0].get(each.run) in each.failure.cures]
    commands = _commonest([each for each in shown if not each.failure.in_own_script], lambda each: each.form.name)
    starts = [" ".join(usual_start(each.form for each in same)) for same in commands]
    keys = [same[0].key for same in _commonest(shown, lambda each: each.key)]
    quotes = [_error([failure for _, failure in seen if failure.key == key]) for key in keys]
    varies = not seen[0].failure.cause and len({failure.key for _, failure in seen}) > 1
    # A command that failed on its operands, as `git add` does on one file, may work on others.
    whatever_its_operands = all(
        f.in_own_script or f.cause == "missing" or f.form.head == len(f.form.words) for _, f in seen
    )
    return Fault(
        subject=listed([f"`{start}`" for start in starts], "or") or "A script",
        error="various errors, such as " * varies + listed([f'"{each}"' for each in quotes], "or"),
        quotes=quotes,
        never_works=bool(commands) and whatever_its_operands and ever_passed.isdisjoint(starts),
        runs_of_the_first=len(commands[0]) if commands else 0,
    )


def _commonest(seen: list[Seen], by: Callable[[Failure], str]) -> list[list[Failure]]:
    """Return the largest groups of failures, with one failure a run. After the first, a group needs two."""
    groups: dict[str, dict[int, Failure]] = defaultdict(dict)
    for run, failure in seen:
        groups[by(failure)].setdefault(run, failure)
    ranked = sorted((list(each.values()) for each in groups.values()), key=len, reverse=True)
    return [each for at, each in enumerate(ranked[:MOST_NAMED]) if not at or len(each) > 1]


def _error(same: list[Failure]) -> str:
    versions = [each.error.split() for each in same]
    in_all = [each[0] for each in takewhile(lambda each: len(set(each)) == 1, zip(*versions, strict=False))]
    words = in_all if len(in_all) > 3 else shared_start(versions, [])
    # Where the versions part, a phrase may have been cut in two, as in "in position".
    is_cut = words not in versions
    while is_cut and FILLER.intersection(words[-2:]) - {"not", "no"}:
        words.pop()
    return (" ".join(words) if len(words) > 2 else same[0].error).rstrip(":,")
