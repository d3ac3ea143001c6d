"""Text as search terms, in any script."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from procedures_app.core.ranking.vocabulary import IGNORED, SYNONYMS

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words; Korean joins particles to them.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# `\w` leaves out the vowel signs of Indic scripts.
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_GRAMMAR = re.compile("[\u3040-\u309f]+")  # Hiragana: endings and particles, mostly.
_LANGUAGES = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}
_stemmers = {script: Stemmer.Stemmer(language) for script, language in _LANGUAGES.items()}
_english, _stemming = Stemmer.Stemmer("english"), threading.Lock()
_STANDS_FOR = {_english.stemWord(word): line.split()[0] for line in SYNONYMS for word in line.split()}


def terms_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()
    terms = []
    for unspaced, word in _WORD.findall(plain):
        if unspaced:
            pairs = [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
            terms += [pair for pair in pairs if not _GRAMMAR.fullmatch(pair)] or pairs
        elif word not in IGNORED:
            terms.append(_stem(word[:40]))
    return terms


def similarity(one: str, other: str) -> float:
    """The share of their terms that two texts have in common."""
    ones, others = set(terms_of(one)), set(terms_of(other))
    return len(ones & others) / max(1, len(ones | others))


def is_mostly_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter < "\u0250" for letter in letters) >= len(letters)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    stemmer = _stemmers.get(unicodedata.name(word[0], "").partition(" ")[0], _english)
    with _stemming:  # A stemmer keeps state between calls.
        root = str(stemmer.stemWord(word))
    return _STANDS_FOR.get(root, root)
