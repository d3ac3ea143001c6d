"""What a first `proclib learn` costs: the whole command, from an empty home, on two cores and with no extra.

uv run python benchmarks/learning_speed.py [release] [parsing] [growth] [retail] [--repeats N]

Set PROCLIB_EMBEDDING_MODEL to measure it with the extra `semantic`.
"""

import json
import os
import resource
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil
from earlier import FORMAT_1, FORMAT_2, ROOT, source_of
from made_up_sessions import write_copy
from workloads import DATA

REAL = [DATA / "projects", DATA / "sessions"]
SESSIONS = sorted([*DATA.glob("projects/chkit/*.jsonl"), *DATA.glob("sessions/*.jsonl")])
TIMES = 10


class Cost(NamedTuple):
    wall: float
    cpu: float  # Of all the command's processes, as is the memory.
    megabytes: float
    runs: int


def learn(source: Path, paths: list[Path], team: str = "") -> Cost:
    """With `team`, that is made first, and the database with it, outside the measure."""
    with TemporaryDirectory() as home, TemporaryFile("w+") as output:
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("PROCLIB_", "DATABASE_"))}
        environment |= {"PROCLIB_HOME": home, "PYTHONPATH": str(source)}
        environment["PROCLIB_EMBEDDING_MODEL"] = os.environ.get("PROCLIB_EMBEDDING_MODEL", "none")
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        proclib = [sys.executable, "-P", "-m", "proclib"]
        if team:
            subprocess.run([*proclib, "team", "create", team], env=environment, check=True, capture_output=True)
        command = [*proclib, "learn", *map(str, paths), *(["--team", team] if team else [])]
        start, cpu, peak = time.perf_counter(), _cpu_of_children(), 0
        process = psutil.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            with suppress(psutil.TimeoutExpired):
                process.wait(1)  # Measuring more often would take a noticeable share of the cores.
        wall = time.perf_counter() - start
        output.seek(0)
        said = output.read()
        if process.returncode:
            sys.exit(said)
        runs = int(said.partition("Runs: ")[2].split()[0].replace(",", ""))
        return Cost(wall, _cpu_of_children() - cpu, peak / 1e6, runs)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def in_turns(repeats: int, *cases: tuple[Path, list[Path]], team: str = "") -> list[Cost]:
    """The median cost of each case."""
    turns = [[learn(*case, team) for case in cases] for _ in range(repeats)]
    return [Cost._make(map(median, zip(*costs, strict=True))) for costs in zip(*turns, strict=True)]


def release(repeats: int) -> str:
    with source_of(FORMAT_2) as earlier:
        then, now = in_turns(repeats, (earlier, REAL), (ROOT, REAL))
    return (
        f"projects/ and sessions/, {now.runs:.0f} runs: {now.wall / then.wall:.2f} of the wall time at {FORMAT_2} "
        f"({now.wall:.1f} s against {then.wall:.1f} s; CPU {now.cpu:.1f} s against {then.cpu:.1f} s)"
    )


def parsing(repeats: int) -> str:
    def parse() -> float:
        start = time.perf_counter()
        for file in files:
            for line in file.read_bytes().splitlines():
                json.loads(line)
        return time.perf_counter() - start

    files = [file for folder in REAL for file in folder.rglob("*.jsonl")]
    [now], parsed = in_turns(repeats, (ROOT, REAL)), median(parse() for _ in range(5))
    return (
        f"projects/ and sessions/, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB: {now.wall:.1f} s, "
        f"{now.wall / parsed:.0f} times as long as parsing their JSON on one core ({parsed:.2f} s)"
    )


def growth(repeats: int) -> str:
    """It is measured once, whatever the repeats: the larger case takes minutes."""
    with TemporaryDirectory() as folder:
        copies = [Path(folder, str(copy)) for copy in range(TIMES)]
        for copy, place in enumerate(copies):
            write_copy(SESSIONS, copy, place)
        few, many = in_turns(1, (ROOT, copies[:1]), (ROOT, copies))
    return (
        f"{many.runs:.0f} made-up sessions take {many.wall / few.wall:.1f} times as long as {few.runs:.0f} "
        f"({many.wall:.1f} s against {few.wall:.1f} s; CPU {many.cpu:.1f} s against {few.cpu:.1f} s), "
        f"in {many.megabytes:.0f} MB of memory against {few.megabytes:.0f} MB"
    )


def retail(repeats: int) -> str:
    with source_of(FORMAT_1) as earlier:
        runs = [DATA / "runs/retail.jsonl"]
        then, now = in_turns(repeats, (earlier, runs), (ROOT, runs), team="retail")  # That release needs a team.
    return (
        f"{now.runs:.0f} retail runs: {now.cpu / then.cpu:.2f} of the CPU time at {FORMAT_1} "
        f"({now.cpu:.1f} s against {then.cpu:.1f} s; wall {now.wall:.1f} s against {then.wall:.1f} s)"
    )


PARTS: dict[str, Callable[[int], str]] = {each.__name__: each for each in (release, parsing, growth, retail)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of {', '.join(PARTS)} (default: all).")
    parser.add_argument("--repeats", type=int, default=3, help="The median of this many is given (default: 3).")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"There is no part {min(unknown)}.")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    learn(ROOT, [min(SESSIONS, key=lambda file: file.stat().st_size)])  # So that no measure pays for compiling.
    for part in options.parts or PARTS:
        print(PARTS[part](options.repeats), flush=True)
