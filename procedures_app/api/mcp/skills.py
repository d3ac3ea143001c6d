"""Each procedure as a skill's folder of `skill://` resources. Reading one is a fetch, not a use."""

import mimetypes
import re
import threading
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from typing import Any
from urllib.parse import quote, unquote

from cachetools import LRUCache, cached

from orgchart.actor import Actor
from orgchart.errors import NotFound
from procedures_app.api.mcp.pages import page_after
from procedures_app.core.documents.attached_paths import problem_with
from procedures_app.core.formats.skills.skill_writing import front_matter, skill_text
from procedures_app.serving.fetch import body_of, fetch, fetch_file
from procedures_app.visibility import VisibleLibrary
from procedures_app.visibility.published_cache import Listing

EXTENSION = "io.modelcontextprotocol/skills"
TEMPLATES = [
    {
        "uriTemplate": "skill://{name}/{+path}",
        "name": "procedure",
        "description": "A procedure (the path SKILL.md) or one of its attached files.",
    }
]
_MAIN = "SKILL.md"
_URI = re.compile("skill://([^/]+)/(.+)")


def uri_of(name: str, path: str = _MAIN) -> str:
    return f"skill://{name}/{quote(path)}"


def list_skills(actor: Actor, cursor: str | None) -> dict[str, Any]:
    page, following = page_after(actor, cursor)
    return _paged({"skills": [_skill(listing) for listing in page]}, following)


def get_skill(actor: Actor, uri: str) -> dict[str, Any]:
    name, path = _read_uri(uri)
    if path != _MAIN:
        raise NotFound(f"A skill's URI is skill://NAME/{_MAIN}.")
    return {"skill": _skill(VisibleLibrary(actor).get(name))}


def list_resources(actor: Actor, cursor: str | None) -> dict[str, Any]:
    page, following = page_after(actor, cursor)
    resources = []
    for listing in page:
        skill = _skill(listing)
        for file in skill["resources"]:
            path = _read_uri(file["uri"])[1]
            resource = {"uri": file["uri"], "name": f"{listing.name}/{path}", "size": file["size"], **_type_of(path)}
            if path == _MAIN:
                resource |= {"name": listing.name, "description": skill["frontmatter"]["description"]}
            resources.append(resource)
    return _paged({"resources": resources}, following)


def read_resource(actor: Actor, uri: str) -> dict[str, Any]:
    name, path = _read_uri(uri)
    content = skill_text(fetch(actor, name).document).encode() if path == _MAIN else fetch_file(actor, name, path)
    return {"contents": [{"uri": uri, **_type_of(path), **_text_or_blob(content)}]}


# Cached by the version's hash, as its text never changes. The caller's access to the listing is already checked.
@cached(
    LRUCache(8 * 1024 * 1024, getsizeof=lambda skill: len(repr(skill))),
    key=lambda listing: listing.sha256,
    lock=threading.Lock(),
)
def _skill(listing: Listing) -> dict[str, Any]:
    guidance = body_of(listing).document
    text = skill_text(guidance).encode()
    files = [(_MAIN, sha256(text).hexdigest(), len(text))]
    files += [(file.path, file.sha256, file.size) for file in guidance.files if not problem_with(file.path)]
    resources = [
        {"uri": uri_of(listing.name, path), "digest": f"sha256:{digest}", "size": size} for path, digest, size in files
    ]
    return {"uri": uri_of(listing.name), "frontmatter": front_matter(guidance), "resources": resources}


def _read_uri(uri: str) -> tuple[str, str]:
    parts = _URI.fullmatch(uri)
    if parts is None:
        raise NotFound(f"No such resource. A procedure is at skill://NAME/{_MAIN}.")
    return parts[1], unquote(parts[2])


def _paged(result: dict[str, Any], following: str | None) -> dict[str, Any]:
    return result if following is None else {**result, "nextCursor": following}


def _type_of(path: str) -> dict[str, str]:
    # Older Pythons do not know Markdown. With the slash, a name such as "data:x" is not read as a URL.
    kind = "text/markdown" if path.lower().endswith(".md") else mimetypes.guess_type(f"/{path}")[0]
    return {"mimeType": kind} if kind else {}


def _text_or_blob(content: bytes) -> dict[str, str]:
    """Return the content as text if encoding that text gives the same bytes back, or else as base64.

    The digest must match either way.
    """
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return {"text": content.decode()}
    return {"blob": b64encode(content).decode()}
