"""Made-up runs, written by a language model for this benchmark. No agent made them and no one in them exists.

The office workload is hard to group: its jobs share a few tools, half only read, and each is asked for in four ways.
"""

import random
from typing import Any

# A job is its usual calls (`?` marks one that a run may skip) and ways to ask for it.
_OFFICE = {
    "search_mail(query) read_mail(id)": [
        "When is the invoice from {who} due?|Find the due date on {who}'s invoice|By when must we pay the bill {who} "
        "sent?|{who} emailed an invoice, what's the deadline for paying it?",
        "What is the tracking number for my parcel?|Has my package shipped yet? I need the tracking code|Where is my "
        "delivery? The courier emailed|Dig out the parcel tracking link from my inbox",
        "Summarise the thread with {who} about the launch|What did {who} and I agree on the launch?|Give me a recap "
        "of the launch emails|Catch me up on the launch discussion",
    ],
    "get_today()? list_events(day)": [
        "What's on my calendar on {day}?|Show my schedule for {day}|Which meetings do I have {day}?|Run me through "
        "{day}'s agenda on my calendar",
        "When am I free on {day}?|Find a free hour {day}|Do I have a gap on {day} afternoon?|Is there any free slot "
        "in my calendar {day}?",
    ],
    "search_files(query) open_document(id)": [
        "How many vacation days do we get?|What does the handbook say about vacation?|Look up the paid leave "
        "allowance|What's the policy on vacation and leave?",
        "What is the limit for meal expenses?|How much can I expense for dinner?|Check the expense policy for meals|"
        "Can I claim a $80 dinner on expenses?",
    ],
    "find_customer(name) list_tickets(customer_id) get_ticket(id)?": [
        "Does {who} have open tickets?|List the unresolved tickets of {who}|What support cases are open for {who}?|"
        "Anything outstanding in support for {who}?"
    ],
    "find_customer(name) list_invoices(customer_id)": [
        "How much does {who} owe us?|What is the unpaid balance for {who}?|Total up {who}'s unpaid invoices|Is {who} "
        "behind on payments? What do they owe?",
        "How much revenue did {who} bring last year?|Yearly revenue from {who}, please|What did we bill {who} in total "
        "last year?|Sum the annual sales to {who}",
    ],
    "find_customer(name) list_invoices(customer_id) send_mail(to,subject,body)": [
        "Remind {who} about the overdue invoice|Chase {who} for the late payment|Send {who} a payment reminder|Nudge "
        "{who}, their invoice is overdue",
        "Send {who} a statement of account|{who} wants their account statement|Email a statement with all invoices to "
        "{who}|Get a yearly statement out to {who}",
    ],
    "get_today()? list_events(day) send_mail(to,subject,body)": [
        "Tell {who} I'm running late for our meeting|Let the attendees know I'll be late|I'm delayed, warn the people "
        "in my next meeting|Email my next meeting that I am ten minutes late"
    ],
    "search_files(query) open_document(id) send_mail(to,subject,body)": [
        "Email {who} a summary of the meeting notes|Send the minutes to {who}|{who} missed the meeting, mail them the "
        "notes|Summarise the minutes for {who} by email"
    ],
    "search_mail(query) read_mail(id)? send_mail(to,subject,body)": [
        "Decline the invitation from {who}|Tell {who} I can't accept the invite|Politely turn down {who}'s invitation|"
        "Reply no to the invite {who} sent"
    ],
    "find_contact(name) list_events(day) create_event(title,day,attendees)": [
        "Set up a meeting with {who} on {day}|Book half an hour with {who} {day}|Schedule a call with {who}|Get {who} "
        "and me together on {day} for a meeting"
    ],
    "get_today()? list_events(day) create_event(title,day)": [
        "Block focus time on {day}|Reserve two hours for deep work {day}|I need focus time, block my calendar|Hold "
        "{day} morning for focused work"
    ],
    "get_ticket(id) find_contact(name)? update_ticket(id,assignee)": [
        "Assign ticket {id} to {who}|Hand {id} over to {who}|{who} should own ticket {id}|Reassign {id}, {who} takes it"
    ],
    "get_ticket(id) update_ticket(id,status)": [
        "Close ticket {id}|{id} is solved, mark it so|Mark ticket {id} as resolved|We're done with {id}, close it"
    ],
    "get_ticket(id) update_ticket(id,priority)": [
        "Escalate ticket {id}|Make {id} urgent|Raise the priority of ticket {id}|{id} needs top priority"
    ],
    "list_tickets(customer_id) post_message(channel,body)": [
        "Post the daily ticket summary to the channel|Share today's support numbers in chat|Put a support digest in "
        "the team channel|Update the channel on ticket counts"
    ],
}
_CODING = {
    "Fix the failing test in {file}|The tests are failing after my change to {file}, fix them|CI is red, make the "
    "failing tests pass": [
        "uv run pytest -x {file} 2>&1 | tail -20!",
        "Grep?",
        "Read",
        "Edit",
        "uv run pytest -x",
        "git diff?",
        "git add -A && git commit -m 'Fix it for {who}'",
    ],
    "Cut release {version}|Publish a new release, {version}|Bump the version to {version} and release it": [
        "git status",
        "git log --oneline",
        "Edit",
        "uv run pytest",
        "git commit -am 'Release {version}' && git tag v{version}",
        "git push --follow-tags",
    ],
    "Why is the {who} pod crashing?|Find out why the pod keeps restarting|Investigate the crashing pod in staging": [
        "kubectl -n staging get pods",
        "kubectl -n staging describe pod web-{id}",
        "kubectl -n staging logs web-{id} --previous",
    ],
    "Add a {id} column to the orders table|Add a column for notes and migrate the database|The table needs a new "
    "column, with a migration": [
        "Read",
        "Edit",
        "python manage.py makemigrations",
        "python manage.py migrate",
        "cd /home/dev/shop && pytest -q",
    ],
}
PEOPLE = ["Ilse Varga", "Tomasz Okoro", "Mirela Quist", "Dov Anand", "Sunniva Rahimi", "Kofi Lindqvist"]
_DETOURS = ["get_today()", "find_contact(name)", "search_mail(query)", "search_files(query)"]
_OPENINGS = ["", "", "Hi! ", "Quick one: ", "When you have a minute: ", "Before I head out: "]
Labelled = tuple[dict[str, Any], str]


def office_runs(each: int = 8, seed: int = 0) -> list[Labelled]:
    chance, runs = random.Random(seed), []
    for plan, jobs in _OFFICE.items():
        for job in jobs * each:
            values = _values(chance)
            calls = [call for call in plan.split() if not call.endswith("?") or chance.random() < 0.6]
            if len(calls) < 2 or chance.random() < 0.2:
                calls.insert(0, chance.choice([detour for detour in _DETOURS if detour not in calls[0]]))
            request = chance.choice(_OPENINGS) + chance.choice(job.split("|")).format(**values)
            runs.append((_run(request, [_office_call(call, values) for call in calls]), job))
    return runs


def coding_runs(each: int = 8, seed: int = 0) -> list[Labelled]:
    chance, runs = random.Random(seed), []
    for job in list(_CODING) * each:
        values = _values(chance)
        lines = [line for line in _CODING[job] if not line.endswith("?") or chance.random() < 0.6]
        calls = [{"tool": "TodoWrite", "arguments": {"todos": []}, "result": "ok"}]
        for line in lines:
            if line.startswith("git push") and chance.random() < 0.4:
                refused = _coding_call(line, values, chance) | {"error": "error: failed to push some refs to 'origin'"}
                calls += [refused, _coding_call("git pull --rebase", values, chance)]
            calls.append(_coding_call(line, values, chance))
        runs.append((_run(chance.choice(job.split("|")).format(**values), calls), job))
    return runs


def _values(chance: random.Random) -> dict[str, str]:
    return {
        "who": chance.choice(PEOPLE),
        "day": chance.choice(["Monday", "Tuesday", "Friday", "tomorrow"]),
        "id": f"T-{chance.randrange(1000, 9999)}",
        "file": f"src/shop/{chance.choice(['cart', 'tax', 'stock'])}.py",
        "version": f"1.{chance.randrange(30)}.0",
    }


def _run(request: str, calls: list[dict[str, Any]]) -> dict[str, Any]:
    return {"success": True, "request": request, "tool_calls": calls}


def _office_call(call: str, values: dict[str, str]) -> dict[str, Any]:
    tool, _, names = call.rstrip("?)").partition("(")
    email = values["who"].lower().replace(" ", ".") + "@example.com"
    known = values | {"name": values["who"], "assignee": values["who"], "to": email, "attendees": email}
    known |= {"customer_id": "C" + values["id"], "status": "closed", "priority": "urgent"}
    arguments = {name: known.get(name, values["id"] + name) for name in names.split(",") if name}
    record = {"id": values["id"], "customer_id": known["customer_id"], "email": email}
    return {"tool": tool, "arguments": arguments, "result": record}


def _coding_call(line: str, values: dict[str, str], chance: random.Random) -> dict[str, Any]:
    text = line.rstrip("?!").format(**values)
    if text in ("Read", "Grep", "Edit"):
        tool = chance.choice(["Edit", "Edit", "MultiEdit"]) if text == "Edit" else text
        return {"tool": tool, "arguments": {"file_path": values["file"]}, "result": "ok"}
    error = "Exit code 1\n1 failed, 40 passed" if line.endswith("!") else None
    return {"tool": "Bash", "arguments": {"command": text}, "result": "ok", "error": error}
