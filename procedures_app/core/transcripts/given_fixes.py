"""Takes the fixes that the client added out of a result. They quote errors, but the tool never said them."""

import re
from typing import Any

# As `proclib.client.fixes` writes them: a list of at most three, in which a fix's further lines are indented.
_HEADING = "The team's guide has a fix for this error:"
_LINE = r"(?:(?!</hook_context>).)*+"
_FIXES = rf"{_HEADING}(?:\n- {_LINE}(?:\n  {_LINE})*+){{1,3}}+"
# Gemini CLI puts what all hooks say between one pair of tags.
_GIVEN = re.compile(rf"\n\n?(?:{_FIXES}|<hook_context>{_FIXES}</hook_context>)|(?<=<hook_context>){_FIXES}\n*")


def without_given_fixes(result: Any) -> Any:
    return _GIVEN.sub("", result) if isinstance(result, str) and _HEADING in result else result
