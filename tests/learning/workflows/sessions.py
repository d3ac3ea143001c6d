"""Made-up sessions of a coding agent, each of several tasks."""

_CHORES = [
    "make generate",
    "docker compose up -d",
    "terraform apply",
    "helm upgrade web",
    "npm publish",
    "alembic upgrade",
]
_WISHES = [
    "Regenerate the stubs",
    "Boot the sandbox",
    "Provision a bucket",
    "Bump the chart",
    "Ship the widget",
    "Evolve tables",
]
ROUTINE = ["golangci-lint run ./...", "go test ./...", "git add -A", "git commit -m 'For Ilse'", "git push"]


def session(id, *tasks, **keys):
    """Each task is a request and its shell commands."""
    messages = []
    for request, commands in tasks:
        messages.append({"role": "user", "content": request})
        calls = [("Read", {"file_path": "/home/ilse/app/main.go"}), *(("Bash", {"command": line}) for line in commands)]
        for name, arguments in calls:
            use = {"type": "tool_use", "id": f"c{len(messages)}", "name": name, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": use["id"], "content": "ok"}
            messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    return {"id": id, "success": True, "messages": messages, **keys}


def chore_then_commit(number):
    """No two do the same chore, and all end in the same way."""
    return session(f"s{number}", (_WISHES[number], [_CHORES[number], *ROUTINE]), (f"Show item{'s' * number}", ["date"]))
