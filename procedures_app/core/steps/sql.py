"""The statements in a text of SQL, found with sqlglot and named without their values."""

import logging
import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from procedures_app.core.text.words import has_a_name, word_set

if TYPE_CHECKING:
    from sqlglot.expressions import Expr
    from sqlglot.tokenizer_core import Token

# sqlglot's warnings quote the query, so they must not reach the log.
logging.getLogger("sqlglot").disabled = True

_LONGEST = 100_000
_MOST_STATEMENTS = 60
# The parser backtracks, and on nested calls or joins would take exponential time. It is stopped at this much work.
_NODES_PER_TOKEN = 5
_LONGEST_SHOWN = 600
_VERBS = word_set(
    "SELECT WITH INSERT UPDATE DELETE MERGE REPLACE CREATE ALTER DROP TRUNCATE GRANT REVOKE COMMENT COPY CALL DO "
    "EXPLAIN SHOW DESCRIBE PRAGMA ANALYZE VACUUM REINDEX REFRESH"
)
_ABOUT_THE_SESSION = word_set("BEGIN START COMMIT ROLLBACK END SET RESET USE SAVEPOINT")
_KINDS = word_set(
    "TABLE INDEX VIEW FUNCTION PROCEDURE TRIGGER POLICY SCHEMA DATABASE ROLE USER SEQUENCE TYPE EXTENSION"
)
_OTHER_WORDS = "ADD TO CASCADE RESTRICT CONCURRENTLY CHECK CONFLICT NOTHING ENABLE LEVEL SECURITY NULLS LAST"
_CHANGING_FUNCTION = re.compile(
    r"(pg_)?(setval|nextval|terminate|cancel|reload|rotate|stat\w*_reset|create|drop|refresh|update|delete|add|set)(_"
    r"|$)"
)
_COMMENT = re.compile(r"--[^\n']*+\n|(?P<other>--[^\n']*+)")
_CATALOG = re.compile(r"information_schema|pg_\w+|sqlite_(master|schema)")


class Statement(NamedTuple):
    name: str
    text: str  # Empty if the statement is too long to show.


def statements(text: str) -> tuple[Statement, ...]:
    """`drop table if exists old; select * from orders` gives `DROP TABLE old` and `SELECT orders`."""
    return _cached_statements(text[:_LONGEST])


def is_sql_word(word: str) -> bool:
    """Whether a word is a keyword, a type or a function of SQL, and so no name that someone chose."""
    return word.upper() in _vocabulary()


@cache
def _vocabulary() -> frozenset[str]:
    from sqlglot import Dialect

    dialect = Dialect.get_or_raise("postgres")
    phrases = [*dialect.tokenizer_class.KEYWORDS, *dialect.parser_class.FUNCTIONS, _OTHER_WORDS]
    return word_set(" ".join(phrases)) | _VERBS | _KINDS


@lru_cache(maxsize=512)
def _cached_statements(text: str) -> tuple[Statement, ...]:
    start = re.match(r"(?:\s|\(|--[^\n]*+|/\*.*?\*/)*+(\w+)", text, re.DOTALL)
    if not start or start[1].upper() not in _VERBS | _ABOUT_THE_SESSION:
        return ()
    from sqlglot import Dialect, TokenType  # Loading it takes a fifth of a second, and most teams run no SQL.
    from sqlglot.errors import SqlglotError

    dialect = Dialect.get_or_raise("mysql" if "`" in text and "$$" not in text else "postgres")
    tokenizer = dialect.tokenizer()
    try:
        tokens = tokenizer.tokenize(text)
    except SqlglotError:  # An unclosed quote: the words before it still name the statement.
        tokens = tokenizer.tokens
    parts: list[list[Token]] = [[]]
    for token in tokens:
        parts.append([]) if token.token_type == TokenType.SEMICOLON else parts[-1].append(token)
    found: dict[str, Statement] = {}
    for part in filter(None, parts[:_MOST_STATEMENTS]):
        try:
            tree = dialect.parser(max_nodes=_NODES_PER_TOKEN * len(part)).parse(part, text)[0]
        except (SqlglotError, RecursionError):
            tree = None
        if name := _name(part, tree):
            typed = " ".join(
                _COMMENT.sub(lambda found: found["other"] or " ", text[part[0].start : part[-1].end + 1]).split()
            )
            key = typed if name.startswith(("ALTER", "GRANT", "CREATE")) else name
            found.setdefault(key, Statement(name, typed if len(typed) <= _LONGEST_SHOWN else ""))
    return tuple(found.values())


def _name(tokens: "list[Token]", tree: "Expr | None") -> str:
    from sqlglot import TokenType, exp

    words = " ".join(token.text for token in tokens[:60] if token.token_type != TokenType.STRING).upper().split()
    verb = next((word for word in words if word != "("), "")
    if verb not in _VERBS:
        return ""
    rest = " ".join(token.text for token in tokens[1:2]).upper()
    if verb == "EXPLAIN" and re.match(r"\(?ANALY[SZ]E\b[^;]{0,60}?\b(INSERT|UPDATE|DELETE)\b", rest):
        return "ANALYZE"  # This one runs the statement.
    if verb in ("CREATE", "ALTER", "DROP"):
        verb = " ".join([verb, *[word for word in words[1:6] if word in _KINDS][:1]])
    if tree is None or isinstance(tree, exp.Command):  # Such as `CREATE POLICY` or `DO`, or a mistake.
        if verb == "WITH" and (changing := _change_among(tokens)):
            return _name(changing, None)
        after = re.search(r"\b(?:FROM|INTO|UPDATE|ON|TABLE)(?: IF EXISTS| ONLY)? (?:\w+ \. )?(\w+)", " ".join(words))
        return _joined(verb.replace("WITH", "SELECT"), after[1] if after else "")
    if verb in ("SELECT", "WITH"):
        change = tree.find(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Into)
        verb, tree = (change.key.upper().replace("INTO", "CREATE TABLE"), change) if change else ("SELECT", tree)
    if verb == "SELECT" and any(_CHANGING_FUNCTION.match(each.name.lower()) for each in tree.find_all(exp.Anonymous)):
        return "CALL"
    named_in_it = {each.alias for each in tree.find_all(exp.CTE)}
    table = next((each for each in tree.find_all(exp.Table) if each.name not in named_in_it), None)
    if verb == "SELECT" and table and (_CATALOG.fullmatch(table.db) or _CATALOG.fullmatch(table.name)):
        return "SELECT catalog"
    if verb in ("GRANT", "REVOKE"):
        return verb
    is_of_a_table = verb.rpartition(" ")[2] not in _KINDS - {"TABLE", "INDEX", "VIEW"} and verb != "DROP INDEX"
    return _joined(verb, table.name if table and is_of_a_table else "")


def _change_among(tokens: "list[Token]") -> "list[Token]":
    """Return the tokens from the first keyword that begins a change, as `DELETE` does in `WITH old AS (…) DELETE`."""
    for at, (before, token) in enumerate(pairwise(tokens), 1):
        if before.text in ("(", ")") and token.token_type.name in ("INSERT", "UPDATE", "DELETE", "MERGE"):
            return tokens[at:]
    return []


def _joined(verb: str, table: str) -> str:
    is_a_table = (
        re.fullmatch(r"[A-Za-z_]{1,40}", table) and table.upper() not in _KINDS | {"ALL"} and not has_a_name(table)
    )
    return f"{verb} {table.lower()}" if is_a_table else verb
