"""Programs that only run another command: `sudo`, `uv run`, `npx`, `docker exec` and the like."""

import re
from typing import NamedTuple

from procedures_app.core.text.words import word_set


class _Wrapper(NamedTuple):
    valued: frozenset[str]  # Its options that take a value.
    operands: int  # How many words come between its options and the command, such as a container's name.


def _wrappers(names: str, valued: str = "", operands: int = 0) -> dict[str, _Wrapper]:
    return dict.fromkeys(names.split(","), _Wrapper(word_set(valued), operands))


_CONTAINER = "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint"
_PYTHON = "--with --from --python -p --extra --group --package --project --directory --env-file -n --name"
_WRAPPERS = {
    **_wrappers("time,nohup,exec,command,stdbuf,env,setsid,xvfb-run", "-u"),
    **_wrappers("sudo,doas,nice,watch", "-u -g -n"),
    **_wrappers("xargs", "-I -n -P -L -d -a"),
    **_wrappers("timeout", "-s -k", operands=1),
    **_wrappers("npx,bunx,pnpm exec,pnpm dlx,npm exec,yarn dlx,bundle exec", "-p --package"),
    **_wrappers("uv run,uvx,poetry run,pipenv run,pdm run,hatch run,pipx run,conda run,micromamba run", _PYTHON),
    **_wrappers("docker exec,podman exec,docker compose exec,docker-compose exec", _CONTAINER, operands=1),
    **_wrappers("docker compose run,docker-compose run", _CONTAINER, operands=1),
    **_wrappers("ssh", "-i -p -o -l -J -F", operands=1),
}
# After these, the command follows `--`.
_UNTIL_DASHES = ("mise exec", "mise x", "kubectl exec", "op run", "doppler run", "aws-vault exec")
_SHELLS = word_set("sh bash zsh dash su")
_WINDOWS_SHELLS = word_set("pwsh cmd")
_SAME_PROGRAM = {"powershell": "pwsh", "py": "python"}
# Any other `.cmd` or `.bat` is a project's own script.
_WINDOWS_ENDING = re.compile(r"(?i)\.exe$|^(np[mx]|pnpm|yarn|mvnw?|gradlew?|az|gcloud)\.(cmd|bat)$")
_VERSION = re.compile(r"^(python|pip)[\d.]+$|@[\w.^~-]+$")
_TAKES_A_SCRIPT = re.compile(r"-[a-z]{0,3}c")
_MAY_WRAP = {name.split()[0] for name in (*_WRAPPERS, *_UNTIL_DASHES, *_SHELLS, *_WINDOWS_SHELLS, "python")}


class Script(NamedTuple):
    text: str
    shell: str


def program_of(word: str) -> str:
    """`/usr/bin/python3.12` gives `python`, and so does `Scripts/python.exe`."""
    program = word if word.isalpha() else _VERSION.sub(r"\1", _WINDOWS_ENDING.sub(r"\1", file_name(word)))
    return _SAME_PROGRAM.get(program.lower(), program)


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def unwrapped(words: list[str]) -> list[str] | Script:
    """Strip the wrappers from a command. Return the inner command's words, or a script that is still to be parsed."""
    while (program := program_of(words[0])) in _MAY_WRAP:
        flag = next((at for at, word in enumerate(words[:-1][:5]) if _TAKES_A_SCRIPT.fullmatch(word)), None)
        if program in _SHELLS and flag:
            return Script(words[flag + 1], "sh")
        if program in _WINDOWS_SHELLS and (script := _windows_script(words)):
            return Script(script, "pwsh")  # A line for cmd splits into words in the same way.
        inner = _inner([program, *words[1:]])
        if not inner:
            break
        if program == "ssh" and len(inner) == 1:
            return Script(inner[0], "sh")
        words = inner
    return words


def _windows_script(words: list[str]) -> str:
    at = next((at for at, word in enumerate(words[:8], 1) if word.lower() in ("-c", "-command", "/c")), len(words))
    is_a_files_own = any(word.lower().endswith(".ps1") for word in words[:at])
    return "" if is_a_files_own else " ".join(words[at:])


def _inner(words: list[str]) -> list[str]:
    if words[0] == "pwsh":
        return next((words[at:] for at, word in enumerate(words) if word.lower().endswith(".ps1")), [])
    if words[:2] == ["python", "-m"]:
        return words[2:]
    if words[:2] == ["command", "-v"]:
        return ["which", *words[2:]]
    if "--" in words and any(name.split()[0] == words[0] and name.split()[1] in words[1:4] for name in _UNTIL_DASHES):
        return words[words.index("--") + 1 :]
    at = next((length for length in (3, 2, 1) if " ".join(words[:length]) in _WRAPPERS), None)
    if at is None:
        return []
    valued, operands = _WRAPPERS[" ".join(words[:at])]
    while at < len(words):
        if words[at].startswith("-") or re.match(r"\w+=", words[at]):
            at += 1 + (words[at] in valued)
        elif operands:
            at, operands = at + 1, operands - 1
        else:
            break
    return words[at:]
