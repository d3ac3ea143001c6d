"""Made-up Claude Code sessions, with the folders, times and random ids that real ones have."""

from hashlib import sha256

WORK = [("make build", "built"), ("make deploy", "deployed")]


def push(repository, moved_to=None, command="git push -u origin fix"):
    moved = f"remote: This repository moved. Please use the new location:   \nremote:   git@github.com:{moved_to}.git\n"
    return command, f"{moved if moved_to else ''}To github.com:{repository}.git\n * [new branch]      fix -> fix"


def session(name, folder="/home/ann/shop", commands=WORK, *, branch="main", after=(), day=1):
    """A session's lines. It is a fork if `after` has the lines of another."""
    said = [] if after else [("user", "Ship the fare table")]
    for number, (command, output) in enumerate(commands):
        call_id = f"toolu_{sha256(f'{name} {len(after)} {number}'.encode()).hexdigest()[:24]}"
        said += [
            ("assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}]),
            ("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output}]),
        ]
    about = {"cwd": folder, "gitBranch": branch, "timestamp": f"2026-03-{day:02}T09:00:00Z"}
    lines = [{"type": role, "message": {"role": role, "content": content}, **about} for role, content in said]
    return [line | {"sessionId": name} for line in [*after, *lines]]
