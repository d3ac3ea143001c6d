"""A procedure's meaning as one vector: the centre of what it says it is for, and of its examples."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from procedures_app.core.document import Document

Vectors = NDArray[np.float32]
_EXAMPLES_READ = 20
_CHARACTERS_READ = 2_000


def vector_of(document: Document, embed: Callable[[list[str]], Vectors]) -> Vectors:
    title = document.name.replace("-", " ")
    texts = [f"{title}: {document.when}", f"{title}: {document.description}", *document.examples[:_EXAMPLES_READ]]
    distinct = list(dict.fromkeys(texts))
    vectors = dict(zip(distinct, embed([text[:_CHARACTERS_READ] for text in distinct]), strict=True))
    centre = np.sum([vectors[text] for text in texts], axis=0)
    return np.asarray(centre / np.linalg.norm(centre), np.float32)


def distinctive_cosines(request: Vectors, vectors: Vectors, centre: Vectors) -> Vectors:
    """With half of what all procedures share taken away, so that a vague one is not near everything."""
    shifted = vectors - 0.5 * centre
    return np.asarray(shifted @ request / np.linalg.norm(shifted, axis=1), np.float32)
