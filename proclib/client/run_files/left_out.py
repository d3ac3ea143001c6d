"""Tells the user which files, runs and parts of runs were not taken in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

_SHOWN = 5
_MOST_PROBLEMS = 10  # For a file that gave no run.
_AFTER_THE_FILE = re.compile(r"(:\d+)?( \(item \d+\))*$")


class LeftOut:
    """Collects them over one command. `warn` is given a file's problems once that file is done with."""

    def __init__(self, warn: Callable[[str], object]) -> None:
        self.problems = 0
        self._warn = warn
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._parts: Counter[str] = Counter()
        self._places: list[str] = []
        self._file, self._has_runs = "", False
        self._held: list[tuple[str, str]] = []

    def file(self, path: Path, reason: str) -> None:
        self._files[reason].append(path)

    def run(self, place: str, unread: Mapping[str, int]) -> None:
        """Note a run that was taken in."""
        self._turn_to(place)
        self._has_runs = True
        self._parts.update(unread)
        self._places += [place] * bool(unread)

    def problem(self, place: str, message: str) -> None:
        self._turn_to(place)
        self.problems += 1
        self._held.append((place, message))

    def finish(self) -> Iterator[str]:
        """Give the last warnings, and yield the lines of a summary."""
        self._turn_to("")
        for reason, paths in self._files.items():
            yield f"Files passed over: {len(paths):,}. {reason}"
            yield from _some(list(map(str, paths)))
        if self._parts:
            kinds = ", ".join(f"{kind} ({count:,})" for kind, count in self._parts.most_common())
            yield f"Runs with parts that were not read: {len(self._places):,}. Unknown: {kinds}. The rest was kept."
            yield from _some(self._places)

    def _turn_to(self, place: str) -> None:
        if (file := _AFTER_THE_FILE.sub("", place, count=1)) == self._file:
            return
        held, is_one_fault = self._held, len({message for _, message in self._held}) == 1
        if not self._has_runs and len(held) > (1 if is_one_fault else _MOST_PROBLEMS):
            others = ", ".join(each for each, _ in held[1:4]) + (" and more" if len(held) > 4 else "")
            held = [(held[0][0], f"{held[0][1]} The file's other {len(held) - 1:,} were refused too: {others}.")]
        for at, message in held:
            self._warn(f"{at}: {message}")
        self._file, self._has_runs, self._held = file, False, []


def _some(places: list[str]) -> Iterator[str]:
    yield from (f"  {place}" for place in places[:_SHOWN])
    if len(places) > _SHOWN:
        yield f"  and {len(places) - _SHOWN:,} more"
