"""Weighs how much a user's sentence reads as a standing instruction, by its wording alone."""

from procedures_app.core.text.cues import CuedPattern
from procedures_app.core.text.words import content_words, word_set

STANDING = 3.0  # The weight of a sentence that says outright that it holds from now on.
AGENTS_FILE = r"(claude|agents|gemini) ?\.?md|\.?cursor ?rules|your (memory|instructions|rules)"
_ORDER = r"(^|[,.:;!-] |\b(please|pls|and|but|also|so|just) )"
_WE = r"\b(we|you)( (should|must|will|need to|have to|want to|do|can))? "
_MILESTONE = (
    r"(commit|push|merg|releas|deploy|publish|finish|done|complet|implemented"
    r"|(creat|open|mak|submitt?)\w* (a |the )?(pr|pull))"
)


def _any_of(*patterns: str) -> CuedPattern:
    """The patterns are for text in lower case, since ignoring case makes them slower."""
    return CuedPattern("|".join(patterns))


_FROM_NOW_ON = _any_of(
    rf"from now on|going forward|{_ORDER}(in|for) (the )?future\b|keep in mind|{_ORDER}remember\b|next time",
    rf"(whenever|(every|each|any) ?time) (we|you)\b|({_ORDER}|{_WE})(always|never) (?!\w+[^s\W]s\b)",
    r"n't ever\b|as a (general )?rule",
    r"\bwe only (do|use|support|allow)|\b(our|the (project|repo|team)'?s?) (convention|policy|rule)",
    r"\b(ab jetzt|in zukunft|a partir de ahora|désormais|à l'avenir|de agora em diante|всегда|никогда)\b",
    "今後|必ず|以后|以後|记住|앞으로|항상",
)
_REMINDER = _any_of(
    r"\b(i|we) (already |just )?(told you|said (to|in|that|not))|didn'?t (i|we) (say|tell|have|agree)",
    rf"you (forgot|keep \w+ing)|how many times|({AGENTS_FILE}) (says|said|suggests?|tells)",
    rf"(in|to|update) ({AGENTS_FILE})",
)
_CUSTOM = _any_of(
    r"\bwe (don'?t|do not|no longer) (use|do|allow|support|commit|push|write|add|put)|\bwe (use|prefer|avoid|follow)\b",
    r"\bi (prefer|hate)|\bin this (repo|project|codebase)\w*,? (we (?!have)|you|use)",
    r"\b(should|must) (always|never)",
    r"\b(all|every|each|any) (\w+ ){1,2}(should|must|needs? to|ha(s|ve) to)\b|\b(in|for) (the )?future\b",
)
_AT_A_MILESTONE = _any_of(rf"\b(before|after|when|once|if|while) (\w+\W+){{0,3}}{_MILESTONE}")
_CORRECTION = _any_of(
    rf"{_ORDER}(don'?t|do not|stop|avoid|no need to|use|prefer|only use)\s(?!worry|know|think|see|understand|mind)",
    r"\byou (can|should|must|need to|have to|shouldn'?t)\b|why (didn'?t|did|are) you|\b(we|i) don'?t (need|want|like)",
    r"\blet'?s (not|avoid|keep|stick)|\b(in general|generally|by default),",
)
_WISH = _any_of(
    r"instead of|rather than|, not |\bmake sure\b|\bshould(n'?t| not)\b|\bwe (should|want|need)\b",
    r"did you (run|add|update|check)",
)
# Of the marks that a sentence has, the heaviest counts in full and each other adds a little.
_MARKS = {_FROM_NOW_ON: STANDING, _REMINDER: STANDING, _CUSTOM: 2, _AT_A_MILESTONE: 2, _CORRECTION: 1.5, _WISH: 1}
# Rules are mostly about the way of working, and requests about the product.
_WAY_OF_WORKING = _any_of(
    r"\b(commits|commit messages?|tests?|lint\w*|format\w*|comments|docs|documentation|change(log|set)s?|naming)\b",
    r"\b(imports|dependencies|style|migrations?|compatibility|secrets)\b",
)
_NAMES_A_STEP = _any_of(r"`|\b(commit|branch|pull request|prs?|version)\b")
_OF_ONE_TASK = [
    _any_of(r"\b(this|these|those)\b(?! (repo|project|codebase))|\bhere\b|\bfor now\b|\byet\b"),
    _any_of(r"#\d|://|\bline \d|(^|\s)[@/]\S+/"),
    _any_of(r"\b(my|mine|me|i'?d|i'?m|i am|i'?ll)\b"),
    _any_of(r"\b(maybe|might|perhaps|not sure|could)\b"),
]
_QUESTION = _any_of(r"\?$|\bwhy\b")
_ABOUT_RULES = word_set(
    "remember memorize memorise note write add put save update claude agents md memory future time next keep mind "
    "always never forward dont didnt forget instructions rules"
)
_EVERYDAY = _ABOUT_RULES | word_set(
    "commit commits push pr prs pull request create open merge rebase main master branch changes change fix "
    "continue proceed implement review ci failing checks ahead retry try run work working looks plan lets"
)


def weight_of(sentence: str) -> float:
    sentence = sentence.lower()
    marks = [weight for pattern, weight in _MARKS.items() if pattern.search(sentence)]
    if not marks:
        return 0
    weight = marks[0] + 0.5 * (
        len(marks) - 1 + bool(_WAY_OF_WORKING.search(sentence) or _NAMES_A_STEP.search(sentence))
    )
    weight -= 0.75 * sum(bool(pattern.search(sentence)) for pattern in _OF_ONE_TASK)
    return weight - 1.5 * bool(_QUESTION.search(sentence) and not _REMINDER.search(sentence))


def is_a_reminder(sentence: str) -> bool:
    return bool(_REMINDER.search(sentence.lower()))


def is_about_working(sentence: str) -> bool:
    """Whether a sentence speaks of the way of working, and of nothing that belongs to one task."""
    sentence = sentence.lower()
    return bool(_WAY_OF_WORKING.search(sentence)) and not any(each.search(sentence) for each in _OF_ONE_TASK)


def has_a_subject(sentence: str) -> bool:
    """Whether a sentence says what its rule is. "Remember that for next time" does not."""
    return not _ABOUT_RULES.issuperset(content_words(sentence))


def is_everyday(sentence: str) -> bool:
    """Whether a sentence only moves the work along, as "commit and push" does."""
    return _EVERYDAY.issuperset(content_words(sentence))
