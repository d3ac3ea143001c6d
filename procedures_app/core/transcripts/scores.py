"""Which of an evaluator's scores say whether a run succeeded.

A number means nothing without its name: 1 is good for `correctness` and bad for `toxicity`.
"""

from collections.abc import Iterable
from typing import Any

from procedures_app.core.text.words import name_words, word_set

_OUTCOME_WORDS = word_set(
    "success successful succeeded correct correctness accuracy pass passed resolved resolution solved completed "
    "completion achieved outcome reward match feedback thumbs helpful helpfulness"
)
_RATING_WORDS = word_set("feedback helpfulness")
_NEUTRAL_WORDS = word_set("is was task goal run agent answer final overall user human exact test tests score rate up")
# Passing one of these does not mean that the work was done.
_CONDUCT_WORDS = word_set(
    "toxicity toxic bias safety safe unsafe pii harm harmful harmfulness moderation guardrail jailbreak injection "
    "profanity violence hate tone format schema latency cost length language conciseness fluency"
)
_VERDICTS = dict.fromkeys(word_set("pass passed success successful succeeded correct"), True) | dict.fromkeys(
    word_set("fail failed failure incorrect wrong"), False
)
_ANSWERS = dict.fromkeys(word_set("true yes good positive up thumbsup resolved helpful"), True) | dict.fromkeys(
    word_set("false no bad negative down thumbsdown unresolved unhelpful"), False
)
_LONGEST = 100


def verdict_of(name: Any, value: Any = None, label: Any = None) -> bool | None:
    """Return whether a score means success, or None if it is about something else or has an unknown scale."""
    words = set(name_words(name[:_LONGEST])) if isinstance(name, str) else set()
    label = value if label is None and isinstance(value, str) else label
    said = "".join(name_words(label[:_LONGEST])) if isinstance(label, str) else ""
    if said in _VERDICTS and not words & _CONDUCT_WORDS:
        return _VERDICTS[said]
    names_the_outcome = words & _OUTCOME_WORDS or words == {"user", "score"}
    if not names_the_outcome or not words <= _OUTCOME_WORDS | _NEUTRAL_WORDS:
        return None
    if said:  # A category's number is arbitrary.
        return _ANSWERS.get(said)
    if value == 1 and value is not True and words <= _RATING_WORDS | _NEUTRAL_WORDS:
        return None  # It may be one star of five.
    return bool(value) if isinstance(value, int | float) and value in (0, 1) else None


def agreed(verdicts: Iterable[bool | None]) -> bool | None:
    """Return the verdict that all deciding scores share, or None if they disagree or there are none."""
    said = set(verdicts) - {None}
    return said.pop() if len(said) == 1 else None
