"""Classifies a step by its effect: it changes something, runs a check, explores, or only reads."""

import re
from functools import lru_cache
from itertools import pairwise

from procedures_app.core.steps import cmdlets
from procedures_app.core.steps.checks import CHECKERS
from procedures_app.core.steps.names import is_command, is_statement, protocol_verb, split_step, without_table
from procedures_app.core.text.tool_names import bare_name
from procedures_app.core.text.verbs import ACTING_VERBS, READING_VERBS
from procedures_app.core.text.words import name_words, word_set
from procedures_app.core.transcripts.transcript import ToolDefinition

# Anywhere but at the start of a name, these are nouns: `dismiss_review`, `add_filter`.
_ALSO_NOUNS = word_set("review filter load download watch estimate extract test")
_READING_NOUNS = word_set("info details status history stats statistics logs weather calculator")
_SEARCHES = word_set("search query list count validate")
_CHANGES = ACTING_VERBS | word_set(
    "clear flush wipe truncate terminate kill rotate void activate deactivate ban block unblock upsert overwrite "
    "restore revert resend subscribe unsubscribe escalate resolve confirm execute redeem withdraw deposit"
)
_LONGEST_DESCRIPTION = 200
# These join two verbs in a name. After them, these words are more often a second thing that is read.
_JOINERS = word_set("and or then n else")
_ALSO_THINGS = word_set("tag release commit post schedule reply return change transfer charge block deposit")
_ONLY_VERBS = word_set("replace create delete remove modify destroy upsert")
_DOES_NOT_CHANGE = word_set("print display format sort rank group aggregate render answer respond")
_PHRASAL_CHANGES = {("check", "in"), ("check", "out"), ("check", "off")}
_SECOND_VERB = re.compile(r"(?:\b(?:and|or|then)|[,;]) (?:then |also )?([a-z]+?)(?:e?s)?(?= (?:it|them|one|an?|the)\b)")
_READING_PROTOCOL = word_set("GET HEAD SELECT EXPLAIN SHOW DESCRIBE PRAGMA")
_HAND_OVER = re.compile(r"(transfer|escalate|hand ?off|hand over) to .*(human|agent|support|operator)|^hand ?off$")

EDIT_FILES, SEARCH_FILES, READ_FILES, READ_SCHEMA = "edit files", "search files", "read files", "read schema"
# Agents have many ways to do each of these, and which one they pick says nothing about the workflow.
_FAMILIES = {
    EDIT_FILES: "edit,multiedit,write,notebookedit,edit_file,write_file,apply_patch,str_replace,sed -i,perl -i,cat >,"
    "Set-Content,Add-Content,Out-File,"
    "echo >,printf >,tee,patch,replace_in_file,write_to_file,strreplace,replace,search_replace,applypatch",
    SEARCH_FILES: "glob,grep,egrep,rg,find,ls,tree,fd,list_dir,list_directory,git grep,git ls-files,which,whereis,type,"
    "grep_search,search_file_content,semanticsearch,codebase_search,Get-ChildItem,Get-Item,Get-Command,Select-String,"
    "findstr,where",
    READ_FILES: "read,read_file,cat,head,tail,less,more,sed,awk,nl,wc,file,stat,readfile,read_many_files,view,"
    "Get-Content",
    READ_SCHEMA: "SELECT catalog",
}
_FAMILY_OF = {member: family for family, members in _FAMILIES.items() for member in members.split(",")}
_WRITES_FILES = re.compile(r"(push|create|update|create_or_update)_files?")
INTERPRETERS = word_set("python node bash sh ruby perl php tsx pwsh")
# These prepare for a change, and runs of one workflow do or skip them freely.
_PREPARATION = re.compile(
    r"git (add|stash|checkout|switch|fetch|pull)\b.*|(npm|pnpm|yarn|pip|uv pip|apt|apt-get) (install|update)|mkdir"
)
_BUILD = re.compile(r"(go|cargo|dotnet|swift|(npm|pnpm|yarn|bun|mise)( run)?|make|just|gradlew?) build")
# A program or subcommand that is in none of these lists is taken to change something.
_READING_PROGRAMS = word_set(
    "cut sort uniq tr jq yq cmp comm diff du df ps top free uname id whoami hostname date env printenv lsof netstat ss "
    "dig nslookup ping journalctl dmesg od xxd hexdump strings base64 md5sum shasum sha1sum sha256sum basename dirname "
    "realpath readlink column paste seq bc man pdfinfo ffprobe identify gofmt pgrep uptime nproc json.tool"
)
_READING_SUBCOMMANDS = _READING_NOUNS | word_set(
    "get list ls find search show view describe inspect diff explain query log blame shortlog reflog rev cat for "
    "checks plan output ps images top events version help doc env freeze outdated whoami why tree template"
)
# These commands only list. With a flag or a name that makes them change something, the step is named differently.
_READING_GIT = word_set("branch tag remote config merge-base fsck")


@lru_cache(maxsize=4_096)
def family(step: str) -> str:
    """Return the name shared by steps that do the same thing, such as "edit files". Other steps keep their name."""
    tool, operation = split_step(step)
    if operation and "edit" in bare_name(tool).lower():
        return READ_FILES if operation == "view" else EDIT_FILES
    if operation and not is_command(step) and not protocol_verb(step):  # A gateway's `read` need not be of a file.
        return step
    return _FAMILY_OF.get(operation or bare_name(tool).lower(), step)


@lru_cache(maxsize=4_096)
def canonical_step(step: str) -> str:
    """Return the step's `family`, also dropping an SQL table or a suffix such as `_by_email` or `_by_phone`."""
    if split_step(step)[1]:
        return without_table(family(step))
    if family(step) == step and _WRITES_FILES.fullmatch(bare_name(step)):
        return "write files"
    return re.split(r"_by_|-by-|(?<=[a-z])By(?=[A-Z])", family(step))[0]


def is_exploration(step: str) -> bool:
    return family(step) in (SEARCH_FILES, READ_FILES, READ_SCHEMA) or delegates(step)


@lru_cache(maxsize=4_096)
def is_general(step: str) -> bool:
    """Whether a step or a family is one that any workflow may take: a command, a statement, or work on files."""
    return family(step) in _FAMILIES or step in _FAMILIES or is_command(step) or is_statement(step)


def is_open_ended(step: str) -> bool:
    """Whether a step's name leaves open what it changes: a file edit, or code written on the spot."""
    return EDIT_FILES in (step, family(step)) or split_step(step)[1] in INTERPRETERS


def installs(step: str) -> bool:
    return (
        is_command(step)
        and bool(re.fullmatch(r"(\w[\w -]* (install|add)|go get|npm (ci|i))", split_step(step)[1]))
        and "git" not in step
    )


def prepares(step: str) -> bool:
    return bool(_PREPARATION.fullmatch(split_step(step)[1]))


@lru_cache(maxsize=4_096)
def is_check(step: str) -> bool:
    """Whether a step is a command that tests, lints or compiles."""
    command = split_step(step)[1]
    words = name_words(command)
    checks = bool(CHECKERS.intersection(words) or _BUILD.fullmatch(command))
    return is_command(step) and checks and not ACTING_VERBS.intersection(words)


@lru_cache(maxsize=4_096)
def hands_over(step: str) -> bool:
    return bool(_HAND_OVER.search(" ".join(name_words(bare_name(step)))))


def delegates(step: str) -> bool:
    return bare_name(step) in ("Task", "Agent", "task", "spawn_agent")


def acts(step: str, definition: ToolDefinition | None = None) -> bool:
    """Whether a step changes something. As in MCP, a tool that gives no sign either way is assumed to."""
    if definition and definition.read_only is not None and (definition.read_only or not split_step(step)[1]):
        return not definition.read_only
    return _acts(step, definition.description[:_LONGEST_DESCRIPTION] if definition else "")


@lru_cache(maxsize=4_096)
def _acts(step: str, description: str) -> bool:
    tool, operation = split_step(step)
    if (kind := family(step)) in _FAMILIES:
        return kind == EDIT_FILES
    if verb := protocol_verb(step):
        last = name_words(operation.rpartition("/")[2]) if "/" in operation else []
        searches = verb == "POST" and _SEARCHES.intersection(last[-1:]) and _CHANGES.isdisjoint(last)
        return _changes_besides_reading(last, "") or (verb not in _READING_PROTOCOL and not searches)
    if is_command(step):
        return not is_check(step) and (
            _changes_besides_reading(name_words(operation), "") or not _command_reads(operation)
        )
    if hands_over(step) or delegates(step):  # Passing work on changes nothing itself.
        return False
    words = name_words(f"{operation} {bare_name(tool)}")
    if _changes_besides_reading(name_words(operation or bare_name(tool)), description):
        return True
    if "open" in words and {"file", "document", "doc", "url", "page", "link"}.intersection(words):
        return bool(ACTING_VERBS.intersection(words[: words.index("open")]))
    verbs = [word for at, word in enumerate(words) if at == 0 or word not in _ALSO_NOUNS]
    for verb in verbs + [word.removesuffix("s") for word in name_words(description)[:1]]:
        if verb in READING_VERBS or verb in ACTING_VERBS:
            return verb in ACTING_VERBS
    return not _READING_NOUNS.intersection(words) or words[0] in _CHANGES - _ALSO_THINGS


def _changes_besides_reading(words: list[str], description: str) -> bool:
    """Whether a name or a description that may begin with a reading verb has a change too, as `find_or_create` has."""
    if _PHRASAL_CHANGES.intersection(pairwise(words)) and not READING_VERBS.intersection(words[: words.index("check")]):
        return True
    for at, (before, word) in enumerate(pairwise(words), 1):
        if at == 1 and before in READING_VERBS and word in _ONLY_VERBS:
            return True  # As in `find_replace`.
        if at > 1 and before in _JOINERS and word not in READING_VERBS | _DOES_NOT_CHANGE:
            follows_a_verb = words[at - 2] in READING_VERBS  # In `find_and_archive`, any word is a second verb.
            has_an_object = at + 1 < len(words)
            if word in _CHANGES and (has_an_object or word not in _ALSO_THINGS):
                return True
            if follows_a_verb and word not in _READING_NOUNS:
                return True
    said = _SECOND_VERB.findall(description.lower().partition(". ")[0])
    return any(_CHANGES.intersection((verb, f"{verb}e")) for verb in said if verb != "return")


def _command_reads(command: str) -> bool:
    program, *rest = command.split(" ")
    if not rest:
        return program in _READING_PROGRAMS or cmdlets.only_reads(program)
    # A step's name has a flag only if the flag decides whether the command changes anything.
    if rest[-1].startswith("-") or rest[-1] == ">":
        return rest[-1] in ("--version", "--help", "--dry-run", "-WhatIf", "--check", "-l", "-t")
    if command == "go get":
        return False
    if program == "git" and rest[0] in _READING_GIT and len(rest) == 1:
        return True
    return rest[-1].partition("-")[0] in _READING_SUBCOMMANDS or rest[-1].endswith("-list")
