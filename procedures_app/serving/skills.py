"""The procedures that a caller may use, as the files of skills. Reading one is a fetch, not a use."""

import json
import threading
from hashlib import sha256
from typing import Any

from cachetools import LRUCache, cached

from orgchart.actor import Actor
from orgchart.models import Team
from procedures_app.core.documents.attached_paths import problem_with
from procedures_app.core.formats.skills.skill_writing import SYNCED_PATHS, synced_skill
from procedures_app.serving.fetch import body_of, fetch, fetch_file
from procedures_app.serving.index import by_priority
from procedures_app.visibility import VisibleLibrary
from procedures_app.visibility.published_cache import Listing


def list_skills(actor: Actor, *, verbatim: bool = False) -> list[dict[str, Any]]:
    """List every procedure that the caller may use as a skill, with what `sync` needs to choose among them."""
    library = VisibleLibrary(actor)
    in_projects = library.names_in_projects()
    skills = [
        _skill(each, verbatim)
        | {"rank": rank, "essential": each.is_guide or each.pinned}
        | ({"project": actor.project} if each.project_id else {"overridden": each.name in in_projects})
        for rank, each in enumerate(by_priority(actor.team_id, list(library)), 1)
    ]
    return sorted(skills, key=lambda each: each["name"])


def audience_key(actor: Actor) -> str:
    """Return the key by which `sync` knows its own skills in a folder. A renewed token gets the same one."""
    slug = Team.objects.values_list("slug", flat=True).get(pk=actor.team_id)
    return sha256(json.dumps([slug, actor.person, actor.agent, actor.project]).encode()).hexdigest()[:16]


def skill_file(actor: Actor, name: str, path: str, *, verbatim: bool = False) -> bytes:
    if path not in SYNCED_PATHS:
        return fetch_file(actor, name, path)
    body = fetch(actor, name)
    texts = synced_skill(body.document, body.version, verbatim=verbatim).texts
    return texts[path].encode() if path in texts else fetch_file(actor, name, path)


# Cached, because a version never changes. The caller's access to the listing is already checked.
@cached(
    LRUCache(8 * 1024 * 1024, getsizeof=lambda skill: len(repr(skill))),
    key=lambda listing, verbatim: (listing.sha256, listing.number, verbatim),
    lock=threading.Lock(),
)
def _skill(listing: Listing, verbatim: bool) -> dict[str, Any]:
    document = body_of(listing).document
    skill = synced_skill(document, listing.number, verbatim=verbatim)
    contents = {path: text.encode() for path, text in skill.texts.items()}
    files = [{"path": path, "sha256": sha256(data).hexdigest(), "size": len(data)} for path, data in contents.items()]
    files += [file.model_dump() for file in document.files if not problem_with(file.path) and file.path not in contents]
    about = {"name": listing.name, "version": listing.number, "folder": skill.name}
    return about | {"description_length": len(skill.listed), "files": files}
