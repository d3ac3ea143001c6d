"""What the client gives back. Keys that a later server adds are ignored."""

from typing import Any

from pydantic import BaseModel


class ProclibError(Exception):
    """The server refused. `fields` maps the path of each bad value to what is wrong with it."""

    def __init__(
        self, message: str, status: int = 0, code: str = "", fields: dict[str, list[str]] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.fields = status, code, fields or {}


class Unreachable(ProclibError):
    """The server is down, overloaded or too slow."""


class Listed(BaseModel):
    name: str
    trigger: str


class Index(BaseModel):
    prompt: str = ""
    procedures: list[Listed] = []
    tokens: int = 0
    omitted: int = 0
    stale: bool = False  # The server could not be asked.


class Procedure(BaseModel):
    name: str
    version: int
    document: dict[str, Any]
    prompt: str
    inputs: dict[str, Any] = {}
    warnings: list[dict[str, str]] = []
    stale: bool = False  # The server could not be asked, and no use was recorded.


class Match(Listed):
    score: float


class Matches(BaseModel):
    best: str | None
    matches: list[Match]


class RunStatus(BaseModel):
    id: str
    status: str
    reason: str = ""
