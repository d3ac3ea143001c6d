"""The terms that a run is indexed by: a checksum of each word, and of each two words in a row.

So no index holds a word, no database's own parser has a say, and no team's search reads another team's entries. Pairs
stand in for positions, of which PostgreSQL keeps only 256 for a word, and none past 16,383.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from procedures_app.core.search.parts import parts_of
from procedures_app.core.search.words import folded, words_of
from procedures_app.core.transcripts.transcript import Transcript

_LETTERS = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz234567", np.uint8)
_SHIFTS = np.arange(59, 23, -5, dtype=np.uint64)  # A term is the first 40 bits of a checksum, in eight letters.
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # So that a pair's checksum depends on the order of its words.


def terms_of_run(team_id: int, text: str) -> str:
    """Return the terms of a run's stored contents, with spaces between them.

    They are sorted, so that their order tells nothing of its text.
    """
    words: list[str] = []
    for part in parts_of(Transcript.model_validate_json(text)):
        words += words_of(folded(part.text))
        words.append("")  # No pair spans two parts.
    single = _checksums(team_id, words)
    is_word = single != _checksums(team_id, [""])
    pairs = (single[:-1] * _MIXER + single[1:])[is_word[:-1] & is_word[1:]]
    found = np.sort(np.concatenate([single[is_word], pairs]))
    return _spelt(np.concatenate([found[:1], found[1:][found[1:] != found[:-1]]]))


def pairs_of(words: Sequence[str]) -> Iterable[str]:
    return map(" ".join, pairwise(words))


def as_terms(team_id: int, keys: Iterable[str]) -> list[str]:
    """Return the term for each word or pair."""
    each_key = (_checksums(team_id, key.split(" ")) for key in keys)
    return [_spelt(its[:1] * _MIXER + its[1:] if len(its) > 1 else its) for its in each_key]


def _checksums(team_id: int, words: list[str]) -> NDArray[np.uint64]:
    salt = team_id.to_bytes(8)

    @cache
    def checksum(word: str) -> bytes:
        return blake2b(word.encode(), digest_size=8, salt=salt).digest()

    return np.frombuffer(b"".join(map(checksum, words)), "<u8")


def _spelt(checksums: NDArray[np.uint64]) -> str:
    letters = np.full((len(checksums), len(_SHIFTS) + 1), ord(" "), np.uint8)
    for at, shift in enumerate(_SHIFTS):
        letters[:, at] = _LETTERS[(checksums >> shift) & np.uint64(31)]
    return letters.tobytes().decode().rstrip()
