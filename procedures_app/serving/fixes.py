"""A version's fixes, in the form in which a client matches them with a failed call."""

from pydantic import BaseModel, Field

from procedures_app.core.documents.document import Guidance
from procedures_app.core.learning.lessons.named_failures import commands_needed, errors_quoted

_MOST_ERRORS = 4  # Of one line, whose text is sent with each.


class Fix(BaseModel):
    text: str = Field(description="A pitfall or a further fix. It is listed once for each error that it quotes.")
    error: str = Field(description="Text to look for in a failed call's output, whatever its case and spacing.")
    commands: list[list[str]] = Field(description="If there are any, the call must hold all the words of one.")


def fixes_of(document: Guidance) -> list[Fix]:
    return [
        Fix(text=line, error=error, commands=commands_needed(line, error))
        for line in [*document.pitfalls, *document.further_fixes]
        for error in errors_quoted(line)[:_MOST_ERRORS]
    ]
