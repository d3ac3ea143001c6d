"""The heart of a request, without greetings and introductions."""

import re

from procedures_app.core.mining.words import content_words

_LONGEST = 200
_GREETING = re.compile(r"^((hi|hello|hey|good \w+|thanks|ok|okay|so|um)( there| team| <name>)?\b[ ,!.—-]*)+", re.I)
_INTRODUCTION = re.compile(r"^(my name is|this is|i am|i['’]m|it['’]s) <\w+>[,. ]*(and |here\b[,. ]*)?", re.I)
_CREDENTIALS = re.compile(r"^(and )?(my|the) [\w ]{1,25} is <\w+>", re.I)
_LEAD_IN = re.compile(
    r"^(?:(?:please|kindly|(?:can|could|would|will) you|help me|let['’]s"
    r"|(?:i|we)(?:['’]d| would|['’]m| am| was| just| really)* (?:like|want|need|wanted|hoping|looking|trying) to"
    r"|i(?:['’]m| am)(?: actually)? (?:reaching out|writing|calling) because),? )+",
    re.I,
)


def gist(request: str) -> str:
    """The first sentences that say something, or "" if none does."""
    kept = ""
    for sentence in re.split(r"(?<=[.!?。])\s+", request):
        sentence = _INTRODUCTION.sub("", _GREETING.sub("", sentence))
        if not content_words(sentence) or _CREDENTIALS.match(sentence):
            continue
        if kept and (len(content_words(kept)) >= 3 or len(kept) + len(sentence) > _LONGEST):
            break
        kept = f"{kept} {sentence[0].upper()}{sentence[1:]}".strip()
    return shortened(kept, _LONGEST)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else (text[:length].rpartition(" ")[0] or text[:length]).rstrip(",;") + "…"


def without_lead_in(request: str) -> str:
    """`Could you please refund it?` gives `refund it?`."""
    return _LEAD_IN.sub("", request)
