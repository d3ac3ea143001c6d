"""The terms that a run is indexed by: a checksum of each word, and of each two words in a row.

So no index holds a word, no database's own parser has a say, and no team's search reads another team's entries. Pairs
stand in for positions, of which PostgreSQL keeps only 256 for a word, and none past 16,383.
"""

from base64 import b32encode
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import pairwise

from procedures_app.core.search.parts import parts_of
from procedures_app.core.search.words import folded, words_of
from procedures_app.core.transcripts.transcript import Transcript

_BYTES, _LETTERS = 5, 8


def terms_of_run(team_id: int, transcript: Transcript) -> list[str]:
    """Return a run's terms, sorted, so that their order tells nothing of its text."""
    keys: set[str] = set()
    for part in parts_of(transcript):
        words = words_of(folded(part.text))
        keys.update(words, pairs_of(words))
    return sorted(as_terms(team_id, keys))


def pairs_of(words: Sequence[str]) -> Iterable[str]:
    return map(" ".join, pairwise(words))


def as_terms(team_id: int, keys: Iterable[str]) -> list[str]:
    """Return the term for each word or pair."""
    salt = team_id.to_bytes(8)
    checksums = b"".join(blake2b(key.encode(), digest_size=_BYTES, salt=salt).digest() for key in keys)
    letters = b32encode(checksums).decode().lower()
    return [letters[at : at + _LETTERS] for at in range(0, len(letters), _LETTERS)]
