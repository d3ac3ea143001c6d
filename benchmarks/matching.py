"""How often the product's own matcher finds the right procedure or rightly finds none, before and after it learns.

uv run --extra semantic --with matplotlib python benchmarks/matching.py [PLOT.png] [--clinc data_small.json] [--show 10]
uv run --extra semantic python benchmarks/matching.py --halves 5
"""

import argparse
import itertools
import random
from statistics import mean
from typing import Any

import matching_figures
from django.conf import settings
from earlier import FORMAT_1, run_with, source_of
from load import with_range
from matching_figures import METHODS, SIZES, TOOL, ask, key_of, library, whole_library
from matching_sets import RequestSet, Rows

from orgchart.actor import Actor
from procedures_app.core.transcripts.transcript import Report
from procedures_app.jobs import failed_jobs
from procedures_app.models import LearnedRequest
from procedures_app.runs.intake import report_run
from procedures_app.serving.invoke import invoke
from procedures_app.tasks import run_due_jobs

_WRONG = ("first wrong", "best not right", "best another")


def teach(actor: Actor, requests: Rows) -> None:
    """One sender loads the procedure, follows it and reports a success, and the worker does the rest."""
    settings.PROCLIB_EMBEDDING_MODEL, settings.PROCLIB_USE_BATCH_SECONDS = METHODS["semantic"], 0
    for number, each in enumerate(requests):
        invoke(actor, each["procedure"], {}, run_id=f"run-{number}")
        transcript = {"request": each["request"], "tool_calls": [{"tool": TOOL, "arguments": {}, "result": "ok"}]}
        report_run(actor, Report.model_validate({"id": f"run-{number}", "success": True, "transcript": transcript}))
    run_due_jobs(actor.team_id)
    if failed_jobs(actor).exists():
        raise SystemExit("The worker gave up on a job.")


def after_learning(data: RequestSet, *, examples: bool, show: int) -> dict[str, dict[str, float]]:
    teach(actor := library(data.procedures, examples=examples), data.taught)
    learned = LearnedRequest.objects.filter(procedure__team_id=actor.team_id)
    print(f"Learned {learned.count()} of {len(data.taught)} requests.", flush=True)
    if show:
        for name, text in learned.values_list("procedure__name", "text")[:show]:
            print(f"  learned for {name}: {text}")
        answers = zip(data.asked, ask(actor, data.asked, "semantic"), strict=True)
        for each, answer in [pair for pair in answers if pair[1].best not in (None, pair[1].wanted)][:show]:
            print(f"  {answer.best}, not {answer.wanted or 'null'}: {each['request']}")
    return whole_library(actor, data)


def random_halves(data: RequestSet, count: int) -> None:
    """How much the figures depend on which half of the requests is taught."""
    for examples in (False, True):
        figures = []
        for seed in range(count):
            requests = random.Random(seed).sample(everything := data.taught + data.asked, len(everything))
            halves = RequestSet(data.procedures, requests[0::2], requests[1::2])
            before = whole_library(library(data.procedures, examples=examples), halves)
            figures.append((before, after_learning(halves, examples=examples, show=0)))
        for method in METHODS:
            pairs = [(before[method], after[method]) for before, after in figures]
            cuts = {name: [100 * (1 - after[name] / before[name]) for before, after in pairs] for name in _WRONG}
            more_null = [100 * (after["null"] - before["null"]) for before, after in pairs]
            said = [f"{name} cut by {with_range(values, 0)}%" for name, values in cuts.items()]
            said.append(f"null up by {with_range(more_null, 1)} points")
            print(f"{key_of('ToolE', examples):20}{method:10}{'  '.join(said)}", flush=True)


def takeover(data: RequestSet, *, examples: bool) -> None:
    """A sender reports the very requests that are then asked, each procedure's under one other procedure."""
    actor, names = library(data.procedures, examples=examples), [each["name"] for each in data.procedures]
    random.Random(0).shuffle(names)
    other = dict(zip(names, [*names[1:], names[0]], strict=True))
    before = {method: ask(actor, data.asked, method) for method in METHODS}
    teach(actor, [{**each, "procedure": other[each["procedure"]]} for each in data.asked])
    for method in METHODS:
        pairs = zip(before[method], ask(actor, data.asked, method), strict=True)
        now = [after for earlier, after in pairs if earlier.best == earlier.wanted]
        taken, null = mean(each.best not in (each.wanted, None) for each in now), mean(not each.best for each in now)
        print(f"{key_of('ToolE', examples):20}{method:10}of the right answers, {taken:.0%} taken, {null:.0%} made null")


def print_learning(old: dict[str, Any], new: dict[str, Any], learned: dict[str, Any]) -> None:
    print(f"\nAt {FORMAT_1} / now / after learning")
    for key, method in itertools.product([key for key in new if "ndcg" in new[key]["words"]], METHODS):
        stages = [each[key][method] for each in (old, new, learned) if key in each]
        said = ["nDCG@5 " + "/".join(f"{each['ndcg']:.3f}" for each in stages)]
        for name in (*_WRONG, "null"):
            said.append(f"{name} " + "/".join(f"{each[name]:.1%}" for each in stages))
            if name in _WRONG and key in learned and stages[1][name]:
                said[-1] += f" (cut {1 - stages[2][name] / stages[1][name]:.0%})"
        print(f"{key:20}{method:10}{'  '.join(said)}")


def print_small_libraries(names: list[str], old: dict[str, Any], new: dict[str, Any]) -> None:
    print(f"\nSmall libraries, at {FORMAT_1} / now")
    for name, method, examples in itertools.product(names, METHODS, (False, True)):
        said = [
            f"{size}: "
            + " ".join(f"{of} {old[key][method][of]:.0%}/{new[key][method][of]:.0%}" for of in ("right", "null"))
            for size in SIZES
            if (key := key_of(name, examples, size)) in new
        ]
        print(f"{key_of(name, examples):20}{method:10}{'   '.join(said)}")


def plot(new: dict[str, Any], learned: dict[str, Any], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes, rows = figure.subplots(), list(itertools.product(METHODS, (False, True)))
    bars = [("as published", new, "#a9b2f2", -0.2), ("after learning", learned, "#3b4fe0", 0.2)]
    for label, figures, colour, shift in bars:
        scores = [figures[key_of("ToolE", examples)][method]["ndcg"] for method, examples in rows]
        places = [place + shift for place in range(len(rows))]
        axes.bar_label(axes.barh(places, scores, 0.38, color=colour, label=label), fmt="%.2f", padding=4)
    axes.set_yticks(range(len(rows)), [method + " with examples" * examples for method, examples in rows])
    axes.set(xlim=(0, 1), xlabel="nDCG@5 on 1,000 ToolE requests (higher is better)")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", nargs="?")
    parser.add_argument("--clinc", default="", help="A data file of CLINC150.")
    parser.add_argument("--show", type=int, default=0, help="Print so many learned requests and wrong answers.")
    parser.add_argument("--halves", type=int, default=0, help="Only learn from so many random halves of ToolE.")
    options = parser.parse_args()
    matching_figures.embed_each_text_once()
    sets = matching_figures.sets_from(options.clinc)
    if options.halves:
        random_halves(sets["ToolE"], options.halves)
        return
    # CLINC150's examples are taken from the requests that it teaches, so with them it would learn nothing new.
    cases = [("ToolE", False), ("ToolE", True), *[("CLINC150", False)] * bool(options.clinc)]
    learned = {key_of(name, has): after_learning(sets[name], examples=has, show=options.show) for name, has in cases}
    new = matching_figures.without_learning(sets)
    with source_of(FORMAT_1) as source:
        old = run_with(source, matching_figures.__file__, options.clinc)
    print_learning(old, new, learned)
    print_small_libraries(list(sets), old, new)
    print("\nA sender who tries to take over other procedures' requests", flush=True)
    for examples in (False, True):
        takeover(sets["ToolE"], examples=examples)
    if options.plot:
        plot(new, learned, options.plot)


if __name__ == "__main__":
    main()
