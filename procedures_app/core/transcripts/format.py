"""What a transcript format is: how to know its records, and how to read them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from orgchart.errors import Invalid
from procedures_app.core.transcripts.content import Record
from procedures_app.core.transcripts.conversation import Conversation

Json = dict[str, Any]
Piece = tuple[str | None, Json]  # A record and the name of its run, or None if it is a run by itself.


@dataclass(frozen=True, kw_only=True)
class Format:
    """A record is one JSON object: a line of a log, an item of a list, or a whole file.

    A file that is not JSON is the one record `{"text_file": its name, "text": its text}`.
    """

    name: str
    give: str  # What a user gives it. This and `notes` are for `proclib formats` and the manual.
    notes: str = ""
    # Each is the keys of a record that has some of the work, such as "type=message role". A file is opened to the
    # readers only if it has such a record, so settings and credentials stay on their machine: use keys that they lack.
    keys: tuple[str, ...]
    read: Callable[[list[Record], Conversation], None]

    recognises: Callable[[Json], bool] | None = None  # Whether a record is its own. By default, `keys` say.
    shares: Callable[[Json], bool] | None = None  # Whether a record, which another format recognises, can be its too.
    records_in: Callable[[Json], list[Any] | None] | None = None  # The records of a run that is written as one object.
    split: Callable[[Json], Iterable[Piece | Invalid]] | None = None  # For such an object that can hold many runs.
    reduced: Callable[[Json], Json] | None = None  # A record without the large parts that `read` ignores.
    quotes_calls: bool = False  # Whether it repeats calls that are not the run's own, such as an earlier turn's.

    files: tuple[str, ...] = ()  # Patterns for the names of its files, other than those of JSON. Text needs one.
    folders: tuple[str, ...] = ()  # The names of folders in which each numbered file is one record.
    session_at: Callable[[PurePosixPath], str | None] | None = None  # An id that only the file's path has.
    parent_of: Callable[[list[Json], PurePosixPath], str | None] | None = None  # For a subagent's log: its session.

    def has_keys(self, record: Json) -> bool:
        for names, values in self._terms:
            if names <= record.keys() and all(record[name] == value for name, value in values):
                return True
        return False

    @cached_property
    def _terms(self) -> list[tuple[set[str], list[tuple[str, str]]]]:
        split = [[term.partition("=") for term in each.split()] for each in self.keys]
        return [({name for name, _, _ in each}, [(name, held) for name, _, held in each if held]) for each in split]

    def owns(self, record: Json) -> bool:
        return (self.recognises or self.has_keys)(record)


def list_under(data: Json, key: str, recognises: Callable[[Json], bool]) -> list[Any] | None:
    """Return the list under a key if it begins with a record that is recognised."""
    found = data.get(key)
    return found if type(found) is list and any(type(each) is dict and recognises(each) for each in found[:5]) else None
