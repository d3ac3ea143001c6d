"""This process's search index of one team's library. It is updated only for the procedures that change."""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from hashlib import sha256

import numpy as np
from cachetools import LRUCache

from orgchart.batches import batches
from procedures_app import embeddings
from procedures_app.core.documents.document import Document
from procedures_app.core.ranking.borne_out import Learned, counted_for
from procedures_app.core.ranking.learned import searchable
from procedures_app.core.ranking.meaning import Vectors, with_learned
from procedures_app.core.ranking.search_index import SearchIndex
from procedures_app.core.ranking.selection import Selection
from procedures_app.models import ProcedureVersion
from procedures_app.serving.vectors import vectors_of
from procedures_app.visibility import VisibleLibrary
from procedures_app.visibility.published_cache import Listing

_LOOK_AGAIN_SECONDS = 2
_SPARE_SLOTS = 1_000
_PROCEDURES_AT_A_TIME = 50  # Each may have many learned requests, with their vectors.


@dataclass
class _Taught:
    """Where one token searches otherwise than the rest of its audience: the procedures that its own runs taught."""

    unread: dict[str, Listing] = field(default_factory=dict)  # By name. Their slots are made when it next searches.
    with_learned: dict[int, int] = field(default_factory=dict)


@dataclass
class Seen:
    """The slots of the search index that one audience may search."""

    generation: int = 0
    learned_edition: int = 0
    slots: dict[str, int] = field(default_factory=dict)
    # For the slot of a version that has learned requests, the slot that holds both.
    with_learned: dict[int, int] = field(default_factory=dict)
    taught_by: dict[str, _Taught] = field(default_factory=dict)
    # By token, or None for the tokens that taught nothing.
    selections: LRUCache[str | None, Selection] = field(default_factory=lambda: LRUCache(64))

    def forget(self, name: str) -> None:
        if (slot := self.slots.pop(name, None)) is not None:
            self.with_learned.pop(slot, None)
            for taught in self.taught_by.values():
                taught.unread.pop(name, None)
                taught.with_learned.pop(slot, None)


class TeamIndex:
    """One team's search index, and the part of it that each audience sees. Callers must hold `lock`."""

    def __init__(self, team_id: int, model: embeddings.Model | None) -> None:
        self.lock = threading.Lock()
        self.search_index = SearchIndex()
        self._team_id, self._model = team_id, model
        self._slot_of: dict[int, int] = {}  # By version.
        self._learned_slot_of: dict[Hashable, int] = {}  # Audiences with the same learned requests share a slot.
        self._without_vector: set[int] = set()
        # By slot: its version's slot, and the sum of its learned requests' vectors.
        self._learned_without_vector: dict[int, tuple[int, Vectors | None]] = {}
        self._look_again_at = 0.0
        self._audiences: LRUCache[Hashable, Seen] = LRUCache(64)

    def needs_rebuilding(self) -> bool:
        """Whether too many slots are unused. Slots are never reused, so old versions and previewed drafts pile up."""
        in_use = sum(len(seen.slots) + len(seen.with_learned) for seen in self._audiences.values())
        in_use += sum(len(each.with_learned) for seen in self._audiences.values() for each in seen.taught_by.values())
        return len(self.search_index.names) > _SPARE_SLOTS + 2 * in_use

    def selection_for(self, view: VisibleLibrary) -> Selection:
        seen = self._seen_by(view)
        token = view.token if view.token in seen.taught_by else None
        if token not in seen.selections:
            seen.selections[token] = Selection(
                self.search_index, list(seen.slots.values()), self._learned_by(view, seen)
            )
        return seen.selections[token]

    def _seen_by(self, view: VisibleLibrary) -> Seen:
        seen = self._audiences.get(view.audience) or Seen()
        if seen.generation > view.generation:  # A request that began before the last change.
            seen = Seen()
        edition, relearned = view.learned_changes_since(seen.learned_edition)
        if (seen.generation, seen.learned_edition) == (view.generation, edition):
            return seen
        changes = dict(view.changes_since(seen.generation)) | {each.name: each for each in relearned}
        # A guide is for every task, so no request matches it.
        changes = {name: None if each and each.is_guide else each for name, each in changes.items()}
        self._add_versions(
            [each.version_id for each in changes.values() if each and each.version_id not in self._slot_of]
        )
        for name, listing in changes.items():
            seen.forget(name)
            if listing and listing.version_id in self._slot_of:
                seen.slots[name] = self._slot_of[listing.version_id]
        listed = [each for name, each in changes.items() if each and name in seen.slots]
        for batch in batches(listed if edition else [], _PROCEDURES_AT_A_TIME):
            learned = self._learned(view, [each.procedure_id for each in batch])
            seen.with_learned |= self._learned_slots(batch, learned, None)
            for each in batch:
                for token in {row.token for row in learned[each.procedure_id] if row.token and not row.is_confirmed}:
                    seen.taught_by.setdefault(token, _Taught()).unread[each.name] = each
        seen.generation, seen.learned_edition = view.generation, edition
        seen.selections.clear()
        self._audiences[view.audience] = seen
        return seen

    def _learned_by(self, view: VisibleLibrary, seen: Seen) -> dict[int, int]:
        """Return the slots with learned requests that count for this caller, by the slots of their versions."""
        taught = seen.taught_by.get(view.token or "") or _Taught()
        for batch in batches(list(taught.unread.values()), _PROCEDURES_AT_A_TIME):
            learned = self._learned(view, [each.procedure_id for each in batch])
            taught.with_learned |= self._learned_slots(batch, learned, view.token)
        taught.unread.clear()
        return seen.with_learned | taught.with_learned

    def with_draft(
        self, view: VisibleLibrary, draft: Document, procedure_id: int | None, vector: Vectors | None
    ) -> Selection:
        """Return what the audience would search if the draft were published, replacing any procedure of its name."""
        seen, slot = self._seen_by(view), self.search_index.add(draft)
        learned_slots = self._learned_by(view, seen)
        if vector is not None:
            self.search_index.set_vector(slot, vector)
        if procedure_id and (learned := counted_for(view.token, self._learned(view, [procedure_id])[procedure_id])):
            learned_slots[slot] = self._add_learned(slot, draft, learned)
        return Selection(self.search_index, list({**seen.slots, draft.name: slot}.values()), learned_slots)

    def has_all_vectors(self) -> bool:
        if self._model is None:
            return False
        if self._without_vector and time.monotonic() >= self._look_again_at:
            for pk, vector in vectors_of(self._team_id, self._without_vector, self._model).items():
                self.search_index.set_vector(self._slot_of[pk], vector)
                self._without_vector.remove(pk)
            if self._without_vector:
                self._look_again_at = time.monotonic() + _LOOK_AGAIN_SECONDS
        if self._without_vector:
            return False
        while self._learned_without_vector:
            slot, (own, total) = self._learned_without_vector.popitem()
            vector = self.search_index.vectors[own]
            self.search_index.set_vector(
                slot, vector if total is None else with_learned(vector, self.search_index.examples[own], total)
            )
        return True

    def _add_versions(self, version_ids: list[int]) -> None:
        for batch in batches(version_ids):
            for pk, document in _documents(batch).items():
                self._slot_of[pk] = self.search_index.add(document)
                self._without_vector.add(pk)

    def _learned_slots(
        self, listings: list[Listing], found: dict[int, list[Learned]], token: str | None
    ) -> dict[int, int]:
        """Map each version's slot to a slot that also holds its learned requests, adding those that are missing."""
        learned = {each.version_id: counted_for(token, found[each.procedure_id]) for each in listings}
        keys = {pk: _key_of(pk, rows) for pk, rows in learned.items() if rows}
        for pk, document in _documents([pk for pk, key in keys.items() if key not in self._learned_slot_of]).items():
            self._learned_slot_of[keys[pk]] = self._add_learned(self._slot_of[pk], document, learned[pk])
        return {
            self._slot_of[pk]: self._learned_slot_of[key] for pk, key in keys.items() if key in self._learned_slot_of
        }

    def _learned(self, view: VisibleLibrary, procedure_ids: list[int]) -> dict[int, list[Learned]]:
        found = defaultdict(list)
        columns = ("procedure", "pk", "text", "embedded_by", "vector", "token", "is_confirmed")
        rows = view.learned_requests(procedure_ids).order_by("pk").values_list(*columns)
        for procedure_id, pk, text, embedded_by, vector, token, is_confirmed in rows:
            is_usable = self._model is not None and embedded_by == self._model.name
            vector = bytes(vector) if is_usable else b""
            found[procedure_id].append(Learned(pk, searchable(text), vector, token, is_confirmed))
        return found

    def _add_learned(self, own: int, document: Document, learned: list[Learned]) -> int:
        slot = self.search_index.add(document, [each.text for each in learned])
        if self._model:
            vectors = [np.frombuffer(each.vector, "<f4") for each in learned if each.vector]
            self._learned_without_vector[slot] = own, np.sum(vectors, axis=0) if vectors else None
        return slot


def _key_of(version_id: int, rows: list[Learned]) -> Hashable:
    return version_id, sha256(repr([(row.pk, row.text, bool(row.vector)) for row in rows]).encode()).digest()


def _documents(version_ids: list[int]) -> dict[int, Document]:
    versions = ProcedureVersion.objects.filter(pk__in=version_ids).exclude(text="").order_by("pk")
    return {pk: Document.from_stored(text) for pk, text in versions.values_list("pk", "text")}
