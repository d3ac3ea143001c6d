"""Shows the passage that a search found, in the list of runs and on the run's own page."""

from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from orgchart.admin.pages import number_in, url_of
from procedures_app.core.search.parts import parts_of
from procedures_app.core.search.query import Passage
from procedures_app.core.transcripts.transcript import Transcript
from procedures_app.models import Run


def linked(run: Run, passage: Passage) -> str:
    """Return a passage after a link to its place. The link gives positions, so that no word of the run is in a URL."""
    start, end = passage.marks[0]
    label, address = "Request", f"{url_of(run)}?start={start}&end={end}"
    for kind, name, index in ("call", "Call", passage.part.call), ("turn", "Message", passage.part.turn):
        if index is not None:
            label, address = f"{name} {index + 1}", f"{address}&{kind}={index + 1}#{kind}-{index + 1}"
    html = '<span class="pl-subtle"><a class="pl-link" href="{}">{}</a> {}</span>'
    return format_html(html, address, label, _marked(passage))


def asked_for(request: HttpRequest, transcript: Transcript | None) -> str:
    """Return the passage that such a link points to. The page cuts long texts, so it may show nowhere else."""
    if transcript is None or "start" not in request.GET:
        return ""
    start, end = number_in(request.GET, "start"), number_in(request.GET, "end")
    place = [number_in(request.GET, kind) - 1 if kind in request.GET else None for kind in ("call", "turn")]
    part = next((each for each in parts_of(transcript) if [each.call, each.turn] == place), None)
    return _marked(Passage(part, [(start, end)])) if part and start < end <= len(part.text) else ""


def _marked(passage: Passage) -> str:
    pieces = (format_html("<mark>{}</mark>", text) if is_marked else text for text, is_marked in passage.pieces())
    return format_html_join("", "{}", ((each,) for each in pieces))
