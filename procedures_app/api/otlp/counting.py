"""Counting a protobuf message's fields without parsing it, which could take a hundred times its size in memory."""

from contextlib import suppress
from functools import cache

from google.protobuf.descriptor import Descriptor

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def count_fields(body: bytes, kind: Descriptor, most: int) -> int:
    """Count the fields, nested ones included.

    Counting stops once past `most`, or where the message is malformed. The protobuf library reports that later.
    """
    count, at, end = 0, 0, len(body)
    outer: list[tuple[Descriptor, int]] = []
    with suppress(IndexError):
        while count <= most:
            while at >= end:
                kind, end = outer.pop()
            count += 1
            tag, at = _varint(body, at)
            if tag & 7 == _DELIMITED:
                size, at = _varint(body, at)
                if size and (inner := _messages_in(kind).get(tag >> 3)):
                    outer.append((kind, end))
                    kind, end = inner, at + size
                else:
                    at += size
            elif tag & 7 == _VARINT:
                _, at = _varint(body, at)
            else:
                at += _FIXED_BYTES.get(tag & 7, 0)
    return count


def is_one_resource(start: bytes, size: int) -> bool:
    """Whether an export of `size` bytes, which begins with `start`, is exactly one resource."""
    with suppress(IndexError):
        length, at = _varint(start, 1)
        return start[0] == 1 << 3 | _DELIMITED and at + length == size
    return False


@cache
def _messages_in(kind: Descriptor) -> dict[int, Descriptor]:
    return {field.number: field.message_type for field in kind.fields if field.message_type}


def _varint(body: bytes, at: int) -> tuple[int, int]:
    if body[at] < 128:
        return body[at], at + 1
    value = 0
    for place in range(10):
        value |= (body[at + place] & 127) << 7 * place
        if body[at + place] < 128:
            return value, at + place + 1
    raise IndexError
