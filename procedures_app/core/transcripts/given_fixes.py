"""Takes the fixes that the client added out of a result. They quote errors, but the tool never said them."""

import re
from typing import Any

# The heading is that of `proclib.client.fixes`. Gemini CLI puts a tag before it.
_START = re.compile(r"\n\n?(?:<hook_context>)?The team's guide has a fix for this error:\n- ")


def without_given_fixes(result: Any) -> Any:
    found = _START.search(result) if isinstance(result, str) else None
    return result[: found.start()] if found else result
