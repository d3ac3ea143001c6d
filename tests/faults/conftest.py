import pytest

from tests.live import Live


@pytest.fixture
def live(tmp_path):
    with Live(tmp_path) as live:
        live.run("team", "create", "acme")
        yield live
