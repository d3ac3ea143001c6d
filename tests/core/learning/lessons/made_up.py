"""Made-up runs, written as what was said and called."""

from procedures_app.core.learning.lessons.finding import find_lessons
from procedures_app.core.learning.lessons.signs import signs_in
from procedures_app.core.transcripts.transcript import ToolCall, Transcript, Turn


def ran(command, output="ok"):
    return ToolCall(tool="Bash", arguments={"command": command}, result=output)


def failed(command, output):
    return ToolCall(tool="Bash", arguments={"command": command}, error=f"Exit code 1\n{output}")


def edited(path="src/app.py", old="a = 1", new="a = 2"):
    return ToolCall(tool="Edit", arguments={"file_path": path, "old_string": old, "new_string": new}, result="ok")


def read(path, text):
    return ToolCall(tool="Read", arguments={"file_path": path}, result=text)


def run(*events, request="Mend the export"):
    """A run of calls, in which each string is a turn of the user's."""
    calls, turns = [], [Turn(role="user", text=request, calls_before=0)]
    for event in events:
        if isinstance(event, str):
            turns.append(Turn(role="user", text=event, calls_before=len(calls)))
        else:
            calls.append(event)
    return Transcript(request=request, tool_calls=calls, turns=turns)


def lessons(runs, kind=None):
    found = find_lessons({number: signs_in(each) for number, each in enumerate(runs)})
    return [each for each in found if kind in (None, each.kind)]


def guide(runs, kind=None):
    return [each.text for each in lessons(runs, kind) if not each.left_out]
