"""How often the product's own matcher finds the right procedure, and how often it rightly finds none.

uv run --extra semantic --with matplotlib python benchmarks/matching.py [PLOT.png]
"""

import itertools
import json
import math
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from scratch import DATA

# isort: split
from django.conf import settings
from django.db import transaction

from orgchart.actor import Actor, operator
from orgchart.teams import create_team
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.publish import publish
from procedures_app.serving.match import match

Rows = list[dict[str, Any]]
_teams = itertools.count()


def toole() -> tuple[Rows, Rows]:
    procedures, requests = ((DATA / f"matching/{name}.jsonl").read_bytes() for name in ("procedures", "requests"))
    return list(map(json.loads, procedures.splitlines())), list(map(json.loads, requests.splitlines()))


def short() -> tuple[Rows, Rows]:
    procedures, requests = [], []
    for line in Path(__file__).with_name("short_requests.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, examples, asked = (part.strip() for part in line.split("|"))
            if name:
                procedures.append(
                    {"name": name, "description": name.replace("-", " "), "examples": examples.split("; ")}
                )
            requests += [{"request": request, "procedure": name} for request in asked.split("; ")]
    return procedures, requests


@transaction.atomic
def library(procedures: Rows, *, examples: bool) -> Actor:
    actor = operator(create_team(f"team-{next(_teams)}"))
    for each in procedures:
        draft = {**each, "examples": each["examples"] if examples else [], "steps": [{"title": "Do it"}]}
        publish(actor, create(actor, draft).pk, 1)
    return actor


def measure(procedures: Rows, requests: Rows, *, examples: bool) -> tuple[float, str]:
    actor, names = library(procedures, examples=examples), {each["name"] for each in procedures}
    gains, right, null = [], [], []
    for each in requests:
        answer, wanted = match(actor, each["request"]), each["procedure"]
        if wanted in names:
            found = [match["name"] for match in answer["matches"]]
            gains.append(1 / math.log2(found.index(wanted) + 2) if wanted in found else 0)
            right.append(answer["best"] == wanted)
        else:
            null.append(answer["best"] is None)
    said = f"nDCG@5 {mean(gains):.3f}  best right {mean(right):.0%}" + (f"  null {mean(null):.0%}" if null else "")
    return mean(gains), said


def plot(scores: dict[str, float], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(scores), list(scores.values()), 0.6, color="#3b4fe0"), fmt="%.2f", padding=4)
    axes.set(xlim=(0, 1), xlabel="nDCG@5 on 2,000 ToolE requests (higher is better)")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    (procedures, requests), made_up = toole(), short()
    fewer = [each for number, each in enumerate(procedures) if number % 4]
    sets = {"ToolE": (procedures, requests), "ToolE less a quarter": (fewer, requests), "short, made up": made_up}
    scores = {}
    for model, (name, data), examples in itertools.product(["none", "Xenova/all-MiniLM-L6-v2"], sets.items(), [0, 1]):
        settings.PROCLIB_EMBEDDING_MODEL = model
        method = ("words" if model == "none" else "semantic") + " with examples" * examples
        score, said = measure(*data, examples=bool(examples))
        print(f"{name:22}{method:24}{said}", flush=True)
        if name == "ToolE":
            scores[method] = score
    if sys.argv[1:]:
        plot(scores, sys.argv[1])


if __name__ == "__main__":
    main()
