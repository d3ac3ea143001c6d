import pytest

from tests.contract.interfaces import GraphQL, Mcp, Rest


@pytest.fixture(params=[Rest, GraphQL, Mcp])
def interface(request):
    return request.param


@pytest.fixture
def caller(interface, owner):
    """`caller("use", person=..., agent=...)` has a new token of the team, and speaks the interface under test."""
    return lambda can="use", **binding: interface(owner, can, **binding)
