import pytest

from procedures_app.core.search.query import queries_for
from procedures_app.core.transcripts.transcript import Transcript


def marked(typed, result):
    transcript = Transcript.model_validate({"tool_calls": [{"tool": "run", "result": result}]})
    query = next((each for each in queries_for(typed) if each.is_in(transcript)), None)
    return query and [text for text, is_marked in query.passage_in(transcript).pieces() if is_marked]


@pytest.mark.parametrize(
    ("typed", "result", "shown"),
    [
        ("cafe", "Straße to the CAFÉ.", "CAFÉ"),
        ("CAFÉ", "a cafe\u0301 here", "café"),
        ("strasse", "ﬁne Straße 4", "Straße"),
        ("lodz", "Łódź", "Łódź"),
        ("ошибка", "ОШИБКА: нет", "ОШИБКА"),
        ("istanbul", "İSTANBUL", "İSTANBUL"),
        ("接続", "データベース接続に失敗", "接続"),
        ("오류", "연결 오류가 발생", "오류"),
        ("किताब", "कुतुब और किताब।", "किताब"),
        ("ज़रूरी", "यह जरूरी है", "जरूरी"),
        ("ข้อมูล", "ไม่พบข้อมูลนี้", "ข้อมูล"),
        ("ERR_PNPM_NO_LOCKFILE", "x ERR_PNPM_NO_LOCKFILE y", "ERR_PNPM_NO_LOCKFILE"),
        ("app/main.go:12", "at /srv/app/main.go:12:3", "app/main.go:12"),
        ("C:\\new\\table", "in C:\\new\\table now", "C:\\new\\table"),
        ("error TS2307:", "\x1b[31merror\x1b[0m TS2307: no", "error TS2307"),
        ("Échec", '{"log": "one\\n\\u00c9chec and cut sh', "Échec"),
        ('"status": "failed"', {"job": {"status": "failed"}}, "status: failed"),
        ('NOT "a OR* (b', "not a or b", "not a or b"),
    ],
)
def test_text_is_found_as_typed_in_any_case_and_without_accents(typed, result, shown):
    assert marked(typed, result) == [shown]


def test_keywords_may_stand_apart_but_an_identifier_or_a_quote_may_not():
    result = "get_order, then order_details"
    assert marked("details get", result) == ["get", "details"]
    assert [marked(each, result) for each in ("get_order_details", '"details get"', "ord", "?!")] == [None] * 4


@pytest.mark.parametrize(("typed", "result"), [("दिन", "दान"), ("कल", "कली"), ("ดี", "ดู"), ("ปา", "ป่า")])
def test_a_word_with_other_vowel_signs_is_another_word(typed, result):
    assert (marked(typed, result), marked(result, result)) == (None, [result])


def test_a_passage_is_short_and_is_cut_around_its_mark():
    transcript = Transcript(request="hay " * 500 + "needle" + " hay" * 500)
    text = "".join(text for text, _ in queries_for("needle")[0].passage_in(transcript).pieces())
    assert text[0] == text[-1] == "…" and "needle" in text and len(text) < 250
