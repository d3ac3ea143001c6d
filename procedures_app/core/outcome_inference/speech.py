"""What the words after an episode's last call say about it. Only English is read."""

import re
from typing import NamedTuple

from procedures_app.core.transcripts.transcript import Transcript

_READ = 400  # Characters. A judgement comes first; further on, a message is about the next task or is a pasted log.
_QUOTED = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\"[^\"\n]*\"|^>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
_LEAD = r"\W*(?:(?:ok|okay|yes|yeah|yep|no|nope|oh|ah|hm+|well|wait|sorry|actually|but|and|alright)\b\W*){0,3}"
_IT = r"(?:that|this|it)"

# Each must point back at the work: "the login page is broken" is a new request.
_OBJECTS = re.compile(
    rf"(?:^{_LEAD}|, (?:but )?| but )(?:"
    rf"{_IT}(?:'s| is| was| looks) (?:still |all |just )?(?:wrong|incorrect|broken|worse|not (?:right|correct|working))"
    rf"|{_IT} (?:still )?(?:did ?n[o']t|does ?n[o']t|is ?n[o']t) (?:work|working|help|fix|right|correct)"
    rf"|(?:{_IT}(?:'s| is) )?not what i (?:asked|wanted|meant|said)"
    rf"|(?:you|{_IT}) (?:just )?(?:broke|made it worse)"
    r"|you \w+ the wrong|(?:did ?n[o']t|does ?n[o']t) work|not working|wrong\W*$|same (?:error|problem|failure)"
    r"|(?:please )?(?:undo|revert|roll back) (?:that|this|it|your|the last)"
    r"|(?:[\w']+ ){0,4}still (?:fail(?:s|ing)?|broken|crash(?:es|ing)|wrong|not working|does ?n[o']t work"
    r"|(?:get|getting|see|seeing) (?:the same|an? error|the error))"
    r")\b"
)
# Each must say that the work does its job. A customer who says "perfect" or "thanks" cannot know that.
_APPROVES = re.compile(
    rf"(?:^{_LEAD}|, )(?:"
    rf"(?:{_IT} |everything |all )?(?:works|worked)(?: now| great| fine| well| perfectly)?"
    rf"|{_IT} (?:fixed|did|solved) (?:it|the \w+)|{_IT}(?:'s| is) (?:working|fixed)(?: now)?"
    r"|lgtm|ship it"
    r")(?: thanks| thank you)?\s*(?:[,;:.!—–-]|$)"
)
_RESERVATION = re.compile(r"\b(?:but|however|except|although|though|unfortunately|instead)\b")
_UNABLE = r"\bi(?:'m| am| was| have been|'ve been)? (?:still )?(?:unable to|not able to|wasn't able to|failed to|"
_UNABLE += r"could ?n[o']t|can ?not|can't|won't be able to)"
# Not "I can't process that", which may be a refusal that the agent's policy calls for.
_GIVES_UP = re.compile(
    rf"{_UNABLE} (?:fully )?(?:complete|finish|fix|resolve|solve"
    r"|figure out|(?:get|make) (?:[\w']+ ){1,4}(?:work|working|pass|passing))\b"
    r"|\bi(?:'m| am)? (?:give up|giving up|stuck)\b|\b(?:tests?|build|checks?) (?:is |are )?still fail"
)


class Afterwards(NamedTuple):
    """What was said between an episode's last call and any next one."""

    agent: str  # The agent's last words before the user spoke.
    user: list[str]


def afterwards(transcript: Transcript, last_call: int) -> Afterwards:
    turns = [turn for turn in transcript.turns if turn.calls_before == last_call + 1]
    spoke = next((at for at, turn in enumerate(turns) if turn.role == "user"), len(turns))
    return Afterwards(turns[spoke - 1].text if spoke else "", [turn.text for turn in turns if turn.role == "user"])


def objects(said: str) -> bool:
    return any(map(_OBJECTS.search, _opening(said, 3)))


def approves(said: str) -> bool:
    return not _has_a_reservation(said) and any(map(_APPROVES.search, _opening(said, 2)))


def gives_up(said: str) -> bool:
    return any(map(_GIVES_UP.search, _ends(said)))


def _has_a_reservation(said: str) -> bool:
    return any(map(_RESERVATION.search, _SENTENCE.findall(_plain(said[:_READ]))[:3]))


def _opening(said: str, sentences: int) -> list[str]:
    """Return a message's first sentences, without questions and suppositions, which judge nothing."""
    found = [each.strip() for each in _SENTENCE.findall(_plain(said[:_READ]))[:sentences]]
    return [each for each in found if not each.endswith("?") and not re.search(r"\b(?:if|unless|whether)\b", each)]


def _ends(said: str) -> list[str]:
    return [*_opening(said, _READ), *_opening(said[-_READ:], _READ)]


def _plain(text: str) -> str:
    return _QUOTED.sub(" ", text.lower().replace("’", "'"))
