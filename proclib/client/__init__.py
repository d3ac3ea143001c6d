"""The Python client of a Procedure Library server. See docs/connecting-an-agent.md."""

from proclib.client.answers import Index, Listed, Match, Matches, Procedure, ProclibError, RunStatus, Unreachable
from proclib.client.client import Client

__all__ = ["Client", "Index", "Listed", "Match", "Matches", "Procedure", "ProclibError", "RunStatus", "Unreachable"]
