"""One test for all of them, because a server takes longer to start than to refuse."""

from tests.faults.excesses import EXCESSES, PAST_THE_BACKLOG, capped_server, fill_the_backlog
from tests.faults.traffic import count


def test_a_server_with_1_gb_refuses_each_excess_by_name_and_stores_nothing(tmp_path):
    with capped_server(tmp_path) as (live, client):
        family = live.children()
        for name, excess in EXCESSES.items():
            print(name)  # Shown if it fails.
            excess.check(excess.send(client, excess.body()))
        assert [count(live, table) for table in ("@run", "@procedure", "@attachment", "@trace")] == [0, 0, 0, 0]
        fill_the_backlog(live, client)
        PAST_THE_BACKLOG.check(PAST_THE_BACKLOG.send(client, PAST_THE_BACKLOG.body()))
        assert live.children() == family
        assert "Traceback" not in live.output
