from procedures_app.core.steps.calls import step_calls
from procedures_app.core.transcripts.transcript import Transcript


def steps_of(*calls):
    return [each.step for each in step_calls(Transcript(tool_calls=list(calls)))]
