"""Inputs are checked to help the agent, never to refuse it: it may not know them until it has read the steps."""

from typing import Any

from procedures_app.core.documents.document import Parameter

_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", dict: "object", list: "array"}


def input_warnings(declared: list[Parameter], given: dict[str, Any]) -> list[dict[str, str]]:
    warnings = []
    for parameter in declared:
        value = given.get(parameter.name)
        if value is None:
            warnings.append(("missing_input", f"The input {parameter.name} was not given."))
        elif _TYPES.get(type(value)) != parameter.type:
            warnings.append(("mistyped_input", f"The input {parameter.name} should be of type {parameter.type}."))
    names = {parameter.name for parameter in declared}
    warnings += [("unknown_input", f"This procedure has no input {name}.") for name in given if name not in names]
    return [{"code": code, "message": message} for code, message in warnings]
