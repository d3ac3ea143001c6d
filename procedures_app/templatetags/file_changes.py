"""The template tag that shows what changed inside attached files."""

from typing import Any

from django import template

from orgchart.admin.current_team import actor_of
from procedures_app.core.documents.diffing import FileChange, compare_lines
from procedures_app.models import Attachment

register = template.Library()
_MOST_BYTES = 1024 * 1024  # In one comparison, counting both sides of every file.


@register.simple_tag(takes_context=True)
def with_differences(context: template.Context, files: list[FileChange]) -> list[dict[str, Any]]:
    """Give each file the `pieces` of its difference, or a `problem` that says why not. A removed one has neither."""
    team_id, room = actor_of(context["request"]).team_id, _MOST_BYTES
    shown = [file._asdict() for file in files]
    for file in shown:
        if not file["after"]:
            continue
        if (size := sum(file[side].size for side in ("before", "after") if file[side])) > room:
            file["problem"] = "There is too much to compare here."
        else:
            room -= size
            file |= _difference(team_id, FileChange(**file))
    return shown


def _difference(team_id: int, file: FileChange) -> dict[str, Any]:
    try:
        texts = [
            Attachment.content_of(team_id, each.sha256).decode() if each else "" for each in (file.before, file.after)
        ]
    except Attachment.DoesNotExist:
        return {"problem": "What is in it is not stored, so it cannot be compared."}
    except UnicodeDecodeError:
        texts = ["\0"]
    if any("\0" in text for text in texts):
        return {"problem": "It is not UTF-8 text, so it cannot be compared."}
    return {"pieces": compare_lines(*texts)}
