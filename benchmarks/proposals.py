"""How well a capable model writes, and what the second reading catches. It only reads the database at PROCLIB_HOME.

uv run python benchmarks/proposals.py review FOLDER
    Writes each written workflow and its outline, with three runs, for a blind review by `draft-rubric.md`.
uv run python benchmarks/proposals.py labels FOLDER labels.json
    Prints the shares of the reviewer's labels.
uv run python benchmarks/proposals.py claims FILE
    Writes the database's written claims, one a line, as a start for the file below.
uv run python benchmarks/proposals.py prompts FILE FOLDER
    FILE has a line for each claim: {"id", "key", "text", "citations", "planted"}. `id` is its procedure's, `key` is the
    document's, such as "pitfalls", and a citation is {"run", "call"} or {"run", "turn"}. An optional "kind" names how
    a planted claim is false. Claims with the same `id` and optional "batch" share a prompt, as a proposal's do, so give
    a planted claim another batch than the true one that it was made from. Writes the prompts as FOLDER/N.prompt.txt.
uv run python benchmarks/proposals.py score FILE FOLDER
    Reads a fresh model's raw reply to each prompt from FOLDER/N.answer.txt, and prints what was caught and lost.
"""

import json
import os
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "proclib.settings"
django.setup()

from drafts import shown_run  # noqa: E402

from procedures_app.core.documents.rendering import body  # noqa: E402
from procedures_app.core.writer_briefs.second_reading import Claim, problems_read  # noqa: E402
from procedures_app.learning.workflows.drafting import mined_document  # noqa: E402
from procedures_app.learning.workflows.writers import applied_parts  # noqa: E402
from procedures_app.learning.writing.reading import prompt_for  # noqa: E402
from procedures_app.models import Evidence, Lesson, Procedure, Run  # noqa: E402


def review(folder: Path) -> None:
    drafts = []
    for procedure in Procedure.objects.filter(proposals__is_applied=True):
        rows = list(Evidence.objects.filter(procedure=procedure, succeeded=True, counts=True))
        runs = "".join(
            f"\n\n---- A run of this job ----\n{shown_run(row)}"
            for row in random.Random(0).sample(rows, min(3, len(rows)))
        )
        both = {"written": procedure.draft, "outline": mined_document(procedure)}
        drafts += [(procedure.team.slug, procedure.pk, by, body(document) + runs) for by, document in both.items()]
    folder.mkdir(parents=True)
    key = {}
    for number, (team, pk, by, text) in enumerate(random.sample(drafts, len(drafts))):
        key[f"{team}-{number}"] = [pk, by]
        (folder / f"{team}-{number}.md").write_text(text)
    (folder.parent / "key.json").write_text(json.dumps(key))


def print_labels(folder: Path, file: Path) -> None:
    labels = json.loads(file.read_text())
    key, ranks = json.loads((folder.parent / "key.json").read_text()), ["never", "edit", "publish"]
    for by in ("written", "outline"):
        for team in (*sorted({name.rpartition("-")[0] for name in key}), ""):
            own = [labels[name] for name in key if key[name][1] == by and name.startswith(team)]
            classes, false = Counter(each["label"] for each in own), sum(bool(each["false"]) for each in own)
            print(f"{by} {team or 'all':10} of {len(own)}: {dict(classes)}, with a false statement {false}")
    rank = {tuple(key[name]): ranks.index(labels[name]["label"]) for name in key}
    gains = [rank[pk, "written"] - rank[pk, "outline"] for pk, by in rank if by == "written"]
    print(f"Written is better for {sum(g > 0 for g in gains)} jobs, and worse for {sum(g < 0 for g in gains)}.")


def write_claims(file: Path) -> None:
    claims = [
        (procedure.pk, *part["wording"].partition("\n")[::2], part["citations"])
        for procedure in Procedure.objects.filter(proposals__is_applied=True)
        for part in applied_parts(procedure)
    ]
    for lesson in Lesson.objects.exclude(writer=""):
        citations = [each | {"run": Run.objects.get(pk=each["run"]).run_id} for each in lesson.citations]
        claims.append((lesson.guide_id, "rules" if lesson.kind == "rule" else "pitfalls", lesson.text, citations))
    with file.open("x") as lines:
        for pk, key, text, citations in claims:
            if text and key != "name":
                claim = {"id": pk, "key": key, "text": text, "citations": citations, "planted": False}
                print(json.dumps(claim, ensure_ascii=False), file=lines)


def batches_in(file: Path) -> list[list[dict[str, Any]]]:
    """Return the claims of each prompt, shuffled so that a claim's place does not show whether it is planted."""
    batches = defaultdict(list)
    for claim in map(json.loads, filter(str.strip, file.read_text().split("\n"))):
        batches[claim["id"], claim.get("batch")].append(claim)
    return [random.Random(number).sample(each, len(each)) for number, each in enumerate(batches.values())]


def write_prompts(file: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    for number, batch in enumerate(batches_in(file), 1):
        claims = [Claim(each["key"], each["text"], each["citations"]) for each in batch]
        prompt = prompt_for(Procedure.objects.get(pk=batch[0]["id"]), claims)
        (folder / f"{number}.prompt.txt").write_text(prompt)
        print(f"{number}.prompt.txt: {len(claims)} claims, {len(prompt):,} characters")


def score_readings(file: Path, folder: Path) -> None:
    claims, failed, unread = Counter[str](), Counter[str](), 0
    for number, batch in enumerate(batches_in(file), 1):
        problems = problems_read((folder / f"{number}.answer.txt").read_text(), len(batch))
        unread += len(batch) - len(problems)
        for at, claim in enumerate(batch):
            groups = ["planted", f"planted, {claim.get('kind', 'of no kind')}"] if claim["planted"] else ["true"]
            claims.update(groups)
            failed.update(groups if problems.get(at) else [])
            if bool(problems.get(at)) != claim["planted"]:
                print(f"  {'Missed' if claim['planted'] else 'Lost'}: {claim['text']!r} {problems.get(at, 'Unread.')}")
    for group, count in sorted(claims.items()):
        print(f"{group}: {failed[group]} of {count} fail the reading ({failed[group] / count:.1%})")
    print(f"{unread} claims were not judged, and count as passed.")


if __name__ == "__main__":
    commands: dict[str, Any] = {
        "review": review,
        "labels": print_labels,
        "claims": write_claims,
        "prompts": write_prompts,
        "score": score_readings,
    }
    commands[sys.argv[1]](*map(Path, sys.argv[2:]))
