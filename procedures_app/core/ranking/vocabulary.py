"""The English words that matching ignores, and those that it takes for one another.

Learning has lists of its own, in `core/text/words.py`, so that tuning either leaves the other's results alone.
A change here needs a migration: see `checksum_of` in `learned.py`.
"""

_FILLER = (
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
IGNORED = frozenset(_FILLER.split())
# Everyday words that people swap freely. The first of each line stands for the rest.
SYNONYMS = (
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
