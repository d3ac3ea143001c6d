"""Keeps apart skills whose names differ only in accents or punctuation, which a procedure's name cannot hold."""

from dataclasses import replace

from django.db.models import QuerySet

from procedures_app.core.documents.document import with_suffix
from procedures_app.core.formats.reading import Reading
from procedures_app.core.transcripts.fingerprint import digest
from procedures_app.models import LastImport, Procedure


def with_own_name(reading: Reading, in_place: QuerySet[Procedure], warnings: list[str]) -> Reading:
    """Return a skill under another name if its name belongs to a procedure that was spelt differently."""
    if reading.spelling is None:
        return reading
    name = reading.document.name
    own = with_suffix(name, digest(reading.spelling)[:8])
    held = {each.name: each for each in in_place.filter(name__in=(name, own))}
    if own not in held and (name not in held or _is_for(reading, held[name], warnings)):
        return reading
    warnings.append(f"The name {name} was taken by a procedure that is spelt differently, so it is {own}.")
    return replace(reading, document=reading.document.model_copy(update={"name": own}))


def note_spelling(reading: Reading, procedure: Procedure, *, is_new: bool) -> None:
    if reading.spelling or is_new:
        said = {"said": digest(reading.spelling or procedure.name)}
        LastImport.objects.get_or_create(said, team_id=procedure.team_id, subject=_subject(procedure))


def _is_for(reading: Reading, procedure: Procedure, warnings: list[str]) -> bool:
    if noted := LastImport.objects.filter(team_id=procedure.team_id, subject=_subject(procedure)).first():
        return noted.said == digest(reading.spelling)
    if reading.spelling == procedure.name:
        return True
    if procedure.source != Procedure.Source.IMPORTED:
        return False
    warnings.append(f"It is taken to be the skill that was imported as {procedure.name}. If it is not, rename it.")
    return True  # It was renamed, or its spelling was never stored. Only the next file can tell it.


def _subject(procedure: Procedure) -> str:
    return digest(("spelling", procedure.pk, procedure.name))
