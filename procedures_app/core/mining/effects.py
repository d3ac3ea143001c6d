"""Whether a step changes something or only reads."""

import re
from functools import lru_cache

from procedures_app.core.mining.steps import bare_name, split_step
from procedures_app.core.mining.words import name_words, word_set
from procedures_app.core.runs.transcript import ToolDefinition

READING_VERBS = word_set(
    "get list find search read fetch lookup look query retrieve show view describe check inspect count calculate "
    "compute browse scan select compare analyze analyse summarize summarise validate verify test preview estimate "
    "convert translate parse extract filter load download grep glob ls ask wait watch explain review diff"
)
ACTING_VERBS = word_set(
    "create add insert update modify edit set change write save delete remove cancel send post put patch reply "
    "forward book reserve schedule reschedule refund return exchange pay charge transfer assign close reopen approve "
    "reject merge push publish deploy release install upgrade restart start stop enable disable suspend resume reset "
    "move rename copy upload share invite grant revoke archive submit apply append replace mark migrate commit "
    "rollback undo scale tag lock unlock notify register"
)
_READING_NOUNS = word_set("info details status history stats statistics logs weather calculator")
_HAND_OVER = re.compile(r"(transfer|escalate|hand ?off|hand over) to .*(human|agent|support|operator)|^hand ?off$")
EDIT_FILES, SEARCH_FILES, READ_FILES = "edit files", "search files", "read files"
# Coding agents have many ways to do each of these, and which one they pick says nothing about the job.
_FAMILIES = {
    EDIT_FILES: "edit,multiedit,write,notebookedit,edit_file,write_file,apply_patch,str_replace,sed -i,cat >,echo >,"
    "printf >,tee,patch,replace_in_file,write_to_file",
    SEARCH_FILES: "glob,grep,rg,find,ls,tree,fd,list_dir,list_directory,git grep,git ls-files",
    READ_FILES: "read,read_file,cat,head,tail,less,sed,nl,wc",
}
_FAMILY_OF = {member: family for family, members in _FAMILIES.items() for member in members.split(",")}
# These prepare for a change, and runs of one job do or skip them freely.
_PREPARATION = re.compile(r"git (add|stash|checkout|switch|branch|fetch|pull)|(npm|pnpm|yarn|pip|uv pip) install")


@lru_cache(maxsize=4_096)
def family(step: str) -> str:
    """The same name for steps that are different ways to do one thing."""
    tool, operation = split_step(step)
    if operation and "editor" in tool:
        return READ_FILES if operation == "view" else EDIT_FILES
    return _FAMILY_OF.get(operation or bare_name(tool).lower(), step)


@lru_cache(maxsize=4_096)
def way(step: str) -> str:
    """As `family`, but also the same for `find_user_by_email` and `find_user_by_phone`."""
    return family(step) if split_step(step)[1] else re.split(r"_by_|-by-|(?<=[a-z])By(?=[A-Z])", family(step))[0]


def hands_over(step: str) -> bool:
    return bool(_HAND_OVER.search(" ".join(name_words(bare_name(step)))))


def delegates(step: str) -> bool:
    return bare_name(step) in ("Task", "Agent", "task")


def acts(step: str, definition: ToolDefinition | None = None) -> bool:
    tool, operation = split_step(step)
    if definition and definition.read_only is not None and (definition.read_only or not operation):
        return not definition.read_only
    if (kind := family(step)) in _FAMILIES:
        return kind == EDIT_FILES
    if operation:
        return _operation_acts(operation)
    if hands_over(step) or delegates(step):  # Passing work on changes nothing itself.
        return False
    words = name_words(bare_name(tool))
    if "open" in words and {"file", "document", "doc", "url", "page", "link"}.intersection(words):
        return False
    for word in words + name_words(definition.description if definition else "")[:1]:
        verb = word if word in words else word.removesuffix("s")
        if verb in READING_VERBS:
            return False
        if verb in ACTING_VERBS:
            return True
    # As in MCP, a tool that says nothing about itself is taken to change things.
    return not _READING_NOUNS.intersection(words)


def _operation_acts(operation: str) -> bool:
    words = name_words(operation)
    if method := re.match(r"(?:curl )?([A-Z]{3,})\b", operation):
        return method[1] not in ("GET", "HEAD", "SELECT") and words[-1] not in READING_VERBS
    if _PREPARATION.fullmatch(operation) or READING_VERBS.intersection(words) or words[-1:] == ["status"]:
        return False
    return bool(ACTING_VERBS.intersection(words))
