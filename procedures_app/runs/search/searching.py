"""Finds runs by their words, their id, their person or their procedure's name."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from django.db import connection
from django.db.models import Q, QuerySet

from orgchart.actor import Actor
from orgchart.batches import BATCH_SIZE, batches
from orgchart.errors import Invalid
from orgchart.text import check_text
from procedures_app import visibility
from procedures_app.core import limits
from procedures_app.core.documents.document import NAME_LENGTH
from procedures_app.core.search.query import Passage, Query, queries_for
from procedures_app.core.search.terms import as_terms
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.models import Run, RunContent
from procedures_app.runs.finding import runs_of, with_person
from procedures_app.runs.search import index
from procedures_app.runs.search.indexing import waiting_runs

_READ_UNINDEXED = 20  # The latest runs that wait for the index are read instead, so that they are found at once.
_ABOVE_ALL = 2**63 - 1


@dataclass(frozen=True)
class Found:
    run_pks: list[int]  # The latest to arrive first.
    query: Query | None  # What their words were found by, if any were.
    unsearched: int  # How many runs were left out because the worker has yet to index them.

    def passages(self, run_pks: Iterable[int]) -> dict[int, Passage]:
        """Return the passage of each of these runs that has one."""
        if self.query is None:
            return {}
        transcripts = _transcripts(set(run_pks).intersection(self.run_pks))
        return {pk: passage for pk, transcript in transcripts if (passage := self.query.passage_in(transcript))}


def search_runs(actor: Actor, runs: QuerySet[Run], text: str, most: int, before: int | None = None) -> Found:
    """Search among `runs`, which came from the gate. With `before`, only runs with a lower key are returned.

    For a role from which runs are withheld, neither their words nor the index are read.
    """
    actor.require("curate")
    if not (text := check_text("q", text, at_most=limits.SEARCH_CHARACTERS).strip()):
        raise Invalid.at("q", "Give a value, or leave this filter out.")
    runs, before = runs.order_by(), before or _ABOVE_ALL
    named = [pk for which in _naming(actor, text) for pk in _latest(runs.filter(which, pk__lt=before), most)]
    worded, used, unsearched = [], None, 0
    for query in queries_for(text) if actor.reads_runs else ():
        worded = list(islice(_holding(actor.team_id, runs, query, before), most))
        if worded or (before != _ABOVE_ALL and any(_holding(actor.team_id, runs, query, _ABOVE_ALL))):
            used = query
            break
    if actor.reads_runs:
        unsearched = max(0, waiting_runs(actor.team_id).count() - _READ_UNINDEXED)
    return Found(sorted({*named, *worded}, reverse=True)[:most], used, unsearched)


def _naming(actor: Actor, text: str) -> Iterator[Q]:
    """Yield a condition for each thing that the text may name. Joined by OR, they could use no index."""
    if len(text) <= 200:
        # SQLite uses no index for LIKE, and PostgreSQL's collations give a range another meaning.
        is_in_range = Q(run_id__gte=text, run_id__lt=text + "\U0010ffff")
        starts_so = is_in_range if connection.vendor == "sqlite" else Q(run_id__startswith=text)
        # A short word would often start an id by chance.
        which = starts_so if len(text) > 5 and not text.isalpha() else Q(run_id=text)
        yield Q(pk__in=visibility.curated_runs(actor).filter(which).values("pk"))
    if "@" in text and "/" not in text and len(text.split()) == 1:
        yield with_person(text)
    if len(text) <= NAME_LENGTH:
        procedures = visibility.with_readable_names(visibility.curated_procedures(actor)).filter(name=text.lower())
        if procedures.exists():
            yield from runs_of(procedures)


def _latest(runs: QuerySet[Run], most: int) -> Iterable[int]:
    return runs.order_by("-pk").values_list("pk", flat=True)[:most]


def _holding(team_id: int, runs: QuerySet[Run], query: Query, before: int) -> Iterator[int]:
    """Yield the keys of the runs that hold what the query asks for, the highest first."""
    waiting, highest = waiting_runs(team_id), before - 1
    unindexed = [(pk, False) for pk in waiting[:_READ_UNINDEXED]]
    indexed = index.runs_with(as_terms(team_id, query.keys), lambda: highest)
    candidates = heapq.merge(unindexed, indexed, key=lambda each: -each[0])
    while highest and (batch := list(islice((each for each in candidates if each[0] <= highest), BATCH_SIZE))):
        pks = [pk for pk, _ in batch]
        wanted = set(runs.filter(pk__in=pks).values_list("pk", flat=True))
        certain = {pk for pk, has_all in batch if has_all and query.is_settled_by_keys}
        certain.difference_update(waiting.filter(subject__in=pks))
        for some in batches(sorted(wanted, reverse=True), 50):
            read = {pk for pk, transcript in _transcripts(set(some) - certain) if query.is_in(transcript)}
            yield from (pk for pk in some if pk in certain or pk in read)
        # Skip what the filters leave out, without asking about each run.
        highest = max(_latest(runs.filter(pk__lt=pks[-1]), 1), default=0) if len(batch) == BATCH_SIZE else 0


def _transcripts(run_pks: Iterable[int]) -> Iterator[tuple[int, Transcript]]:
    for batch in batches(run_pks, 10):  # A single run can be many megabytes.
        for pk, text in RunContent.objects.filter(pk__in=batch).values_list("pk", "text"):
            yield pk, Transcript.model_validate_json(text)
