"""Turning untrusted JSON into typed values, or into a refusal that names the field."""

import json
import math
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from orgchart.errors import Invalid
from orgchart.text import UNSTORABLE, UNSTORABLE_PROBLEM
from procedures_app.core import limits

_Model = TypeVar("_Model", bound=BaseModel)
_TOO_DEEP = f"Nested more than {limits.NESTING} levels deep, which is the limit."
_MOST_PROBLEMS = 20


class Strict(BaseModel):
    """A misspelt key or a value of the wrong type is refused, not dropped or converted."""

    model_config = ConfigDict(extra="forbid", strict=True)


def load_json(data: bytes | str) -> Any:
    try:
        value = json.loads(data)
    except RecursionError:
        raise Invalid(_TOO_DEEP, code="too_deep") from None
    except ValueError as error:
        raise Invalid(f"Not valid JSON: {error}", code="bad_json") from None
    check_storable(value)
    return value


def check_storable(value: Any, path: tuple[str | int, ...] = ()) -> None:
    """Refuse what JSON can say but a database, or a later reader, cannot take."""
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise Invalid.at(_dotted(path), UNSTORABLE_PROBLEM)
    elif isinstance(value, dict | list):
        if len(path) >= limits.NESTING:
            raise Invalid(f"{_dotted(path[:3])}: {_TOO_DEEP}", fields={_dotted(path[:3]): [_TOO_DEEP]}, code="too_deep")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str):
                check_storable(key, path)
            check_storable(item, (*path, key))
    elif isinstance(value, float) and not math.isfinite(value):
        raise Invalid.at(_dotted(path), "A number must be finite.")


def parse(model: type[_Model], value: Any, *, at: str = "") -> _Model:
    """`at` is the path of `value` in the request, so that messages name the whole path."""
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
