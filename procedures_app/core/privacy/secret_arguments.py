"""Secrets that only their place on a command line gives away, such as the one in `mysql -pVALUE`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from procedures_app.core.privacy.secret_names import is_secret_name

# A program, perhaps with words that must follow it; its options that take a secret; and what comes before the secret
# in the option's value. An option that ends in `+` takes its value only attached, and one in `!` never does.
_OPTIONS = [
    (re.compile(program), frozenset(needs.split()), tuple(options.split()), re.compile(before))
    for program, needs, options, before in (
        (r"mysql\w*|mariadb[\w-]*|mydumper|7z[az]?|(un)?rar", "", "-p+", ""),
        (r"sshpass|mongo\w*|cqlsh|cypher-shell|beeline|useradd|usermod|twine|rdesktop|evil-winrm", "", "-p", ""),
        (r"(?!(git|e?grep|rg|ls|mkdir|cp)$)[\w.]+", "login", "-p", ""),
        (r"(redis|valkey|keydb)-(cli|benchmark)", "", "-a AUTH auth", ""),
        (r"sqlcmd|bcp|[io]sql|tsql|mosquitto_\w+|(un)?zip|ipmitool|rabbitmqadmin", "", "-P", ""),
        (r"ldap(search|add|modify|delete|whoami|passwd|compare)", "", "-w", ""),
        (r"(s?ldap)passwd", "", "-s", ""),
        (r"plink|pscp|psftp|putty", "", "-pw", ""),
        (r"snmp\w+", "", "-c -A -X", ""),
        (r"ssh-keygen", "", "-N -P", ""),
        (r"openssl", "", "-k! -K!", ""),
        (r"security", "add-generic-password add-internet-password", "-w", ""),
        (r"security", "unlock-keychain create-keychain", "-p", ""),
        (r"gh|glab|az", "secret", "-b --body --value", ""),
        (r"aws", "put-parameter", "--value", ""),
        (r"aws", "secretsmanager", "--secret-string", ""),
        (r"kubectl|oc", "", "--from-literal", "[^=]*="),
        (r"curl", "", "-u -U --user --proxy-user", "[^:]*:"),
        (r"https?|xh", "", "-a", "[^:]*:"),
        (r"skopeo|podman|buildah|etcdctl", "", "--creds --src-creds --dest-creds --user", "[^:]*:"),
        (r"smb\w+|rpcclient|net|winexe", "", "-U --user", "[^%]*%"),
        (r"lftp", "", "-u", "[^,]*,"),
        (r"\w*freerdp\d?", "", "/p:+", ""),
        (r"mysqladmin|nmcli", "", "password wifi-sec.psk", ""),
    )
]
# A program, the word that its operands follow, and which operand after that word is the secret, counting from 1.
_OPERANDS = [
    (re.compile(program), word, place)
    for program, word, place in (
        ("wpa_passphrase", "", 2),
        ("mosquitto_passwd", "", 3),
        ("ConvertTo-SecureString", "", 1),
        ("openssl", "passwd", 1),
        ("vault|bao", "login", 1),
        ("cf|net", "auth|user", 2),
        ("rabbitmqctl", "add_user|change_password|authenticate_user", 2),
        ("ngrok", "add-authtoken|authtoken", 1),
        ("wrangler|heroku|fly|flyctl", "auth:token", 1),
    )
]
_INLINE_SECRET = re.compile(
    r"(?:pass:|\w+/(?=[^@\s/.]+(?:@\w|$)))([^@]+|.+)"
)  # OpenSSL's `pass:VALUE`, Oracle's `user/VALUE@db`.
_TAKES_INLINE_SECRET = re.compile(r"openssl|sql(plus|ldr|cl)?|(imp|exp)(dp)?|rman")
_NO_SECRET = re.compile(r"\$([\w{(]|$)|`|<.*>$|\[REDACTED\]|-|[\d:.]+(/(tcp|udp))?$|(~|\.{0,2})/|$")
_A_REFERENCE = re.compile(r"\$(\w*|\{.*\}|\(.*\))$|`|<.*>$|\[REDACTED\]$|-|$", re.DOTALL)
_ASKS_AFTER_P = re.compile(r"(mysql\w*|mariadb[\w-]*|rsync|cp|tar|journalctl|ps|lsof)$")
_SETTERS = frozenset(("set", "setx", "setenv", "config", "SET"))
_BEFORE_A_PROGRAM = re.compile(r"(?s)^.*[^\w. -]")
_NEARBY = 12  # The words that hold a subcommand, or all of `sshpass`'s own options.

Found = Iterator[tuple[int, str]]


def secret_words(words: Sequence[str]) -> Found:
    """Yield the index of each word of a command that holds a secret, with the secret."""
    return ((at, value) for at, value in _candidates(words) if not _A_REFERENCE.match(value))


def secret_items(items: Sequence[str]) -> Found:
    """Like `secret_words`, for a command that is given as a list. No label joins `--password` to its value there."""
    yield from secret_words(items)
    for at, (option, value) in enumerate(pairwise(items), 1):
        if option[:2] == "--" and is_secret_name(option) and value[:1] not in "-$":
            yield at, value


def takes_a_secret(word: str) -> bool:
    return any(not needs for needs, *_ in _rules_of(word[-80:])[1])


def _candidates(words: Sequence[str]) -> Found:
    applied: set[object] = set()  # A rule reads the whole rest of the command, so once is enough.
    operands = [at for at, word in enumerate(words) if not word.startswith("-")]
    present, passed, asks_for_it = set(words), 0, False
    has_a_setter = not _SETTERS.isdisjoint(present)
    for at, word in enumerate(words):  # Any word may be the program: it may follow `sudo`, `docker exec db` or prose.
        program, options, places = _rules_of(word[-80:])
        passed += not word.startswith("-")
        # Any program may have a `login`.
        nearby = takewhile(_is_no_short_flag, words[at + 1 : at + 5]) if "login" in present else ()
        for rule in options:
            needs, names, before = rule
            if program == "sshpass":  # The command that it runs has options of its own.
                yield from list(_values("-p", words, at + 1, at + _NEARBY))[:1]
            elif rule not in applied and (not needs or not needs.isdisjoint(nearby if "login" in needs else present)):
                applied.add(rule)
                values = (each for name in names for each in _values(name, words, at + 1, len(words)))
                yield from ((place, value[said.end() :]) for place, value in values if (said := before.match(value)))
        for follows, place in places:
            yield from _by_place(words, operands[passed : passed + _NEARBY], follows, place)
        if program not in applied and (program == "htpasswd" or _TAKES_INLINE_SECRET.fullmatch(program)):
            applied.add(program)
            yield from _inline(program, words, at + 1)
        if has_a_setter or word.startswith("-"):
            yield from _by_name(words, at, asks_for_it=asks_for_it)
        asks_for_it = asks_for_it or bool(_ASKS_AFTER_P.match(program))


@lru_cache(maxsize=4_096)
def _rules_of(
    word: str,
) -> tuple[str, list[tuple[frozenset[str], tuple[str, ...], re.Pattern[str]]], list[tuple[str, int]]]:
    program = _BEFORE_A_PROGRAM.sub("", word).removesuffix(".exe")
    options = [(needs, names, before) for pattern, needs, names, before in _OPTIONS if pattern.fullmatch(program)]
    return program, options, [(follows, place) for pattern, follows, place in _OPERANDS if pattern.fullmatch(program)]


def _is_no_short_flag(word: str) -> bool:
    return len(word) != 2 or word[0] != "-"


def _values(option: str, words: Sequence[str], start: int, end: int) -> Found:
    name = option.rstrip("+!")
    for at, word in enumerate(words[start:end], start):
        if option == "-u":  # As in `curl -sSu`.
            word = re.sub(r"^-[#fiIkLsSv]+u", "-u", word)
        if word == name and not option.endswith("+") and at + 1 < len(words):
            yield at + 1, words[at + 1]
        elif word.startswith(f"{name}=") or (word.startswith(name) and (option == f"{name}+" or len(option) == 2)):
            yield at, word[len(name) :].removeprefix("=")


def _by_place(words: Sequence[str], operands: list[int], follows: str, place: int) -> Found:
    values = list(takewhile(lambda at: words[at - 1].startswith("-"), operands))  # Those of the program's own options.
    first = next((n + 1 for n, at in enumerate(operands[: len(values) + 2]) if re.fullmatch(follows, words[at])), 0)
    for at in operands[first + place - 1 :][:1] if first or not follows else []:
        if "=" not in words[at][:-2] and not words[at].startswith(("/", "*")):
            yield at, words[at]


def _inline(program: str, words: Sequence[str], start: int) -> Found:
    rest = list(enumerate(words[start:], start))
    if program != "htpasswd":
        given = (each for each in rest if each[1].startswith("pass:") == (program == "openssl"))
        yield from ((at, said[1]) for at, word in given if (said := _INLINE_SECRET.match(word)))
    elif any(word[:1] == "-" and word[1:].isalnum() and "b" in word for _, word in rest):  # Without -b, it asks.
        operands = [each for each in rest if not each[1].startswith("-")]
        yield from {*operands[2:3], *operands[-1:]}


def _by_name(words: Sequence[str], at: int, *, asks_for_it: bool) -> Found:
    """Find `-storepass VALUE`, `configure set secret_key VALUE`, and any program's `-u USER -p VALUE`."""
    word, rest = words[at], words[at + 1 : at + 4]
    is_an_option = word.startswith("-") and re.fullmatch(r"-\w{4,}|--(require|master)(pass|auth)", word)
    is_set = not _SETTERS.isdisjoint(words[max(at - 3, 0) : at]) and re.fullmatch(r"[\w./:-]+", word)
    if rest and (is_an_option or is_set) and is_secret_name(word):
        is_a_sentence = not is_an_option and len(rest) > 1 and not rest[1].startswith("-")
        if not is_a_sentence and not re.match(r"(pass|env|file|fd):|stdin$|=", rest[0]):
            yield at + 1, rest[0]
    elif word in ("-u", "-U", "--user", "--username") and rest[2:] and rest[1] in ("-p", "-P") and not asks_for_it:
        yield from [] if _NO_SECRET.match(rest[2]) or rest[0].startswith("-") else [(at + 3, rest[2])]
