"""Personal data and other values of one run that are known by their shape."""

import re
from collections.abc import Iterator

from procedures_app.core.privacy.spans import Span
from procedures_app.core.text.english import is_made_of_words, is_technical

# Not `git@host`, `package@1.2.0-rc.next` or `logo@2x.png`.
EMAIL = r"(?<![\w.+-])(?!git@)[\w.+-]++(?:'[\w.+-]++)?@(?!v?\d+\.\d|\dx\.)(?:[\w-]++\.)+[^\W\d_]{2,}+(?:-[\w-]++)?"
_STREET = "Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|Blvd|Way|Court"
# Where a pattern has a group `value`, the span is that group's.
SHAPES = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "redacted": r"\[(?:REDACTED|purged)\]",
        "email": EMAIL,
        "handle": r"(?<![\w.+-])[\w.+-]*+@[\w.-]*\w",
        "home": r"(?:(?<!src)(?<!app)(?<!pages)(?<!routes)(?<!views)(?<!components)(?<!features)/home|/Users"
        r"""|\b[A-Za-z]:\\++[Uu]sers)[/\\]++(?!<)(?P<owner>[^/\\\s'"`]++(?: [A-Z][a-z]++(?=[/\\]))?)"""
        r"|(?<![\w-])-(?:Users|home)-\w++(?=-)",  # As a coding agent names the folder of a project's logs.
        "phone": r"(?<![\w+])\+\d(?:[ .()-]{0,2}\d){7,14}\b"
        r"|(?<![\w.])(?:(?:\d{1,3}[ .-]?)?\(?\d{3}\)?[ .-]\d{3}[ .-]?\d{4}"
        r"|0\d{1,4}[ -]\d{3,4}[ -]\d{3,4}|\d{3}-\d\d-\d{4}|\d{4}(?:[ -]\d{4}){3})\b",
        "digits": r"\+?\(?\b\d{1,4}\)?(?:[ .-]\d{2,4}){2,4}\b",
        "street": rf"\b\d++\w? (?:[A-Z][a-z]++ ){{1,3}}(?:{_STREET})\b",
        "any street": rf"(?i)\b\d++\w? (?:[^\W\d]++ ){{1,3}}(?:{_STREET})\b",
        "flat": r"\b(?:Suite|Apt\.?|Apartment) #?\d++\b",
        "date": r"\b(?<!nightly-)(?<![Vv]ersion[= ])(?<![Vv]ersion: )\d{4}-\d\d-\d\d(?!\d)",
        "any date": r"\b\d{4}-\d\d-\d\d\S*\b|\b\d\d?/\d\d?/\d{2,4}\b",
        "ip": r"\b(?<!==)(?!127\.|0\.0\.0\.0)\d{1,3}(?:\.\d{1,3}){3}\b",
        "amount": r"[$€£¥₹] ?\d(?:[\d,.]*\d)?k?|(?<![\w,.])\d[\d,.]*+ ?(?i:dollars|euros|pounds|usd|eur|gbp)\b",
        "card": r"(?i)\b(?:end(?:ing|s)(?: in| with)?|last (?:four|4)(?: digits)?)\W{1,5}(?P<value>\d{4})\b",
        "account": r"""(?i)\b(?:login|username|user_name|author|assignee)\\?["']: ?\\?["'](?P<value>[^"'\\<]++)""",
        "code": r"(?s)```.*?(?:```|$)",
        "url": r"(?:\b\w++://|\bwww\.)\S*[^\s.,;:!?)]",
        "url user": r"://(?!git@|<)(?P<value>[^\s/@:]++)(?=(?::[^\s/@]*+)?@)",
        "query": r"""://[^\s?'"`]*+(?:\?(?P<value>[^\s'"`]++))?""",
        "path": r"(?<![\w>])(?:~|\.{1,2}|[A-Za-z]:)?[/\\](?:[./\\-]{0,20}+\w++)++"
        r"|(?<![\w.-])[.-]{0,2}\w[\w.-]*+(?:/[\w.-]+)+[/.]\w+",
        "not ascii": r"(?<!\w)(?=\w*[^\W\x00-\x7f])\w++",
    }.items()
}
_ID = re.compile(
    r"(?i)\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<![#\w])(?=[a-f]*+\d)[\da-f]{7,}+\b"
    r"|(?<![a-z\d])(?=(?:[a-z]*+\d){2})(?=\d*+[a-z])[a-z\d]{10,}+|(?<![#.\d])\d{6,}+"
)
_HOME_CUE = re.compile(r"[/\\](?:home|[Uu]sers)[/\\]")
_REFERENCE = re.compile(r"(?<![\w.%#-])(?=[A-Z]*+\d++[A-Z])[A-Z\d]{5,}+(?!\w)")
_A_QUANTITY = re.compile(r"\d+(?:[KMGT]I?B|[KMG]|MS|PX|[AP]M|ST|ND|RD|TH)")
_IN_STANDARDS = {"86", "384", "521", "1252", "8601", "8859", "25519"}


def shaped(kind: str, text: str) -> Iterator[Span]:
    for match in SHAPES[kind].finditer(text):
        start, end = match.span("value" if "value" in match.re.groupindex else 0)
        if start >= 0:
            yield Span(kind, start, end)


def owners_of_homes(text: str) -> Iterator[str]:
    for cue in _HOME_CUE.finditer(text) if "home" in text or "sers" in text else ():  # Far quicker than the shape.
        home = SHAPES["home"].search(text, max(cue.start() - 3, 0), cue.end() + 100)
        if home and len(home["owner"] or "") > 2:
            yield home["owner"]


def ids(text: str) -> Iterator[Span]:
    """Yield ids, but not sizes or the names of standards: `1048576`, `ed25519`, `prime256v1`."""
    for match in _ID.finditer(text):
        parts = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", match[0])
        is_named = len(match[0]) < 30 and len(parts) < 5 and not match[0].isdecimal()
        if not is_a_size(match[0]) and not (is_named and all(map(_is_plain, parts))):
            yield Span("id", *match.span())


def references(text: str) -> Iterator[Span]:
    """Yield the short ids that people read out, in which a capital follows a digit. `UTF16LE` and `512MB` are none."""
    for match in _REFERENCE.finditer(text):
        first = re.split(r"\d", match[0])[0]
        if not _A_QUANTITY.fullmatch(match[0]) and not (len(first) > 2 and is_technical(first)):
            yield Span("reference", *match.span())


def is_a_size(number: str) -> bool:
    """Whether a number is round, in tens or in twos, as limits are and ids are not."""
    if not re.fullmatch(r"[1-9][0-9]{0,11}", number):
        return False
    return (
        len(number.rstrip("0")) <= min(2, len(number) - 3) or int(number).bit_count() == 1 or int(number) % 2**16 == 0
    )


def _is_plain(part: str) -> bool:
    if part.isdecimal():
        return len(part) == 1 or part in _IN_STANDARDS or is_a_size(part)
    return len(part) <= 2 or is_made_of_words(part)
