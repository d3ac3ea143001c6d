"""Parses a shell script into commands, each with a step name and its words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from procedures_app.core.steps import cmdlets
from procedures_app.core.steps.effects import INTERPRETERS
from procedures_app.core.steps.endpoints import METHODS, endpoint
from procedures_app.core.steps.sql import statements
from procedures_app.core.steps.wrappers import Script, file_name, program_of, unwrapped
from procedures_app.core.text.powershell import is_powershell, powershell_commands
from procedures_app.core.text.shell import LONGEST_SCRIPT, SimpleCommand, simple_commands
from procedures_app.core.text.verbs import ACTING_VERBS, READING_VERBS
from procedures_app.core.text.words import has_a_name, word_set

_DEEPEST = 3
_MOST_READINGS = 3
_LETTER = r"(?:[a-z_-]|(?<=[a-z])(?<![a-z\d]{2})\d{1,2}(?=[a-z](?![a-z\d])))"  # Digits only as in `e2e` and `i18n`.
_WORD = re.compile(rf"[a-z]{_LETTER}{{0,29}}(:{_LETTER}{{1,20}})?|s3|ec2|x509")
_PROGRAM = re.compile(r"[A-Za-z][A-Za-z_+-]{0,39}\d{0,3}[a-z]{0,8}(\.[a-z]{1,4}|\.ps1)?|" + cmdlets.CMDLET.pattern)
_IN_A_FOLDER = re.compile(r"/|.\\")
# Changing folder, printing and shell syntax are not steps of a workflow.
_NOT_WORK = cmdlets.NOT_WORK | word_set(
    "cd pushd popd pwd echo printf set source true false sleep exit return break continue clear test wait read trap "
    "shift eval do done then else fi"
)
# After a pipe or inside `$(…)`, these only shape text.
_FILTERS = cmdlets.FILTERS | word_set(
    "cat head tail less more grep egrep rg sed awk cut sort uniq tr wc jq yq nl column paste tee base64 xxd od xargs "
    "python node perl json.tool date mktemp basename dirname seq which ls find"
)
_TYPED_FILTERS = _FILTERS | {"python3"}
_ONLY_SHORTEN = cmdlets.ONLY_SHORTEN | word_set("cat head tail less more tee")
# How many words after the program still name the operation. For any other program, only a verb does.
_SUBCOMMAND_DEPTH = dict.fromkeys(
    word_set(
        "git npm pnpm yarn bun pip uv poetry cargo go make just mise docker podman docker-compose kubectl helm openssl "
        "terraform tofu pulumi systemctl apt apt-get brew conda dotnet mvn gradle gradlew rails rake ruff alembic dbt "
        "manage.py django-admin composer flutter deno golangci-lint pre-commit"
    ),
    1,
) | dict.fromkeys(word_set("gh glab aws gcloud az"), 2)
_GROUPS = re.compile(
    r"(npm|pnpm|yarn|bun|mise) run|docker (compose|image|container|volume|network|system|builder)"
    r"|uv pip|go mod|terraform state"
    r"|kubectl (rollout|config)|git (worktree|submodule)|conda env"
)
_VERBS = ACTING_VERBS | READING_VERBS | word_set("run build status")
_TAKES_NO_VERB = _FILTERS | word_set("rm mv cp mkdir touch")
_MAY_HAVE_A_VERB = ("git stash", "git remote", "git reflog", "npm audit")
_SECOND_WORDS = word_set(
    "pod pods deployment deployments service services node nodes events job jobs secret secrets configmap namespace"
)
_DATABASE_CLIENTS = word_set("psql mysql mariadb sqlite3 duckdb")
_TAKES_A_VALUE = word_set("-C -c -n -f -p --namespace --context --profile --region --prefix --filter --repo -R")
# Flags that decide whether a command changes anything are a part of its name.
_FLAGS_IN_NAME = [
    (re.compile(command), re.compile(flag), shown)
    for command, flag, shown in (
        (".*", "--version", "--version"),
        (".*", "--help", "--help"),
        (".*", "--dry-run(=(client|server|true))?", "--dry-run"),
        (".*", "(?i:-WhatIf)", "-WhatIf"),
        (".*", "--fix", "--fix"),
        ("ruff format|black|prettier|cargo fmt", "--check", "--check"),
        ("sed|perl", r"-\w{0,3}i.*|--in-place.*", "-i"),
        ("yq", "-i", "-i"),
        ("find", "-delete", "-delete"),
        ("find", "-exec(dir)?", "-exec"),
        ("gofmt|go env", "-w", "-w"),
        ("git (branch|tag)", "-[dD]|--delete", "-d"),
        ("git branch", "-[mM]", "-m"),
        ("git (rebase|merge|cherry-pick)", "--continue", "--continue"),
        ("git (rebase|merge|cherry-pick)", "--abort", "--abort"),
        ("git checkout", "--|--ours|--theirs", "--"),
        ("unzip|crontab", "-l", "-l"),
        ("journalctl", "--vacuum.*|--rotate", "--vacuum"),
        ("nginx|sshd|apachectl", "-t", "-t"),
    )
]
_ANY_FLAG_IN_NAME = re.compile("|".join(flag.pattern for _, flag, _ in _FLAGS_IN_NAME))
_LISTING_FLAGS = word_set("-l --list -a -r --contains --merged --no-merged --points-at --get")


class Command(NamedTuple):
    name: str  # Such as `git commit`.
    words: tuple[str, ...]  # As typed, with any variables and wrappers before it.
    folder: str  # The folder that an earlier `cd` in the script moved to.
    writes_file: str
    here_document: str
    has_input: bool
    is_filtered: bool = False  # Its output went through a filter that is no step, such as `grep` or `jq`.


def shell_commands(script: str, shell: str = "") -> tuple[Command, ...]:
    """Return the commands of a script that do work. `cd app && git commit -m x | tail` has one: `git commit`.

    `shell` is the name of the tool or program that ran it.
    """
    script = script[:LONGEST_SCRIPT]
    return _cached_commands(script, is_powershell(script, shell))


@lru_cache(maxsize=512)
def _cached_commands(script: str, in_powershell: bool) -> tuple[Command, ...]:
    return tuple(_commands(script, in_powershell, 0))


def _commands(script: str, in_powershell: bool, depth: int) -> Iterator[Command]:
    # A command's words hold the text of those nested in it, which must not be read again at every level.
    folder, left = "", _MOST_READINGS * len(script)
    commands = powershell_commands(script) if in_powershell else simple_commands(script)
    programs = [cmdlets.proper_name(each.words[0]) if in_powershell else each.words[0] for each in commands]
    for at, command in enumerate(commands):
        if (left := left - sum(map(len, command.words))) < 0:
            return
        if programs[at] == "cd" or programs[at] in cmdlets.CHANGE_FOLDER:
            folder = cmdlets.argument(command.words[1:], "-path -literalpath", 0) or "".join(command.words[1:2])
        words = unwrapped([programs[at], *command.words[1:]])
        if isinstance(words, Script):
            left -= (_MOST_READINGS - 1) * len(words.text)  # It is read again below.
            yield from _commands(words.text, is_powershell(*words), depth + 1) if depth < _DEEPEST else ()
            continue
        for name in _names(words, command):
            output = [">", command.writes_file] * (bool(command.writes_file) and not name.endswith(">"))
            output += ["-"] * (bool(command.here_document) and command.words[-1] in ("-F", "-f"))
            typed = (*["|"] * _is_piped(command, script), *command.variables, *command.words, *output)
            after = takewhile(lambda n: programs[n] in _TYPED_FILTERS, range(at + 1, len(commands)))
            filters = takewhile(lambda n: _is_piped(commands[n], script), after)
            is_filtered = any(programs[n] not in _ONLY_SHORTEN for n in filters)
            yield Command(name, typed, folder, *_written_by(words, command), command.has_input, is_filtered)


def _written_by(words: list[str], command: SimpleCommand) -> tuple[str, str]:
    """Return the file that a command writes, and the text that it was given."""
    if words[0] not in cmdlets.WRITE_FILES:
        return command.writes_file, command.here_document
    path = cmdlets.argument(words[1:], "-path -literalpath -filepath", 0)
    return path, cmdlets.argument(words[1:], "-value -inputobject", 1) or command.here_document


def _is_piped(command: SimpleCommand, script: str) -> bool:
    return command.is_fed and bool(re.search(rf"\|\s*{re.escape(command.words[0])}\b", script))


def _names(words: list[str], command: SimpleCommand) -> list[str]:
    program, rest = program_of(words[0]), words[1:]
    has_a_path = bool(_IN_A_FOLDER.search(words[0]))
    is_own_script = has_a_path and not words[0].startswith(("/bin/", "/usr/"))
    if program in INTERPRETERS and rest and re.search(r"\.(py|[mc]?js|ts|sh|rb|pl|php)$|^[\w./-]*/[\w-]+$", rest[0]):
        script, is_own_script = file_name(rest[0]), True
        program, rest = (script, rest[1:]) if _PROGRAM.fullmatch(script) and not has_a_name(script) else (program, [])
    if program in ("cat", "echo", "printf", "Write-Output") and command.writes_file:
        return [f"{program.replace('Write-Output', 'echo')} >"]
    if program in cmdlets.NOT_WORK or (program in _NOT_WORK and not is_own_script):
        return []
    interpreter = "pwsh" if program.endswith(".ps1") else "sh"
    if not _PROGRAM.fullmatch(program):
        return [interpreter] if has_a_path and program.endswith((".ps1", ".sh")) else []  # As in `./01-set-up.sh`.
    if has_a_path and has_a_name(program):
        return [interpreter]  # Someone's own script.
    if program in cmdlets.REQUESTS:
        method, url = cmdlets.argument(rest, "-method").upper(), cmdlets.argument(rest, "-uri", 0)
        return [f"{cmdlets.REQUESTS[program]} {endpoint(method if method in METHODS else 'GET', url)}"]
    if program in cmdlets.WRITE_FILES and command.here_document:
        return [program]
    if program == "curl" or [program, *rest[:1]] == ["gh", "api"]:
        return [_request(program, rest)]
    if program in _DATABASE_CLIENTS:
        sent = [each.name for text in [*rest, command.here_document] if " " in text for each in statements(text)]
        return [f"{program} {statement}" for statement in dict.fromkeys(sent)] or [program]
    name = " ".join([program, *_subcommands(program, rest)])
    flags = [word for word in rest if word[:1] == "-"]
    for pattern, flag, shown in _FLAGS_IN_NAME if any(map(_ANY_FLAG_IN_NAME.fullmatch, flags)) else ():
        if pattern.fullmatch(name) and any(map(flag.fullmatch, flags)):
            run = rest[rest.index(shown) + 1 :][:1] if shown == "-exec" and shown in rest else []
            return [name] if _FILTERS.intersection(run) else [f"{name} {shown}"]
    if program == "tee" and re.search(r"\.(log|out)$|^/tmp/|^/dev/", " ".join(rest[-1:])):
        return []
    if command.is_fed and name in _FILTERS and name != "tee":
        return []
    return [f"{name} >" if command.writes_file and name in _FILTERS and name not in INTERPRETERS else name]


def _subcommands(program: str, rest: list[str]) -> list[str]:
    if program not in _SUBCOMMAND_DEPTH:
        return rest[:1] if rest and rest[0] in _VERBS and program not in _TAKES_NO_VERB else []
    plain = [w for before, w in zip(["", *rest], rest, strict=False) if w[:1] != "-" and before not in _TAKES_A_VALUE]
    first = " ".join([program, *plain[:1]])
    second = plain[1] if plain[1:] else ""
    if first in ("git branch", "git tag", "git config") and plain[1 + (first == "git config") :]:
        return [plain[0]] if _LISTING_FLAGS.intersection(rest) - {"-a"} else [plain[0], "set"]
    has_second = (
        bool(_GROUPS.fullmatch(first))
        or (program == "kubectl" and second in _SECOND_WORDS)
        or (first in _MAY_HAVE_A_VERB and (second in ACTING_VERBS or second in ("list", "show", "pop", "set-url")))
    )
    return list(
        takewhile(
            lambda word: _WORD.fullmatch(word) and not has_a_name(word),
            plain[: 2 if has_second else _SUBCOMMAND_DEPTH[program]],
        )
    )


def _request(program: str, words: list[str]) -> str:
    """Name a `curl` or `gh api` command by its method and endpoint."""
    sending = ("-d", "-F", "-T", "--json", "--form") if program == "curl" else ("-f", "-F", "--field", "--input")
    sends = any(word in sending or word.startswith("--data") for word in words)
    named = [method for word in words if (method := word.removeprefix("-X")) in METHODS]
    if "graphql" in words and program == "gh":
        return f"gh api {'POST' if any('mutation' in word for word in words) else 'GET'} /graphql"
    address = r"https?://|localhost|\$\{?\w+\}?/" if program == "curl" else r"/?\w+/|user$"
    url = next((word for word in words if re.match(address, word)), "")
    sent = endpoint(named[0] if named else "POST" if sends else "GET", url)
    return f"curl {sent}" if program == "curl" else f"gh api {sent}"
