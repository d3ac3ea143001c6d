from collections import Counter

from procedures_app.core.learning.observe.observation import observe
from procedures_app.core.learning.tally import Tally
from procedures_app.core.learning.write.draft import with_request, write_draft
from procedures_app.core.transcripts.transcript import ToolCall, Transcript


def call(tool, result="ok", error=None, **arguments):
    return ToolCall(tool=tool, arguments=arguments, result=result, error=error)


def shell(command, result="", error=None):
    return call("Bash", result, error, command=command)


def run(request, *calls):
    return Transcript(request=request, tool_calls=list(calls))


def written(successes, failures=()):
    seen = [[observe(each)[0] for each in runs if each.tool_calls] for runs in (successes, failures)]
    tallies = [Tally(Counter(key for each in runs for key in each.facts)) for runs in seen]
    return write_draft(
        [with_request(each.facts, each.example) for each in seen[0]],
        *tallies,
        [each.example for each in seen[0][:3] if each.example],
    )


def drafted(successes, failures=()):
    draft = written(successes, failures)
    return draft and draft.document
