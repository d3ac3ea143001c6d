"""What would break a client of the older of two schemas. Enumerations may grow, in answers too."""

import math

from graphql import build_schema, find_breaking_changes

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")


def in_graphql(old, new):
    return [change.description for change in find_breaking_changes(build_schema(old), build_schema(new))]


def in_openapi(old, new):
    comparison, found = _Comparison(old, new), []
    for path, methods in old["paths"].items():
        for method, before in methods.items():
            after = new["paths"].get(path, {}).get(method)
            problems = comparison.operation(before, after) if after else ["is gone"]
            found += [f"{method.upper()} {path} {problem}" for problem in problems]
    return found


class _Comparison:
    def __init__(self, old, new):
        self._old, self._new = old, new

    def operation(self, before, after):
        if before["operationId"] != after["operationId"]:
            yield "has another operationId"
        yield from self._value(_parameters(before), _parameters(after), "parameters", sent=True)
        was, now = before.get("requestBody", {}), after.get("requestBody", {})
        if now.get("required") and not was.get("required"):
            yield "now requires a body"
        yield from self._content(was, now, "body", sent=True)
        for status, answer in before["responses"].items():
            if status in after["responses"]:
                yield from self._content(answer, after["responses"][status], status, sent=False)
            else:
                yield f"{status} is gone"

    def _content(self, before, after, at, *, sent):
        for media, was in before.get("content", {}).items():
            if now := after.get("content", {}).get(media):
                yield from self._value(was["schema"], now["schema"], at, sent=sent)
            else:
                yield f"{at} as {media} is gone"

    def _value(self, before, after, at, *, sent, within=()):
        """What a client sends may only be allowed more types; what it is given may only have fewer."""
        if (pair := (id(before), id(after))) in within:
            return
        was, now = _by_type(before, self._old), _by_type(after, self._new)
        narrow, wide = (was, now) if sent else (now, was)
        for kind in narrow.keys() - wide.keys():
            if kind != "integer" or "number" not in wide:
                yield f"{at} {'no longer takes' if sent else 'may now be'} {kind}"
        for kind in was.keys() & now.keys():
            yield from _constraints(was[kind], now[kind], at, sent=sent)
            parts = []
            for name, part in was[kind].get("properties", {}).items():
                if name in now[kind].get("properties", {}):
                    parts.append((part, now[kind]["properties"][name], f"{at}.{name}"))
                else:
                    yield f"{at}.{name} is gone"
            if key := {"array": "items", "object": "additionalProperties"}.get(kind):
                members = [side[kind].get(key, True) for side in (was, now)]
                if any(isinstance(each, dict) for each in members):
                    parts.append((*members, f"{at}.*"))
                elif sent and members == [True, False]:
                    yield f"{at} no longer takes other keys"
            for part in parts:
                yield from self._value(*part, sent=sent, within=(*within, pair))


def _constraints(was, now, at, *, sent):
    needed_before, needed_now = set(was.get("required", ())), set(now.get("required", ()))
    if not sent:
        yield from (f"{at}.{name} may now be absent" for name in needed_before - needed_now)
        return
    yield from (f"{at}.{name} is now required" for name in needed_now - needed_before)
    tighter = [key for key in _UPPER if now.get(key, math.inf) < was.get(key, math.inf)]
    tighter += [key for key in _LOWER if now.get(key, -math.inf) > was.get(key, -math.inf)]
    tighter += [key for key in ("pattern", "const", "format") if key in now and now[key] != was.get(key)]
    if "enum" in now and not ("enum" in was and set(was["enum"]) <= set(now["enum"])):
        tighter.append("enum")
    yield from (f"{at} has a tighter {key}" for key in tighter)
    if "default" in was and was["default"] != now.get("default"):
        yield f"{at} has another default"


def _parameters(operation):
    named = {f"{each['in']}.{each['name']}": each for each in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


def _by_type(schema, document):
    """The schema of each JSON type that it allows."""
    if isinstance(schema, bool):
        return dict.fromkeys(_TYPES, {}) if schema else {}  # noqa: RUF024
    if "$ref" in schema:
        return _by_type(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return {kind: part for choice in choices for kind, part in _by_type(choice, document).items()}
    kinds = schema.get("type", _TYPES)
    return dict.fromkeys([kinds] if isinstance(kinds, str) else kinds, schema)
