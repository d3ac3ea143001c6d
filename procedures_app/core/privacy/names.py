"""People's names, in sentences, identifiers and paths. A program, package, flag or variable is nobody's name."""

import re
from collections.abc import Iterator

from procedures_app.core.privacy.spans import Span
from procedures_app.core.text.english import is_made_of_words, is_only_a_name, is_technical, may_be_a_name
from procedures_app.core.text.words import word_set

_PART = re.compile(r"[A-Z]?[a-z]++|[^\W\d_]++")
# Whatever comes before the group `word` is passed over.
_WORD = re.compile(
    r"<\w+>|(?<![\w.-])(?:@[\w.-]++/[\w.-]++|--?[a-z][\w-]*+|[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++(?![.-]\w|/)|\$\{?\w++)"
    r"|\b(?:(?i:use|using|run|install)|npx|bunx|uvx|sudo|which"
    r"|(?:npm|pnpm|yarn|bun|pip|uv|brew|apt|apt-get|cargo|gem) (?:install|add))"
    r" (?:-[\w-]++ )?`?[A-Za-z][a-z-]*+(?!['’]s|[\w/@]|\.\w| [A-Z][a-z])"
    r"|(?<![\w./-])[a-z]++(?=: (?:command )?not found| (?:run|exec|login|setup|init|install|build|secrets)\b| --?[a-z])"
    r"|\b(?i:latin)(?=[-_]?\d)|\b(?:Africa|America|Asia|Australia|Europe|Pacific)/\w++"  # An encoding, a time zone.
    r"|(?<![\w.-])(?:src|packages|pkg|crates|internal|node_modules)/[\w./@-]++"  # See `names_in_paths`.
    rf"|(?P<word>{_PART.pattern})"
)
_NAME = r"(?P<name>[^\W\d_a-z][^\W\d_A-Z]++)\b"
# Words that come only before a person's name. "For" and "from" also come before a product's.
_GREETED = re.compile(
    r"\b(?=(?i:[hdgtrcsmpio]))"  # The first letters of what follows, which halves the time.
    r"(?i:(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)),? "
    r"|thank(?:s| you),? (?!\w+ (?:is|was|has|works|runs|passes|fails)\b)"
    r"|(?:regards|cheers|sincerely),\s{1,4}|(?:mrs?|ms|mx|dr|prof)\.? |miss |my name(?: is|['’]s) |i am |i['’]m "
    r"|on behalf of |(?:my|our|her|his) (?:colleague|manager|boss|friend|wife|husband|partner|son|daughter),? )" + _NAME
)
_ADDRESSED = re.compile(
    rf"\b(?i:ask|tell|ping|cc|email|notify|contact|(?:assign(?:ed)?|talk|speak|spoke)(?: it| this)? to"
    rf"|(?:approv|review|sign|request)ed by|sign-?off from|approval from) {_NAME}"
    r"|(?<![\w.@/-])@(?P<handle>[a-z][a-z\d]{3,}+)(?![\w/(-]|\.\w)"
)
_AT_A_HOST = re.compile(r"@([\w-]++)\.[a-z]")
_MAILBOX = re.compile(r"(?<![\w.+-])[\w.+-]++\Z")
_TITLE = re.compile(r"(?<![\w<])[^\W\d_a-z][^\W\d_A-Z]++(?: [^\W\d_a-z][^\W\d_A-Z]++)++(?!\w)")
_PATH = re.compile(r"(?<![\w.@/\\-])[\w.@-]*+(?:[/\\]++[\w.@-]*+)++")
_OF_PEOPLE = word_set(
    "case client customer patient user staff employee people person personnel member student candidate applicant "
    "contact tenant account author owner profile lead guest hr"
)
_OF_CODE = word_set("src lib pkg packages apps internal cmd crates test tests node_modules site-packages bin vendor")
_SOURCE_FILE = re.compile(r"\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|[ch]|cpp|vue|css|toml|lock)$")


def known_names(text: str) -> Iterator[Span]:
    """Yield the words that are known only as names, and unknown words with which someone is addressed."""
    for match in _WORD.finditer(text):
        word = match["word"] or ""
        # A short lower-case word inside an identifier is more likely an abbreviation.
        is_inside = word.islower() and "_" in text[max(match.start() - 1, 0) : match.end() + 1]
        if len(word) > 3 + is_inside and is_only_a_name(word) and _may_be_someone(word):
            yield Span("name", *match.span())
    for match in (*_GREETED.finditer(text), *_ADDRESSED.finditer(text)):
        if _may_be_someone(match[group := str(match.lastgroup)]):
            yield Span("name", *match.span(group))


def greeted(text: str) -> Iterator[str]:
    """Yield the names by which people are greeted or introduced."""
    return (match["name"] for match in _GREETED.finditer(text) if _may_be_someone(match["name"]))


def names_in_emails(text: str) -> Iterator[str]:
    """Yield the words of addresses that may be their owners' names, unlike those of `vercel@vercel.com`."""
    for host in _AT_A_HOST.finditer(text):
        mailbox = _MAILBOX.search(text[max(host.start() - 64, 0) : host.start()])
        words = _PART.findall(mailbox[0].partition("+")[0]) if mailbox else []
        yield from (
            word for word in words if len(word) > 3 and word not in f"{host[1]} noreply" and _may_be_someone(word)
        )


def titles(text: str) -> Iterator[Span]:
    """Yield each row of capitalised words in which one may be a name."""
    for match in _TITLE.finditer(text):
        words = match[0].split()
        start = re.search(r"(\w+)-$", text[max(match.start() - 20, 0) : match.start()])
        if start and is_technical(f"{start[1]}{words[0]}".lower()):  # The `Fi` of `Wi-Fi Calling`.
            words = words[1:]
        if not any(map(is_technical, words)) and any(map(_may_be_someone, words)):
            yield Span("title", *match.span())


def full_names(text: str) -> Iterator[Span]:
    """Yield each row of capitalised words that all may be names, unlike `Use Vitest`."""
    for match in _TITLE.finditer(text):
        words = [word for word in re.finditer(r"\S+", match[0]) if _may_be_someone(word[0])]
        if len(words) > 1:
            yield Span("full name", match.start() + words[0].start(), match.start() + words[-1].end())


def names_in_paths(text: str) -> Iterator[Span]:
    """Yield the names of people after whom a folder or a file is named."""
    for path in _PATH.finditer(text):
        is_code, parent = bool(_SOURCE_FILE.search(path[0])), ""
        for segment in re.finditer(r"[\w.@-]+", path[0]):
            is_code = is_code or segment[0] in _OF_CODE or segment[0].startswith("@")
            stem = re.sub(r"(?<=.)\.\w{1,4}$", "", segment[0])
            parts = [part for part in _PART.finditer(stem) if len(part[0]) > 1 and _may_be_someone(part[0])]
            is_host = text.endswith("://", 0, path.start() + segment.start())
            if parts and not is_host and _names_someone([part[0] for part in parts], parent, is_code=is_code):
                start = path.start() + segment.start()
                yield Span("name in a path", start + parts[0].start(), start + parts[-1].end())
            if not segment[0].isdecimal():  # `cases/2026/` is still a folder of cases.
                parent = segment[0].lower()


def _names_someone(words: list[str], parent: str, *, is_code: bool) -> bool:
    is_of_people = parent.removesuffix("s") in _OF_PEOPLE
    known = sum(map(may_be_a_name, words))
    has_a_name = any(len(word) > 3 and is_only_a_name(word) for word in words)
    if is_code:  # A project's own folders are full of words that no dictionary has.
        return (is_of_people and (has_a_name or len(words) > 1)) or (has_a_name and known > 1)
    if is_of_people:
        return known > 0 or max(map(len, words)) > 3
    return (has_a_name and len(words) > 1) or sum(len(word) > 4 and not may_be_a_name(word) for word in words) > 1


def _may_be_someone(word: str) -> bool:
    is_a_term = len(word) > 40 or is_technical(word.removesuffix("s"))
    return not is_a_term and (may_be_a_name(word) or not is_made_of_words(word))
