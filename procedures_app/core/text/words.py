"""Splits requests and tool names into words, and stems them for comparison."""

import re
import threading
import zlib
from functools import lru_cache

import Stemmer

from procedures_app.core.text.english import is_only_a_name


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar, manners and filler: they say nothing about which workflow is wanted.
FILLER = word_set(
    "a about above actually after again ago all already also am an and another any anything anyway appreciate are "
    "aren as assist assistance at be because been before being bit both but by can cannot certainly could couldn "
    "couple course d dear did didn do does doesn doing don done each either else even ever every everything few for "
    "from get gets getting give go going good got great had has hasn have haven having he hello help her here hey hi "
    "him his hope hoping how i if in into is isn it its just kindly know let like ll looking m made make may maybe "
    "me might mind mine more morning much must my myself need needed needs no not now of off oh ok okay on once one "
    "only or other our ours out over please pls possible quick quickly re really recent recently regarding right s "
    "she should so some someone something sorry still such sure t tell than thank thanks that the their them then "
    "there these they thing things this those though to too trying um unfortunately up us ve very via want wanted "
    "wants was wasn we well were what when where whether which while who whom whose why will wish with won wondering "
    "would yes yet you your yours"
)
_DATES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday january february march april june july august "
    "september october november december"
)
# "Delete all of them" and "delete it if it is old" are different workflows from "delete it".
_NOT_COMPARED = (FILLER | _DATES) - word_set("all every each if before after than")
# Everyday words that people swap freely. The first of each line stands for the rest.
_SAME = (
    "change modify update edit adjust amend alter revise",
    "delete remove erase drop purge discard",
    "create add new",
    "find search locate lookup look",
    "show list display view see",
    "buy purchase bought",
    "book reserve reservation",
    "problem issue trouble",
    "fix repair resolve solve",
    "email mail",
    "meeting appointment event",
    "summary summarize summarise recap overview digest",
    "count many number",
    "check verify confirm",
    "cost price",
    "spend spent",
    "pay paid payment",
    "send sent",
    "latest newest last",
    "biggest largest highest top most",
    "smallest lowest cheapest least fewest",
)
_COLOUR_CODE = re.compile(r"\[[\d;]{1,12}m|\x1b\[[\d;?]*[A-Za-z]")
_PLACEHOLDER = re.compile(r"<[\w ]+>")
_WORD = re.compile(r"[^\W\d_]{2,30}")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_stemmer, _stemming = Stemmer.Stemmer("english"), threading.Lock()
_STANDS_FOR = {_stemmer.stemWord(word): line.split()[0] for line in _SAME for word in line.split()}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    with _stemming:  # A stemmer keeps state between calls.
        root = str(_stemmer.stemWord(word))
    return _STANDS_FOR.get(root, root)


@lru_cache(maxsize=4_096)
def _name_words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def name_words(name: str) -> list[str]:
    """`getOrder_details` gives `get`, `order`, `details`."""
    return list(_name_words(name[:300]))


def has_a_name(identifier: str) -> bool:
    """Whether an identifier contains a word that is known only as a name."""
    return any(map(is_only_a_name, name_words(identifier)))


def content_words(text: str, filler: frozenset[str] = FILLER) -> list[str]:
    """The words that carry a text's meaning, in order. Scripts without spaces give pairs of characters."""
    text = _PLACEHOLDER.sub(" ", text)
    unspaced = [] if text.isascii() else _UNSPACED.findall(text)
    pairs = [run[at : at + 2] for run in unspaced for at in range(len(run) - 1)]
    words = _WORD.findall((_UNSPACED.sub(" ", text) if unspaced else text).lower())
    return [word for word in words if word not in filler] + pairs


def terms(text: str, most: int = 60) -> frozenset[int]:
    """Return checksums of a text's first distinct stems: enough to compare requests without keeping them."""
    stems = list(dict.fromkeys(map(stem, content_words(text, _NOT_COMPARED))))[:most]
    return frozenset(zlib.crc32(root.encode()) for root in stems)


def without_colours(text: str) -> str:
    return _COLOUR_CODE.sub("", text) if "[" in text else text


def listed(items: list[str], joiner: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)
