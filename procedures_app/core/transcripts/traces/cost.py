"""A trace's time and tokens."""

from procedures_app.core.transcripts.cost import Cost
from procedures_app.core.transcripts.traces.spans import Span


def cost_of(spans: list[Span]) -> Cost:
    """Return a trace's duration and tokens.

    An outer span may repeat its children's tokens, so only the innermost count.
    """
    parents = {span.span_id: span.parent_id for span in spans}
    counted = [span for span in spans if span.tokens is not None]
    outer: set[str] = set()
    for span in counted:
        parent = span.parent_id
        while parent and parent not in outer:
            outer.add(parent)
            parent = parents.get(parent, "")
    timed = [span for span in spans if 0 < span.start <= span.end]
    return Cost(
        seconds=(max(span.end for span in timed) - min(span.start for span in timed)) / 1e9 if timed else None,
        tokens=sum(span.tokens or 0 for span in counted if span.span_id not in outer) if counted else None,
    )
