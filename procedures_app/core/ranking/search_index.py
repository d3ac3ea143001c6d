"""The documents that a process can search, each with its words and its vector."""

from collections.abc import Sequence

import numpy as np

from procedures_app.core.documents.document import Document
from procedures_app.core.ranking.meaning import Vectors
from procedures_app.core.ranking.words import WordIndex


class SearchIndex:
    """Documents in numbered slots. Not safe across threads."""

    def __init__(self) -> None:
        self.words = WordIndex()
        self.names: list[str] = []
        self.examples: list[int] = []  # This and `learned` hold a count for each slot.
        self.learned: list[int] = []
        self.vectors: Vectors = np.zeros((0, 0), np.float32)

    def add(self, document: Document, learned: Sequence[str] = ()) -> int:
        self.names.append(document.name)
        self.examples.append(len(document.examples))
        self.learned.append(len(learned))
        return self.words.add(document, learned)

    def set_vector(self, slot: int, vector: Vectors) -> None:
        if slot >= len(self.vectors):
            rows = 2 * len(self.names) - len(self.vectors)
            self.vectors = np.vstack([self.vectors.reshape(-1, len(vector)), np.zeros((rows, len(vector)), np.float32)])
        self.vectors[slot] = vector
