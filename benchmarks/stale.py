"""Seeded runs through the product's own reader and rule for stale steps: uv run python benchmarks/stale.py

The rule is asked after every run that missed the command, since no other can raise a flag.
"""

import random
from collections.abc import Callable
from functools import cache

from procedures_app.core.documents.document import Document
from procedures_app.core.stale.naming import Named, Naming
from procedures_app.core.stale.tries import missing_tries, tries_in
from procedures_app.core.stale.verdict import LATEST_RUNS, Sighting, runs_showing_it_gone
from procedures_app.core.steps.calls import step_calls
from procedures_app.core.transcripts.reading import read_report

# A command, what is said when it is gone, and what took its place.
COMMANDS = [
    ("bun run test:unit", 'error: Script not found "test:unit"', "bun run test"),
    ("npm run lint", 'npm error Missing script: "lint"', "npm run check"),
    ("make check", "make: *** No rule to make target 'check'.  Stop.", "make verify"),
    ("just ci", "error: Justfile does not contain recipe `ci`.", "just all"),
    ("./scripts/test.sh", "bash: ./scripts/test.sh: No such file or directory", "./tools/test.sh"),
    ("python manage.py seed", "Unknown command: 'seed'", "python manage.py loaddata"),
]
PROGRAM = ("pytest", "zsh: command not found: pytest", "uv run pytest")
OTHER_ERRORS = [
    "FAILED tests/test_cart.py::test_total - AssertionError",
    "Error: connect ECONNREFUSED 127.0.0.1:5432",
    "sh: tsc: command not found",
    "Error: Cannot find module 'left-pad'",
    "Command timed out after 2m",
]
_Case = tuple[str, str, str]
_ErrorOf = Callable[[random.Random, _Case, int, int], str]  # Given the run's number and its machine's.


@cache
def _tried(case: _Case, error: str, is_piped: bool) -> list[tuple[Named, bool]]:
    command, gone, new = case
    ending = {"result": error or "ok"} if is_piped or not error else {"error": f"Exit code 1\n{error}"}
    calls = [{"tool": "Bash", "arguments": {"command": command + " 2>&1 | tail -20" * is_piped}, **ending}]
    calls += [{"tool": "Bash", "arguments": {"command": new}, "result": "ok"}] * (error == gone)
    document = Document(name="guide", description="A guide.", rules=[f"Run `{command}` before you commit."])
    tries = list(tries_in(step_calls(read_report({"tool_calls": calls}).transcript), Naming(document)))
    return [(named, named not in missing_tries(tries)) for named in {each.named for each in tries}]


def first_flag(seed: int, machines: int, runs: int, error_of: _ErrorOf, cases: list[_Case]) -> int | None:
    """Return the number of the run after which the command was first flagged."""
    chance, seen = random.Random(seed), dict[Named, list[Sighting]]()
    case = chance.choice(cases)
    for number in range(1, runs + 1):
        machine = chance.randrange(machines)
        for named, was_there in _tried(case, error_of(chance, case, number, machine), chance.random() < 0.3):
            seen.setdefault(named, []).append(Sighting(number, machine, was_there))
            if not was_there and runs_showing_it_gone(named, seen[named][-LATEST_RUNS:]):
                return number
    return None


def one_in_five(chance: random.Random, case: _Case, number: int, machine: int) -> str:
    return chance.choice(OTHER_ERRORS) if chance.random() < 0.2 else ""


def one_in_five_as_missing(chance: random.Random, case: _Case, number: int, machine: int) -> str:
    return case[1] if chance.random() < 0.2 else ""


def one_broken_machine(chance: random.Random, case: _Case, number: int, machine: int) -> str:
    return case[1] if machine == 0 else one_in_five(chance, case, number, machine)


def renamed_after_20(chance: random.Random, case: _Case, number: int, machine: int) -> str:
    return case[1] if number > 20 else one_in_five(chance, case, number, machine)


def share_flagged(error_of: _ErrorOf, machines: int, runs: int, seeds: int, cases: list[_Case] = COMMANDS) -> float:
    flags = [first_flag(seed, machines, runs, error_of, cases) for seed in range(seeds)]
    return sum(flag is not None and (flag > 20 or error_of is not renamed_after_20) for flag in flags) / seeds


if __name__ == "__main__":
    print("Flagged, of 1,000 seeds, with 1, 2, 5 and 20 machines:")
    for name, error_of, runs, cases in (
        ("A renamed command, within three runs", renamed_after_20, 23, COMMANDS),
        ("A program that is gone, within three runs", renamed_after_20, 23, [PROGRAM]),
        ("The same, within six runs", renamed_after_20, 26, [PROGRAM]),
        ("Fails one time in five for other reasons, in 100 runs", one_in_five, 100, [*COMMANDS, PROGRAM]),
        ("Fails one time in five as missing, in 100 runs", one_in_five_as_missing, 100, [*COMMANDS, PROGRAM]),
        ("Always missing on one machine, in 100 runs", one_broken_machine, 100, [*COMMANDS, PROGRAM]),
    ):
        print(name, *(f"{share_flagged(error_of, machines, runs, 1_000, cases):.1%}" for machines in (1, 2, 5, 20)))
