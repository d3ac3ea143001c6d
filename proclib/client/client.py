import copy
import json
import logging
import os
import time
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import quote

import httpx
from pydantic_core import to_json

from proclib.client import tools
from proclib.client.answers import Index, Matches, Procedure, ProclibError, RunStatus, Unreachable
from proclib.client.copies import Copies, Key

_log = logging.getLogger("proclib.client")


class Client:
    """Safe to share between threads. `url` and `token` default to PROCLIB_URL and PROCLIB_TOKEN.

    `person` and `agent` need a token with the permission `delegate`. While the server is down, the last copy of an
    index or a procedure is served for at most `max_stale` seconds after the server last confirmed it.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        person: str | None = None,
        agent: str | None = None,
        timeout: float = 2,
        max_stale: float = 3600,
    ) -> None:
        url, token = url or os.environ.get("PROCLIB_URL"), token or os.environ.get("PROCLIB_TOKEN")
        if not url or not token:
            raise ValueError("Give the server's url and a token, or set PROCLIB_URL and PROCLIB_TOKEN.")
        if not url.startswith(("http://", "https://")):
            raise ValueError("The server's url must start with http:// or https://.")
        headers = {"Authorization": f"Bearer {token.strip()}", "Content-Type": "application/json"}
        self._http = httpx.Client(base_url=f"{url.rstrip('/')}/api/v1", headers=headers, timeout=timeout)
        self._person, self._agent, self._max_stale, self._copies = person, agent, max_stale, Copies()

    def acting_for(self, person: str | None = None, *, agent: str | None = None) -> Self:
        """A client for another person or agent, with the same connections. What is not named stays as it is."""
        other = copy.copy(self)
        other._person, other._agent = person or self._person, agent or self._agent
        return other

    def index(self, budget: int | None = None) -> Index:
        """Its `prompt` goes in the system prompt. Empty when the server is down and no copy is recent enough."""
        try:
            index = Index(**self._kept("/index" if budget is None else f"/index?budget={budget}"))
        except Unreachable as error:
            _log.warning("The index is empty for now: %s", error)
            return Index(stale=True)
        if not index.stale and not index.omitted:
            listed = {self._key(_path_of(each.name)) for each in index.procedures}
            self._copies.drop(
                lambda key: self._is_own(key) and key.path.startswith("/procedures/") and key not in listed
            )
        return index

    def fetch(self, name: str) -> Procedure:
        """Read a procedure without recording a use."""
        return Procedure(**self._kept(_path_of(name)))

    def invoke(self, name: str, inputs: Mapping[str, Any] | None = None, *, run_id: str | None = None) -> Procedure:
        """Load a procedure in order to follow it. Give the `run_id` that you will report the run under."""
        data = self._kept(_path_of(name), invoke={"inputs": inputs, "run_id": run_id})
        return Procedure(**{"inputs": inputs or {}, **data})

    def file(self, name: str, path: str) -> bytes:
        """One of a procedure's attached files."""
        return self._send("GET", f"{_path_of(name)}/files/{'/'.join(map(_segment, path.split('/')))}").content

    def match(self, request: str, limit: int = 5) -> Matches:
        return Matches(**_json(self._send("POST", "/match", {"request": request, "limit": limit})))

    find_procedure = match

    def report(self, run: Mapping[str, Any], *, raise_errors: bool = False) -> RunStatus | None:
        """Send a run. Its messages may be a provider SDK's own objects. A failure is logged and gives None."""
        return self._tell("/runs", run, raise_errors)

    def label(self, run_id: str, success: bool, *, raise_errors: bool = False) -> RunStatus | None:
        """Give or correct a run's outcome. A failure is logged and gives None."""
        return self._tell(f"/runs/{_segment(run_id)}/outcome", {"success": success}, raise_errors)

    def openai_tools(self) -> list[dict[str, Any]]:
        """For the Chat Completions API."""
        return [{"type": "function", "function": tool} for tool in tools.definitions()]

    def openai_responses_tools(self) -> list[dict[str, Any]]:
        return [{"type": "function", "strict": False, **tool} for tool in tools.definitions()]

    def anthropic_tools(self) -> list[dict[str, Any]]:
        return [{"input_schema": tool.pop("parameters"), **tool} for tool in tools.definitions()]

    def handle(self, tool: str, arguments: Mapping[str, Any] | str, *, run_id: str | None = None) -> str | None:
        """The result of a model's call to one of those tools, errors included, as text. None for any other tool."""
        needed = {each["name"]: each["parameters"]["required"][0] for each in tools.definitions()}.get(tool)
        if needed is None:
            return None
        try:
            given = json.loads(arguments) if isinstance(arguments, str) else arguments
            if not isinstance(given, Mapping) or not isinstance(given.get(needed), str):
                return f"Error: give `{needed}` as text."
            if tool == "find_procedure":
                return self.match(given["request"]).model_dump_json()
            procedure = self.invoke(given["name"], given.get("inputs"), run_id=run_id)
        except (ProclibError, ValueError) as error:
            return f"Error: {error}"
        return "\n".join([procedure.prompt, *(f"Note: {each['message']}" for each in procedure.warnings)])

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _tell(self, path: str, body: Mapping[str, Any], raise_errors: bool) -> RunStatus | None:
        try:
            return RunStatus(**_json(self._send("POST", path, body)))
        except Exception as error:
            if raise_errors:
                raise
            _log.warning("A run was not reported: %s", error)
            return None

    def _kept(self, path: str, invoke: dict[str, Any] | None = None) -> dict[str, Any]:
        key = self._key(path)
        known = self._copies.get(key)
        try:
            if invoke is None:
                response = self._send("GET", path, etag=known.etag if known else None)
            else:
                response = self._send("POST", f"{path}/invoke", invoke)
            data = known.data if known and response.status_code == 304 else _json(response)
        except Unreachable:
            if known is None or time.time() - known.confirmed_at > self._max_stale:
                raise
            return {**copy.deepcopy(known.data), "stale": True}
        except ProclibError as error:
            if error.status == 404:
                self._copies.drop(lambda each: each == key)
            raise
        lasting = {name: value for name, value in data.items() if name not in ("inputs", "warnings")}
        self._copies.keep(key, lasting, response.headers.get("ETag"))
        return copy.deepcopy(data)

    def _send(self, method: str, path: str, body: Any = None, etag: str | None = None) -> httpx.Response:
        headers = {"X-Proclib-Person": self._person, "X-Proclib-Agent": self._agent, "If-None-Match": etag}
        content = None if body is None else to_json(body, fallback=str)
        try:
            given = {name: value for name, value in headers.items() if value}
            response = self._http.request(method, path, content=content, headers=given)
        except httpx.RequestError as error:
            raise Unreachable(f"The procedure library could not be reached ({type(error).__name__}).") from error
        status = response.status_code
        if response.is_success or status == 304:
            return response
        if status == 401 or (status == 403 and not path.startswith("/runs")):  # Lacking `report` says nothing of `use`.
            self._copies.drop(lambda key: status == 401 or self._is_own(key))
        try:
            problem = response.json()["error"]
            details = (problem["message"], status, problem["code"], problem["fields"])
        except (ValueError, LookupError, TypeError):
            details = (f"The procedure library answered {status}.", status, "", {})
        raise (Unreachable if status >= 500 or status == 429 else ProclibError)(*details)

    def _key(self, path: str) -> Key:
        return Key(self._person, self._agent, path)

    def _is_own(self, key: Key) -> bool:
        return key == self._key(key.path)


def _json(response: httpx.Response) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        raise Unreachable("Something other than the procedure library answered.") from None


def _path_of(name: str) -> str:
    return f"/procedures/{_segment(name)}"


def _segment(text: str) -> str:
    """A model chooses names, so one must never reach another route: a server decodes %2F before it routes."""
    return quote(text.replace("/", " "), safe="", errors="replace").replace(".", "%2E")
