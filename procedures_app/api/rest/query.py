"""Reading a query string's numbers, filters and options."""

import re
from typing import Any

from django.http import HttpRequest
from rest_framework.request import Request

from orgchart.errors import Invalid
from orgchart.text import check_text

LARGEST_NUMBER = 2**53  # Past it, JSON numbers lose digits.
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
# Query parameters that are not filters: they are for paging, or to get past a cache.
_NO_FILTER = re.compile(
    r"limit|cursor|page(_?size)?|per_?page|offset|format|_.*|t|ts|v|r|cb|timestamp|nonce|rand(om)?"
    r"|no[_-]?cache|(cache[_-]?)?bust(er)?",
    re.IGNORECASE,
)


def number_in(request: HttpRequest, name: str, most: int = LARGEST_NUMBER) -> int | None:
    text = request.GET.get(name)
    if text is None:
        return None
    if not re.fullmatch("[0-9]{1,16}", text) or not 1 <= int(text) <= most:
        raise Invalid.at(name, f"Use a whole number from 1 to {most}.")
    return int(text)


def filters_in(request: Request, *names: str) -> dict[str, str]:
    """Return the filters in the query string, and refuse unknown ones.

    A misspelt filter must not list everything: a script might go on to erase what it gets.
    """
    given = request.query_params
    for name, texts in given.lists():
        if name not in names and not _NO_FILTER.fullmatch(name) and not (name.isdecimal() and texts == [""]):
            raise Invalid.at(name[:100], f"Unknown filter. The filters are {', '.join(names)}.")
        if name in names and len(texts) > 1:
            raise Invalid.at(name, "Give this filter once.")
    return {name: check_text(name, text) for name in names for text in given.getlist(name)}


def checked_options(given: dict[str, Any], texts: list[str], flags: list[str]) -> dict[str, Any]:
    """Parse the options, and refuse unknown ones: a misspelt `dry_run` must not import for real."""
    for name, text in given.items():
        if name not in texts + flags:
            raise Invalid.at(name[:100], f"Unknown option. The options are {', '.join(texts + flags)}.")
        if name in flags and text.lower() not in _FLAGS:
            raise Invalid.at(name, "Use true or false.")
    return {name: _FLAGS[text.lower()] if name in flags else text for name, text in given.items()}
