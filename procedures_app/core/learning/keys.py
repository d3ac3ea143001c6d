"""How a fact is stored: as a key that holds its kind and then its fields, with tabs between them.

Keys outlive the runs that they came from, so a kind's name and the order of its fields can never change.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

# A field's type says what erasure must do with it. A plain `str` quotes the run.
StepName = Annotated[str, "step"]
Name = Annotated[str, "name"]  # A word of a tool's own, such as the name of an argument, or one of ours.


@dataclass_transform(frozen_default=True)
class Fact:
    """Something that is true of a run. Each subclass is a frozen dataclass, and gives its stored `kind`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        dataclass(frozen=True)(cls)

    @property
    def key(self) -> str:
        return joined(self.kind, *self.parts())

    def parts(self) -> list[str]:
        return list(map(str, vars(self).values()))

    @classmethod
    def from_parts(cls, parts: list[str]) -> Self:
        types = (each.type for each in cls.__dataclass_fields__.values())
        return cls(*[int(part) if its is int else part for its, part in zip(types, parts, strict=True)])

    @classmethod
    def from_key(cls, key: str) -> Self | None:
        """Return None if an earlier release stored the key with other fields."""
        try:
            return cls.from_parts(key.split("\t")[1:])
        except ValueError:
            return None

    def values_of(self, *types: object) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self) if each.type in types]


def joined(*parts: str) -> str:
    return "\t".join([" ".join(part.split()) for part in parts])


def kind_in(key: str) -> str:
    return key.partition("\t")[0]


def without_kind(key: str) -> str:
    return key.partition("\t")[2].replace("\t", " ")


def labelled(label: str, fact: Fact) -> str:
    """Return a key for counts that keep several groups of runs apart."""
    return f"{label}\t{fact.key}"


def with_label(label: str, counts: Mapping[str, int]) -> dict[str, int]:
    """Return the counts of one such group, under plain keys."""
    start = f"{label}\t"
    return {key.removeprefix(start): count for key, count in counts.items() if key.startswith(start)}
