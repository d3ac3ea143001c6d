"""A curator's search of the whole library, drafts included. It uses the same word index as matching."""

import threading
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache
from django.db.models import Q, QuerySet

from orgchart.batches import batches
from procedures_app import visibility
from procedures_app.core.documents.document import Document, slugify_name
from procedures_app.core.documents.scanning import texts_of
from procedures_app.core.ranking.likeness import likeness, purpose_of
from procedures_app.core.ranking.words import WordIndex
from procedures_app.models import Procedure

MOST_FOUND = 500
_TWINS_TRIED = 10
_SPARE_SLOTS = 1_000


@dataclass
class _Drafts:
    words: WordIndex = field(default_factory=WordIndex)
    slots: dict[str, int] = field(default_factory=dict)  # By the draft's hash.
    lock: threading.Lock = field(default_factory=threading.Lock)


_by_team: LRUCache[int, _Drafts] = LRUCache(16)
_lock = threading.Lock()


def find_in_library(team_id: int, procedures: QuerySet[Procedure], text: str) -> list[int]:
    """Return the ids of the procedures that match the text, best first.

    The order is: the exact name, names that contain the text, the matcher's ranking, and then any other mention.
    """
    by_name, procedures = visibility.with_readable_names(procedures), visibility.without_withheld(procedures)
    name, ranked = slugify_name(text), _by_words(team_id, procedures, text, MOST_FOUND)
    is_name = name and text.isascii()
    named = by_name.filter(name__contains=name).values_list("pk", "name")[: MOST_FOUND * 10] if is_name else []
    places = {pk: place for place, pk in enumerate(ranked)}
    first = sorted(named, key=lambda row: (row[1] != name, not row[1].startswith(name), places.get(row[0], MOST_FOUND)))
    rows = procedures.filter(draft_text__icontains=text).values_list("pk", "draft_text")[:MOST_FOUND]
    last = [pk for pk, stored in rows if pk not in places and _mentions(Document.from_stored(stored), text)]
    return list(dict.fromkeys([*(pk for pk, _ in first), *ranked, *last]))[:MOST_FOUND]


def merge_targets(procedures: QuerySet[Procedure], draft: Procedure) -> QuerySet[Procedure]:
    others = procedures.exclude(pk=draft.pk).exclude(state__in=Procedure.PUT_AWAY)
    others = others.filter(Q(project=None) | Q(project=draft.project_id), kind=Procedure.Kind.WORKFLOW)
    return others.filter(Q(agent=None) | Q(agent=draft.agent_id))


def likely_twin(procedures: QuerySet[Procedure], draft: Procedure) -> Procedure | None:
    """Return the most similar procedure that the draft could be merged into, or None if none is similar."""
    if draft.is_withheld or draft.kind == Procedure.Kind.GUIDE:
        return None
    document, others = draft.draft, visibility.without_withheld(merge_targets(procedures, draft))
    near = others.filter(pk__in=_by_words(draft.team_id, others, purpose_of(document), _TWINS_TRIED))
    scored = [(score, other) for other in near if (score := likeness(document, other.draft))]
    return max(scored, key=lambda each: each[0])[1] if scored else None


def _mentions(document: Document, text: str) -> bool:
    texts = [*(each for _, each in texts_of(document)), *(file.path for file in document.files)]
    return any(text.casefold() in each.casefold() for each in texts)


def _by_words(team_id: int, procedures: QuerySet[Procedure], text: str, most: int) -> list[int]:
    hashes = dict(procedures.values_list("pk", "draft_sha256"))
    with _lock:
        drafts = _by_team[team_id] = _by_team.get(team_id) or _Drafts()
    with drafts.lock:
        for batch in batches([pk for pk, digest in hashes.items() if digest not in drafts.slots]):
            for digest, stored in procedures.filter(pk__in=batch).values_list("draft_sha256", "draft_text"):
                drafts.slots[digest] = drafts.words.add(Document.from_stored(stored))
        slots = {pk: drafts.slots[digest] for pk, digest in hashes.items() if digest in drafts.slots}
        counted = np.zeros(len(drafts.words), np.bool_)
        counted[list(slots.values())] = True
        scores = drafts.words.score(text, counted)
    # Slots are never reused, so edited drafts pile up.
    beyond_spare = len(drafts.words) - _SPARE_SLOTS
    if beyond_spare > 2 * len(hashes) and beyond_spare > 2 * Procedure.objects.filter(team_id=team_id).count():
        with _lock:
            _by_team.pop(team_id, None)
    return sorted((pk for pk, slot in slots.items() if scores[slot] > 0), key=lambda pk: -scores[slots[pk]])[:most]
