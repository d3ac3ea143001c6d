"""A draft's name, which says the job, and its trigger, which quotes a typical request."""

import re
from collections import Counter
from collections.abc import Iterator

from procedures_app.core.documents.document import NAME_LENGTH, Document, slugify_name
from procedures_app.core.learning.facts import AskedWith, WasAConversation, WasARoutine
from procedures_app.core.learning.tally import Tally
from procedures_app.core.learning.write.outline import USUAL, Outline
from procedures_app.core.learning.write.phrasing import code, title
from procedures_app.core.steps.effects import hands_over, is_check, is_general, prepares
from procedures_app.core.text.requests import asked_for, shortened, without_lead_in
from procedures_app.core.text.verbs import ACTING_VERBS
from procedures_app.core.text.words import content_words, listed, name_words, stem

_NAME_WORDS = 3
_SAYS_NOTHING = re.compile(r"^Run (?!a )(?=.* )| a(?= )|/(api|v\d+|\{id\})(?=/|$)")
_ENDS_AN_OBJECT = re.compile(
    r"[.,;:?!] | (?:in|on|at|of|for|from|with|to|into|over|by|and|that|which|so|if|based|according) "
)
_QUOTED_LENGTH = 140


def name_and_trigger(outline: Outline, tally: Tally, examples: list[str]) -> tuple[str, str]:
    changes = [each for each in outline.stages if each.acts and not prepares(each.step)]
    usual = [each for each in outline.stages if each.share >= USUAL and not hands_over(each.step)] or outline.stages
    final = list(dict.fromkeys(each.tools[0] for each in [e for e in changes if e in usual] or changes or usual[-1:]))
    by_steps = _name_from_steps(final)
    when_asked = f"When you are asked to run {listed(list(map(code, final)))}."
    if 2 * tally.count(WasARoutine()) > tally.runs:
        checked = "check-and-" * any(is_check(each.step) for each in outline.stages)
        return slugify_name(checked + by_steps), when_asked
    # A conversation may open with any wish, so its changes say what the job was.
    is_conversation = 2 * tally.count(WasAConversation()) >= tally.runs and not any(map(is_general, final))
    is_settled = is_conversation and (not changes or any(each in usual for each in changes))
    shares = _word_shares(tally)
    weights = shares + Counter(map(stem, name_words(by_steps) if is_settled and changes else []))
    requests = list(filter(content_words, examples))
    if is_settled and not changes:
        requests = [each for each in requests if ACTING_VERBS.isdisjoint(content_words(each))] or requests
    typical = max(requests, key=lambda each: (_typicality(each, weights), each), default="")
    if not typical:
        return by_steps, when_asked
    quoted = quotation(typical)
    if is_settled:
        needs = f"needs {listed(list(map(code, final)))}" if changes else "ends with nothing changed"
        return by_steps, f'A request that {needs}. One began "{quoted}"'
    if tally.runs == 1 and changes and not any(map(is_general, final)):  # No erasure reaches a name in the audit log.
        return by_steps, f'A request such as "{quoted}"'
    least = min(1, max(0.4, 2 / tally.runs))
    shared = {root for root, share in shares.items() if share >= least}
    by_request = _name_from_request(typical, shared, steps_verb=by_steps.partition("-")[0])
    checks = [each.step for each in usual if is_check(each.step)]
    return by_request or _name_from_steps(final + checks[-1:]), f'A request such as "{quoted}"'


def quotation(request: str) -> str:
    return re.sub(r"(?<=[.?!]) [^.?!]*…$", "", shortened(request, _QUOTED_LENGTH)).replace('"', "'").replace("`", "")


def longer_names(document: Document) -> Iterator[str]:
    """Yield names for a draft whose own is taken, each with one more word of its trigger or its steps."""
    name, quoted = document.name, re.findall(r'"(.*)"', document.trigger)
    for word in _naming_words(" ".join([*quoted, *(step.title for step in reversed(document.steps))])):
        if stem(word) not in map(stem, name.split("-")) and len(name := f"{name}-{word}") <= NAME_LENGTH:
            yield name


def on_topic(examples: list[str], tally: Tally) -> list[str]:
    """Drop examples unlike the rest. A user may open with one wish and end with another, which would match wrongly."""
    usual = {root for root, share in _word_shares(tally).items() if share >= 0.4}
    shared = [len(usual.intersection(map(stem, content_words(example)))) for example in examples]
    kept = [example for example, count in zip(examples, shared, strict=True) if count > max(shared) / 2]
    return kept if tally.runs >= 5 and len(kept) >= 3 else examples


def _word_shares(tally: Tally) -> Counter[str]:
    shares: dict[str, float] = {}
    for each, count in tally.of(AskedWith).items():
        root = stem(each.word)
        shares[root] = max(shares.get(root, 0), count / tally.runs)
    return Counter(shares)


def _typicality(example: str, weights: Counter[str]) -> float:
    stems = {stem(word) for word in content_words(example)}
    return sum(weights[root] for root in sorted(stems)) / (len(stems) + 4 + example.count("<") / 2)


def _naming_words(text: str) -> list[str]:
    return list({stem(word): word for word in content_words(text) if word.isascii() and word != "most"}.values())


def _name_from_request(request: str, shared: set[str], *, steps_verb: str) -> str:
    """Join a request's verb and the words of its object that other requests share, or return "" if there are none."""
    opening = without_lead_in(request).split()
    is_an_order = opening[1:2] in (["the"], ["a"], ["an"]) and content_words(opening[0])
    opens_as_the_steps = "".join(opening[:1]).lower() == steps_verb
    verb, *rest = opening if is_an_order or opens_as_the_steps else asked_for(request) or ["handle", request]
    phrases = [[w for w in _naming_words(part) if stem(w) in shared] for part in _ENDS_AN_OBJECT.split(" ".join(rest))]
    thing, *more = [*(each for each in phrases if each), list[str]()]
    words = [*thing, *(more[0] if len(thing) == 1 else [])][-_NAME_WORDS:]
    is_shared = len(words) + (stem(verb.lower()) in shared) > 1
    return slugify_name(" ".join(dict.fromkeys([verb.lower(), *words]))) if is_shared else ""


def _name_from_steps(steps: list[str]) -> str:
    """Join the titles of the last few steps, saying no word twice."""
    said: dict[str, None] = {}
    parts = []
    for step in steps[-3:]:
        words = name_words(_SAYS_NOTHING.sub("", title([step])))
        parts.append("-".join(word for word in words if word not in said))
        said |= dict.fromkeys(words)
    name = "-and-".join(filter(None, parts))
    return slugify_name(name if len(name) <= NAME_LENGTH else name[:NAME_LENGTH].rpartition("-")[0] or name) or "job"
