"""Represents a procedure's meaning as one vector: the mean of its stated purpose and its examples."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from procedures_app.core.documents.document import Document

Vectors = NDArray[np.float32]
_EXAMPLES_READ = 20
_CHARACTERS_READ = 2_000
_EXAMPLE_WEIGHT = 0.5  # Examples point different ways, so their sum is about half as long as their number.


def vector_of(document: Document, embed: Callable[[list[str]], Vectors]) -> Vectors:
    title = document.name.replace("-", " ")
    texts = [f"{title}: {document.when}", f"{title}: {document.description}", *document.examples[:_EXAMPLES_READ]]
    distinct = list(dict.fromkeys(texts))
    vectors = dict(zip(distinct, embed([text[:_CHARACTERS_READ] for text in distinct]), strict=True))
    centre = np.sum([vectors[text] for text in texts], axis=0)
    return np.asarray(centre / np.linalg.norm(centre), np.float32)


def with_learned(own: Vectors, examples: int, learned_sum: Vectors) -> Vectors:
    """Add learned requests to `own`, the result of `vector_of`, which weighs as much as the texts that made it."""
    centre = own * (2 + _EXAMPLE_WEIGHT * min(examples, _EXAMPLES_READ)) + learned_sum
    return np.asarray(centre / np.linalg.norm(centre), np.float32)


def distinctive_cosines(cosines: Vectors, to_centre: Vectors, request: Vectors, centre: Vectors) -> Vectors:
    """Return cosines less half of what all procedures share, so that a vague procedure is not near every request.

    `cosines` and `to_centre` are the products of their unit vectors with the request and with the centre.
    """
    lengths = np.sqrt(1 - to_centre + 0.25 * (centre @ centre))
    return np.asarray((cosines - 0.5 * (centre @ request)) / lengths, np.float32)
