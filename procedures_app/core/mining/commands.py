"""What a general tool was asked to do (a command, an endpoint, a statement), without the values it was given."""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import parse_qsl

from procedures_app.core.mining.words import word_set

_LONGEST = 20_000
_WORD = re.compile(r"[a-z][a-z_-]{0,29}(:[a-z_-]{1,20})?|s3|ec2")
_PROGRAM = re.compile(r"[A-Za-z][A-Za-z_+-]{0,39}\d{0,3}(\.[a-z]{1,4})?")
_HERE_DOCUMENT = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(\n\s*\2\b|\Z)", re.DOTALL)
_RUNNER = re.compile(
    r"^(\w+=\S*|sudo( -\w+)*|time|nohup|env|exec|do|then|else|if|!|\{|npx( -y)?|uvx|timeout \S+"
    r"|(uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm) exec|(\S*/)?python[\d.]* -m) "
)
# Moving about and printing are no part of a job.
_NOT_WORK = word_set(
    "cd pushd popd pwd echo printf export set unset source true false sleep exit clear for while until done fi case "
    "esac test wait"
)
# How many words after the program still name the operation. For any other program the next word may be a value.
_DEPTH = dict.fromkeys(
    word_set(
        "git npm pnpm yarn bun pip uv poetry cargo go make just docker podman docker-compose kubectl helm terraform "
        "systemctl apt apt-get brew conda dotnet mvn gradle gradlew rails rake ruff alembic manage.py django-admin "
        "composer flutter deno"
    ),
    1,
) | dict.fromkeys(word_set("gh glab aws gcloud az"), 2)
_GROUPS = frozenset({"npm run", "pnpm run", "yarn run", "bun run", "docker compose", "uv pip", "kubectl rollout"})
_RESOURCES = word_set("pod deployment service node event job secret configmap namespace")
_INTERPRETERS = word_set("python node bash sh ruby perl php tsx")
_TAKES_A_VALUE = word_set("-C -c -n -f -p --namespace --context --profile --region --prefix --filter --repo -R")
_METHODS = word_set("GET HEAD POST PUT PATCH DELETE")
_COLLECTION = re.compile(r"[^su]s$|^(u|user|customer|account|profile|person|people|member|contact|org|company|team)$")
_ACTIONS = word_set("search query list count me new batch bulk export import create update delete latest")


def shell_commands(line: str) -> list[str]:
    """`cd app && git commit -m x | tail` gives `["git commit"]`."""
    return [name for words in _pipeline_heads(line) if (name := _command(words))]


def shell_flags(line: str, command: str) -> list[str]:
    """The options given to one command of a line, without their values."""
    given = [word.partition("=")[0] for words in _pipeline_heads(line) if _command(words) == command for word in words]
    return [word for word in dict.fromkeys(given) if re.fullmatch(r"-[A-Za-z]{1,3}|--[a-z][a-z-]{1,30}", word)]


def endpoint(method: str, url: str) -> str:
    """`GET https://shop.example/orders/17?full=1` gives `GET /orders/{id}`."""
    path = re.sub(r"^(\w+://[^/]*|[^/]*[.:$][^/]*)", "", re.split(r"[?#]", url[:_LONGEST])[0])
    parts: list[str] = []
    for part in filter(None, path.split("/")[:9]):
        # What follows a collection is one of its members, even when it reads like a word: /users/alice.
        member = bool(parts) and _COLLECTION.search(parts[-1]) and part not in _ACTIONS
        owned = parts[-2:] == ["repos", "{id}"]
        fixed = re.fullmatch(r"v\d{1,2}|[a-z][a-zA-Z_-]{0,29}(\.[a-z][a-zA-Z]+)?", part)
        parts.append(part if fixed and not member and not owned else "{id}")
    return f"{method.upper() if method.upper() in _METHODS else 'GET'} /{'/'.join(parts)}"


def endpoint_arguments(url: str, template: str) -> dict[str, str]:
    """What stood where an endpoint has `{id}`, named after its collection, and the query's parameters."""
    path, _, query = url[:_LONGEST].partition("?")
    parts = [part for part in template.partition(" ")[2].split("/") if part]
    given = [part for part in path.split("/") if part][-len(parts) :]
    ids = {
        f"{before.removesuffix('s')}_id": value
        for before, part, value in zip(["{id}", *parts], parts, given, strict=False)
        if part == "{id}" and before != "{id}"
    }
    return ids | dict(parse_qsl(query))


def sql_statement(text: str) -> str | None:
    """`select * from orders where id = 3` gives `SELECT orders`."""
    text = re.sub(r"'[^']*'|--[^\n]*", " ", text[:_LONGEST])
    verb = re.match(r"\s*(select|with|insert|update|delete|create|alter|drop)\b", text, re.IGNORECASE)
    table = re.search(r"\b(?:from|into|update|table)\s+(?:\w+\.)?[\"`]?([a-z_]{1,40})\b", text, re.IGNORECASE)
    if not verb or not table:
        return None
    return f"{verb[1].upper().replace('WITH', 'SELECT')} {table[1].lower()}"


def _pipeline_heads(line: str) -> Iterator[list[str]]:
    """Each command but those that only filter another's output."""
    line = _HERE_DOCUMENT.sub(r"\3", line[:_LONGEST]).replace("\\\n", " ")
    lexer = shlex.shlex(re.sub(r"(?m)^\s*#.*|\d?>&\d", "", line), posix=True, punctuation_chars=";&|()\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    piped = False
    try:
        for token in lexer:
            if token.strip(";&|()\n") or not token:
                words.append(token)
                continue
            if words and not piped:
                yield words
            words, piped = [], token.strip() == "|"
    except ValueError:  # An unclosed quote: the words before it still name the command.
        pass
    if words and not piped:
        yield words


def _command(words: list[str]) -> str | None:
    if words[0].endswith("sh") and words[1:2] in (["-c"], ["-lc"]) and len(words) > 2:
        return next(iter(shell_commands(words[2])), None)
    text = " ".join(re.sub(r"\s", "_", word) or "_" for word in words[:60])
    while prefix := _RUNNER.match(text):
        text = text[prefix.end() :]
    program, *rest = text.split(" ")
    program = re.sub(r"^(python|pip)[\d.]+$", r"\1", program.rpartition("/")[2])
    if program in _INTERPRETERS and rest and re.search(r"\.(py|[mc]?js|ts|sh|rb|pl|php)$", rest[0]):
        script = rest[0].rpartition("/")[2]
        program, rest = (script, rest[1:]) if _PROGRAM.fullmatch(script) else (program, [])
    if program in ("cat", "echo", "printf") and any(word.startswith(">") for word in rest):
        return f"{program} >"
    if program in _NOT_WORK or not _PROGRAM.fullmatch(program):
        return None
    if program == "curl":
        return _curl(rest)
    if program == "sed" and any(word.startswith("-i") for word in rest):
        return "sed -i"
    plain = [w for before, w in zip(["", *rest], rest, strict=False) if w[0] != "-" and before not in _TAKES_A_VALUE]
    depth = 2 if " ".join([program, *plain[:1]]) in _GROUPS else _DEPTH.get(program, 0)
    if program == "kubectl" and plain[1:] and plain[1].removesuffix("s") in _RESOURCES:
        depth = 2
    return " ".join([program, *takewhile(_WORD.fullmatch, plain[:depth])])


def _curl(words: list[str]) -> str:
    url = next((word for word in words if re.match(r"https?://|localhost|\$\{?\w+\}?/", word)), None)
    sends = any(word in ("-d", "-F", "--json", "--form") or word.startswith("--data") for word in words)
    named = [method for word in words if (method := word.removeprefix("-X")) in _METHODS]
    return f"curl {endpoint(named[0] if named else 'POST' if sends else 'GET', url)}" if url else "curl"
