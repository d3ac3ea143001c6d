"""Searching a team's library, as it is or as it would be with a draft."""

import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

import numpy as np
from cachetools import LRUCache

from procedures_app import embeddings
from procedures_app.core.documents.document import Document
from procedures_app.core.ranking.meaning import Vectors, vector_of
from procedures_app.core.ranking.search_index import SearchIndex
from procedures_app.core.ranking.selection import Selection
from procedures_app.serving.team_index import TeamIndex
from procedures_app.visibility import VisibleLibrary

_MOST_REQUEST_CHARACTERS = 2_000


@dataclass(frozen=True)
class Found:
    best: str | None
    scores: list[tuple[str, float]]


_indexes: LRUCache[Hashable, TeamIndex] = LRUCache(64)
_vectors_of_drafts: LRUCache[Hashable, Vectors] = LRUCache(1_000)  # Of their triggers, descriptions and examples.
_lock = threading.Lock()


def search(
    view: VisibleLibrary,
    requests: list[str],
    limit: int,
    *,
    with_draft: Document | None = None,
    draft_of: int | None = None,
    by_words: bool = False,
    vectors: Mapping[str, Vectors] | None = None,
) -> list[Found]:
    """Rank the procedures for each request.

    `with_draft` searches as if that draft were published, with the learned requests of the procedure `draft_of`.

    Given `vectors`, it embeds no request, and one that has no vector there goes by words.
    """
    model = None if by_words else embeddings.configured()
    model = model if model and model.is_ready() else None
    if vectors is None:
        vectors = _embedded(model, requests, remember=with_draft is not None) if model else {}
    draft_vector = vector_of(with_draft, partial(_embed_once, model)) if with_draft and model else None
    key = (view.library, model and model.name)
    with _lock:
        index = _indexes[key] = _indexes.get(key) or TeamIndex(view.library[0], model)
    with index.lock:
        if with_draft:
            selection = index.with_draft(view, with_draft, draft_of, draft_vector)
        else:
            selection = index.selection_for(view)
        vectors = vectors if index.has_all_vectors() else {}
        found = [
            _find(index.search_index, selection, each[:_MOST_REQUEST_CHARACTERS], vectors.get(each), limit)
            for each in requests
        ]
        if index.needs_rebuilding():
            with _lock:
                _indexes.pop(key, None)
    return found


def _embedded(model: embeddings.Model, requests: list[str], *, remember: bool) -> dict[str, Vectors]:
    embed = partial(_embed_once, model) if remember else model.embed
    return {each: embed([read])[0] for each in requests if model.understands(read := each[:_MOST_REQUEST_CHARACTERS])}


def _embed_once(model: embeddings.Model, texts: list[str]) -> Vectors:
    """Embed texts through a cache: a review page tries the same draft for each audience, each time it is opened."""
    found = []
    for text in texts:
        key = (model.name, sha256(text.encode()).digest())
        with _lock:
            vector = _vectors_of_drafts.get(key)
        vector = model.embed([text])[0] if vector is None else vector
        with _lock:
            _vectors_of_drafts[key] = vector
        found.append(vector)
    return np.array(found)


def _find(search_index: SearchIndex, selection: Selection, request: str, vector: Vectors | None, limit: int) -> Found:
    ranking = selection.rank(request, vector, limit)
    scores = [(search_index.names[slot], score) for slot, score in ranking.ranked]
    return Found(scores[0][0] if ranking.fits else None, scores)
