"""Values that are secret because of what they are called, such as the one in `password=...`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = re.compile(
    r"(?:password|passwd|passphrase|passcode|secret|apikey|token)s?(?: (?:confirm(?:ation)?|value|hash))?$"
    r"|\b(?:pwd|cookies?|credentials?|cvv|cvc|otp|jwt|(?:db|user|smtp|admin) pass|(?:card|account|sim) pin)$"
    r"|\b(?:api|access|secret|private|signing|encryption|master|license|subscription|account|auth) keys?$"
    r"|^(?:(?:proxy|http|x|headers?) )*(?:authorization|auth|pin|pass)(?: header)?$"
)
# Counts of a model's tokens, and tokens that only mark a place in a list.
_HARMLESS_NAME = re.compile(
    r"(?<!access )(?<!api )(?<!auth )(?<!refresh )tokens$"
    r"|(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|resume|idempotency|cancellation"
    r"|max|min|per|first|stop|start|end|eos|bos|pad) ?token$"
)
_CUE = re.compile(r"pass|pwd|secret|key|token|auth|cookie|credential|cv[vc]|otp|jwt|pin|bearer|://|curl")
_SCHEME = r"(?:(?i:bearer|basic|token|digest|bot|apikey) +)?"
_NAME = re.compile(
    r"""(?<![\w.-])(?:(?P<flag>--[\w-]{1,60}+) +(?=[^\s<-])"""
    r"""|(?P<name>(?:(?i:api|secret|access|private) )?[\w.-]{1,80}+)(?:\\*["']|\*\*|`)?"""
    r"""(?P<sign>[ \t]{0,20}(?:=>|:=|=(?!=)|:(?:\*\*)?)[ \t]{0,20}| is:? ))"""
)
_VALUE = re.compile(
    rf'''\\+"{_SCHEME}(?P<escaped>[^"\\\n]++)\\|"{_SCHEME}(?P<double>(?:[^"\\\n]|\\.)++)"'''
    rf"""|'{_SCHEME}(?P<single>[^'\n]++)'|`{_SCHEME}(?P<ticked>[^`\n]++)`|{_SCHEME}"""
    r"""(?P<bare>(?:(?![&;,][\w.-]{1,80}=)[^\s"'`\\])++)"""  # Up to the next pair of a query.
)
_COOKIES = re.compile(r"[\w.-]+=[^\n\"'\\]+")
_UNNAMED = re.compile(
    r"://[^\s/:@]{0,200}+:(?P<url>[^\s/\"']{1,200})@"
    r"|\bBearer +(?P<bearer>(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{8,}=*)"
    r"|\bcurl\b[^\n]{0,300}? (?:-u|--user)[ =]?[\"']?[^\s:]{0,200}+:(?P<curl>[^\s\"']+)"
    r"|[?&](?:key|sig|signature|X-Amz-Signature)=(?P<query>[\w%+/=.-]{16,})"
)
_CODE = re.compile(
    r"(?i:none|null|nil|true|false|undefined|str|string|int|bool|any|bytes|await|new|required|optional)$"
    r"|[A-Za-z_.]+[(\[]|(?:self|this|os|process|settings|config|args)\.|[{\[(<|>]|\$[{(]|\$[A-Z_]+$"
)


class Labelled(NamedTuple):
    start: int
    end: int
    certain: bool  # False where it may be a word of a sentence, or a variable in a program.


def is_secret_name(name: str) -> bool:
    return _ends_like_a_secret_name(name[-80:])


@lru_cache(maxsize=4_096)  # A run's results repeat the same few keys.
def _ends_like_a_secret_name(ending: str) -> bool:
    words = " ".join(_WORD.findall(ending)).lower()
    return bool(_SECRET_NAME.search(words)) and not _HARMLESS_NAME.search(words)


def labelled_values(text: str) -> Iterator[Labelled]:
    if not _CUE.search(text.lower()):
        return
    for match in _UNNAMED.finditer(text):
        if not _CODE.match(match[str(match.lastgroup)]):
            yield Labelled(*match.span(str(match.lastgroup)), certain=True)
    done = 0
    for label in _NAME.finditer(text):
        name = label["flag"] or label["name"]
        if label.end() >= done and _CUE.search(name.lower()) and is_secret_name(name):
            value = _value_after(label, name)
            if value:
                done = value.end
                yield value


def _value_after(label: re.Match[str], name: str) -> Labelled | None:
    text, start = label.string, label.end()
    if name.lower().endswith("cookie") and (cookies := _COOKIES.match(text, start)):
        return Labelled(*cookies.span(), certain=True)
    match = None if _CODE.match(text, start, start + 200) else _VALUE.match(text, start, start + 8192)
    if not match:
        return None
    kind = str(match.lastgroup)
    value, (start, end) = match[kind], match.span(kind)
    if kind != "bare":
        return Labelled(start, end, certain=kind != "ticked" or not value.isalpha())
    value = value.rstrip(".,;:)]}")
    if not value or _CODE.match(value) or (name.upper() == "PWD" and value.startswith("/")):
        return None
    wordlike = bool(re.fullmatch(r"[A-Za-z_-][a-z_-]*[!?]?", value))
    if wordlike and (label["sign"] or "").startswith(" is"):
        return None
    if wordlike and is_secret_name(value):
        return None
    return Labelled(start, start + len(value), certain=not wordlike or label["sign"] == "=")
