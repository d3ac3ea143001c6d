import pytest

from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.transcripts.transcript import ToolCall, Transcript

CALLS = [
    ToolCall(
        tool="find_user",
        arguments={"first_name": "Ilse", "order_id": "#W1001"},
        result='{"name": "Ilse Varga", "email": "iv@example.com", "address": {"city": "Graz"}, "contact": "王小明"}',
    )
]


@pytest.mark.parametrize(
    ("asked", "general"),
    [
        ("Refund order W1001 for ilse varga in graz", "Refund order <id> for <name> in <city>"),
        ("Refund #W1001, $12.50, to a.b@example.org", "Refund <order_id>, <amount>, to <email>"),
        ("Ship it to 12 old mill road, 90210", "Ship it to <address>, <number>"),
        ("Kofi needs it, says Émile Okoro", "<name> needs it, says <name>"),
        ("hi my name is kofi okoro and i moved", "hi my name is <name> and i moved"),
        ("Call +1 555-123-2002 by 2026-01-31", "Call <phone> by <date>"),
        ("Fix /home/kofi/app.py, see https://x.example/kofi.", "Fix <path>, see <url>."),
        ("请给王小明退款", "请给<contact>退款"),
    ],
)
def test_a_request_keeps_its_meaning_and_loses_its_values(asked, general):
    assert Placeholders(Transcript(request=asked, tool_calls=CALLS)).generalise(asked) == general


@pytest.mark.parametrize(
    ("asked", "general"),
    [
        ("Refund the order for ZOE LEE", "Refund the order for <name>"),
        ("Refund Nguye\u0302\u0303n Thi\u0323 Ha\u0306\u0300ng today", "Refund <name> today"),
        ("Refund the order of O'Brien", "Refund the order of <name>"),
        ("Refund the order for 李小龙 and محمد علي", "Refund the order for <name> and <name>"),
        ("Refund the order for иван петров", "Refund the order for <name>"),
        ("refund the order for ingrid solberg", "refund the order for <name>"),
        ("refund the order for priya raghunathan", "refund the order for <name>"),
        ("refund the order for mark baker", "refund the order for <name>"),
        ("user kowalski is locked", "user <name> is locked"),
        (
            "Renew the SSL certificate on Monday, and tell GitHub",
            "Renew the SSL certificate on Monday, and tell GitHub",
        ),
        ("Roll back the \x1b[31mweb\x1b[0m release", "Roll back the web release"),
    ],
)
def test_names_go_in_any_case_and_script_and_ordinary_words_stay(asked, general):
    assert Placeholders(Transcript(request=asked)).generalise(asked) == general
