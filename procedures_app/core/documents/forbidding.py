"""Whether a text forbids a command that it quotes, as in "Never use `--no-verify`". In doubt, it does not."""

import re

_REACH = 300  # How many characters before and after the command are read.
_CODE = re.compile(r"`[^`]*`")
# A comma ends a clause too, unless it continues a list or brings an example.
_CLAUSE_END = re.compile(
    r"(?<!e\.g)[.;!?](?=\s)|\s[-–—]+\s|—|,(?!\s*(`|or\b|nor\b|e\.g|such as|like\b|including|ever\b|for example))"
    r"|\b(then|but|so|just|except|unless|otherwise)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(never|(do|must|should|may|shall)\s*n[o'’]t|don['’]?ts|avoid(ing)?|without|instead of|rather than"
    r"|forbidden|prohibited|banned|not allowed)\b|^\W*(no|not)\b",
    re.IGNORECASE,
)
# "If the hooks don't pass use …" and "Don't forget …" forbid nothing, and nor does "To avoid the wait run …".
_NOT_A_BAN = re.compile(
    r"\b(if|when|forget|hesitate|afraid|omit|to avoid|avoid\b.*\b(by|with|using)"
    r"|(without|instead of|rather than) \w+.*\b(use|run|pass|add|with))\b",
    re.IGNORECASE,
)
_BAN_AFTER = re.compile(
    r"\b(is|are) (strictly )?(forbidden|prohibited|banned|(not|never) (allowed|permitted))\b"
    r"|\b(must|should|may) (not|never) be (used|run|passed)\b",
    re.IGNORECASE,
)


def is_forbidden(line: str, start: int, end: int, lead_in: str = "") -> bool:
    """Whether the command at `line[start:end]` is forbidden by its clause, or by the line that introduces its list."""
    before = _CODE.sub("``", line[max(start - _REACH, 0) : start])
    if before.count("`") % 2:  # The command stands in code, whose earlier words are no part of the sentence.
        before = before[: before.rindex("`") + 1]
    clauses = _CLAUSE_END.sub("\0", before).split("\0")
    if _BAN_AFTER.search(_CLAUSE_END.sub("\0", line[end : end + _REACH]).partition("\0")[0]):
        return True
    if _NEGATION.search(clauses[-1]) or len(clauses) > 1:
        return _bans(clauses[-1])
    return _bans(_CLAUSE_END.sub("\0", lead_in[-_REACH:]).rpartition("\0")[2])


def _bans(clause: str) -> bool:
    """Whether a clause has one negation, which bears on what follows. "Never push without …" has two."""
    clause = re.sub(r"(?i)\bnever,? ever\b", "never", clause)
    return sum(1 for _ in _NEGATION.finditer(clause)) == 1 and not _NOT_A_BAN.search(clause)
