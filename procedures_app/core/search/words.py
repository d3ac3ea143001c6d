"""Splits text into words in which letter case and accents make no difference."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate, islice

# Thai, Lao, Myanmar, Khmer, Japanese, Chinese and Korean put no space around a word, so each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
# In these scripts and in India's, most vowels are marks on a letter. To `\w` a mark is no part of a word.
_MARKS = "".join(each for each in map(chr, range(0x900, 0x1800)) if unicodedata.category(each).startswith("M"))
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]++[{_MARKS}]*+)++|[^\W_][{_MARKS}]*+")
_ASCII_GAPS = str.maketrans({each: each if each.isalnum() else " " for each in map(chr, range(128))})
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u093c]")
_WITHOUT_STROKES = str.maketrans("øłđħı", "oldhi")


def folded(text: str) -> str:
    """Return a text in lower case and without accents. It must be composed, as by `composed`."""
    return (text if text.isascii() else _NOT_ASCII.sub(lambda found: _folded_character(found[0]), text)).lower()


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def words_of(folded_text: str) -> list[str]:
    if folded_text.isascii():  # The same, and several times as fast.
        return folded_text.translate(_ASCII_GAPS).split()
    return _WORD.findall(folded_text)


def spaced(words: list[str] | tuple[str, ...]) -> str:
    """Join words so that `in` finds only whole words, in a row."""
    return f" {' '.join(words)} "


def span_of(text: str, first: int, count: int) -> tuple[int, int]:
    """Return where `count` words, from the one at index `first`, start and end in a text that is not folded."""
    found = list(islice(_WORD.finditer(folded(text)), first, first + count))
    start, end = found[0].start(), found[-1].end()
    if text.isascii():
        return start, end
    ends = list(accumulate(len(_folded_character(each)) for each in text))
    return bisect_right(ends, start), bisect_left(ends, end) + 1


@lru_cache(maxsize=20_000)
def _folded_character(character: str) -> str:
    if not character.isalnum():
        return _ACCENTS.sub("", character)
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()))
    return composed(letters).translate(_WITHOUT_STROKES)
