"""Resolves two files that have the same name, project and owner in one import. Neither may replace the other."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from orgchart.errors import Conflict
from procedures_app.core.documents.document import Document, slugify_name, with_suffix
from procedures_app.core.formats.found import Found
from procedures_app.core.formats.places import owners_place


def settle_names(everything: list[Found]) -> None:
    """Refuse or rename each procedure whose name is taken. The same files give the same names each time.

    A second `.proc` is refused, since its author can rename it. Skills are often other people's, so a second skill is
    renamed after its folder.
    """
    holders: dict[tuple[str, str], tuple[Found, Document]] = {}
    later = []
    read = [(found, found.reading) for found in everything if found.reading]
    # A skill in a folder of its own name has the better claim.
    read.sort(key=lambda pair: pair[0].is_skill and pair[0].file.path.parent.name != pair[1].document.name)
    for found, reading in read:
        owner, document = owners_place(found.owner, found.project), reading.document
        holder, held = holders.setdefault((owner, document.name), (found, document))
        if holder is found:
            continue
        if held == document:
            found.warnings.append(f"It is a copy of {holder.file.label}.")
        elif found.is_skill:
            later.append((found, reading, owner, holder))
        else:
            problem = f"The name {document.name} is also used by {holder.file.label}. Rename one of them."
            found.reading, found.refusal = None, Conflict(problem, code="name_taken")
    for found, reading, owner, holder in later:
        name = next(name for name in _names(reading.document.name, found, holder) if (owner, name) not in holders)
        found.warnings.append(f"The name {reading.document.name} is also used by {holder.file.label}, so it is {name}.")
        found.reading = replace(reading, document=reading.document.model_copy(update={"name": name}))
        holders[owner, name] = found, found.reading.document


def _names(name: str, found: Found, holder: Found) -> Iterator[str]:
    for folder in reversed(found.file.path.parent.parts):
        if folder not in holder.file.path.parts and (suffix := slugify_name(folder[:24])):
            yield with_suffix(name, suffix)
    yield from (with_suffix(name, str(number)) for number in count(2))
