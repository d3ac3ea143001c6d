"""The caller's procedures by name, a page at a time."""

from bisect import bisect_right

from orgchart.actor import Actor
from procedures_app.visibility import VisibleLibrary
from procedures_app.visibility.published_cache import Listing

_PAGE_SIZE = 200


def page_after(actor: Actor, cursor: str | None) -> tuple[list[Listing], str | None]:
    """Return a page of procedures and the cursor of the next page.

    The cursor is the page's last name, so a change between requests makes no page skip or repeat a procedure.
    """
    view = VisibleLibrary(actor)
    listings = view.remember("by name", lambda: sorted(view, key=lambda listing: listing.name))
    start = bisect_right(listings, cursor or "", key=lambda listing: listing.name)
    page = listings[start : start + _PAGE_SIZE]
    return page, page[-1].name if start + _PAGE_SIZE < len(listings) else None
