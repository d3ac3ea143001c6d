"""Taking secrets out of a run before it is stored."""

from procedures_app.core.privacy.redaction import redact_json
from procedures_app.core.transcripts.transcript import Transcript


def redact(transcript: Transcript) -> Transcript:
    calls, turns, tools = transcript.tool_calls, transcript.turns, transcript.tool_definitions
    (request, instructions, contents, said, described), _ = redact_json(
        [
            transcript.request,
            transcript.project_instructions,
            [{"arguments": call.arguments, "result": call.result, "error": call.error} for call in calls],
            [{"text": turn.text} for turn in turns],
            [{"description": tool.description} for tool in tools],
        ]
    )
    return transcript.model_copy(
        update={
            "request": request,
            "project_instructions": instructions,
            "tool_calls": [call.model_copy(update=new) for call, new in zip(calls, contents, strict=True)],
            "turns": [turn.model_copy(update=new) for turn, new in zip(turns, said, strict=True)],
            "tool_definitions": [tool.model_copy(update=new) for tool, new in zip(tools, described, strict=True)],
        }
    )
