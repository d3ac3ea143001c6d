"""Turning untrusted JSON into typed values, or into a refusal that names the field."""

import json
import math
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, ValidationError, model_validator

from orgchart.errors import Invalid, TooLarge
from orgchart.text import UNSTORABLE, UNSTORABLE_PROBLEM
from procedures_app.core import limits

_Model = TypeVar("_Model", bound=BaseModel)
_Item = TypeVar("_Item")
_MOST_PROBLEMS = 20
_MOST_KEYS = 100
_CONTAINERS = (dict, list)  # `dict | list` would be built anew for each value.
_ALWAYS_STORABLE = (int, bool, type(None))

# A list of any length. Only its first wrong item is named: pydantic's errors for a million would take a gigabyte.
Many = Annotated[list[_Item], FailFast()]


class Strict(BaseModel):
    """A misspelt key or a value of the wrong type is refused, not dropped or converted."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _has_few_keys(cls, value: Any) -> Any:
        # Each unknown key would otherwise be an error of its own.
        if isinstance(value, dict) and len(value) > _MOST_KEYS:
            raise ValueError(f"Most of these {len(value):,} keys are unknown.")
        return value


def load_json(data: bytes | str) -> Any:
    value = read_json(data)
    check_storable(value)
    return value


def read_json(data: bytes | str) -> Any:
    """Parse JSON without checking that it can be stored. Use `load_json` unless you check the parts one by one."""
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "surrogatepass")
        if len(text) > limits.VALUES:
            check_value_count(count_values(text))
        return json.loads(text)
    except RecursionError:
        raise Invalid(limits.TOO_DEEP, code="too_deep") from None
    except ValueError as error:
        raise Invalid(f"Not valid JSON: {error}", code="bad_json") from None


def count_values(text: str) -> int:
    """Count JSON values without building them, by the commas and opening brackets outside strings.

    It may stop counting once past the limit.
    """
    most_quotes = 4 * limits.VALUES + 2  # Each value and its key may be strings.
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"', most_quotes)
    if len(pieces) > most_quotes:
        return limits.VALUES + 1
    return sum(map("".join(pieces[::2]).count, ",[{"))


def check_value_count(count: int) -> None:
    if count > limits.VALUES:
        raise TooLarge(f"This is over the limit of {limits.VALUES:,} values.")


def check_storable(value: Any, path: tuple[str | int, ...] = ()) -> None:
    """Refuse a value that is valid JSON but that a database, or a later reader, cannot take."""
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise Invalid.at(_dotted(path), UNSTORABLE_PROBLEM)
    elif isinstance(value, _CONTAINERS):
        if len(path) >= limits.NESTING:
            raise Invalid(
                f"{_dotted(path[:3])}: {limits.TOO_DEEP}",
                fields={_dotted(path[:3]): [limits.TOO_DEEP]},
                code="too_deep",
            )
        if isinstance(value, dict) and not _is_storable("".join(map(str, value))):
            raise Invalid.at(_dotted(path), UNSTORABLE_PROBLEM)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            # A call for each of a million plain values would take most of a request's time.
            if not (_is_storable(item) if type(item) is str else type(item) in _ALWAYS_STORABLE):
                check_storable(item, (*path, key))
    elif isinstance(value, float) and not math.isfinite(value):
        raise Invalid.at(_dotted(path), "A number must be finite.")


def _is_storable(text: str) -> bool:
    """Many times quicker than searching for `UNSTORABLE`."""
    try:
        return "\0" not in text and (text.isascii() or bool(text.encode()))
    except UnicodeEncodeError:
        return False


def made_storable(value: Any, path: tuple[str | int, ...] = ()) -> Any:
    """Return a value with U+FFFD in place of each character that cannot be stored.

    This is for what a program recorded, which nobody can go back and correct.
    """
    try:
        check_storable(value, path)
    except Invalid as refusal:
        if refusal.code == "too_deep":
            raise
        value = _mended(value, limits.NESTING)
        check_storable(value, path)
    return value


def _mended(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict) and depth:
        return {_mended(key, 0): _mended(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_mended(item, depth - 1) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def parse(model: type[_Model], value: Any, *, at: str = "") -> _Model:
    """Validate a value against a model.

    `at` is the value's path in the request, so that messages name the whole path.
    """
    try:
        return model.model_validate(value)
    except ValidationError as error:
        fields: dict[str, list[str]] = {}
        for problem in error.errors(include_url=False, include_input=False)[:_MOST_PROBLEMS]:
            path = _dotted((at, *problem["loc"]) if at else problem["loc"])
            fields.setdefault(path, []).append(_PLAINER.get(problem["type"]) or _sentence(problem["msg"]))
        message = " ".join(f"{path}: {' '.join(problems)}" for path, problems in fields.items())
        raise Invalid(message, fields=fields) from None


_PLAINER = {
    "missing": "This is required.",
    "extra_forbidden": "Unknown key.",
    "model_type": "Input should be an object.",
    "dict_type": "Input should be an object.",
}


def _sentence(message: str) -> str:
    return message.removeprefix("Value error, ").removesuffix(".") + "."


def _dotted(path: tuple[str | int, ...]) -> str:
    return ".".join(str(part)[:100] for part in path) or "body"
