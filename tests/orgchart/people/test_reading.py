import pytest

from orgchart.errors import Invalid
from orgchart.people.reading import read_csv
from tests.orgchart.people.files import ANA, CLEAN, INPUTS, THREE, chart, load

TEXT = CLEAN.decode()
WESTERN = [
    "Raúl Ibáñez",
    "Hélène Lefèvre",
    "Hans Weiß",
    "Søren Kjær",
    "João Simões",
    "Seán Ó Sé",
    "Zoë O’Brien",
    "Anaïs",
]
SAVED = {
    "clean": CLEAN,
    "spreadsheet": (INPUTS / "spreadsheet.csv").read_bytes(),
    "marked": TEXT.encode("utf-8-sig"),
    "unicode text": TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": TEXT.replace(",", ";").encode("cp1252"),
    "carriage returns": TEXT.replace("\n", "\r"),
    "separator line": "sep=;\n" + TEXT.replace(",", ";"),
    "title that looks like a header": "Email\n\n" + TEXT,
    "quoted": "\n".join('"' + line.replace(",", '", "') + '"' for line in TEXT.splitlines()),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(team, owner, form):
    load(owner, SAVED[form])
    assert chart(team) == THREE


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in WESTERN),
        ("Иван Петров", "cp1251"),
        ("Ayşe Yılmaz", "cp1254"),
        ("Łukasz Nowak", "cp1250"),
        ("Jiří Dvořák", "cp1250"),
        ("Νίκος Παπαδόπουλος", "cp1253"),
    ],
)
def test_a_short_file_in_a_code_page_keeps_its_letters(name, encoding):
    assert read_csv(f"email,name\r\n{ANA},{name}\r\n".encode(encoding)).entries[0].name == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Łukasz Wałęsa", "cp1250"),
        ("山田 太郎", "cp932"),
        ("王伟", "gb18030"),
        ("尤瑪‧達陸", "cp950"),
        ("Šárka", "iso-8859-2"),
    ],
)
def test_a_code_page_can_be_named(name, encoding):
    assert read_csv(f"email,name\r\n{ANA},{name}\r\n".encode(encoding), encoding).entries[0].name == name


@pytest.mark.parametrize("named", ["", "utf-8", "UTF8", "utf-8-sig", "cp1250", "cp932", "windows-1252"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_unicode_file_is_read_as_such_whatever_is_named(saved, named):
    sheet = read_csv(f"name,email\nŁukasz Wałęsa,{ANA}\n".encode(saved), named)
    assert (sheet.entries[0].name, sheet.code_page_note("say so")) == ("Łukasz Wałęsa", "")


@pytest.mark.parametrize("name", ["Jan Kamiński", "Ivan Petrović"])
def test_a_file_whose_bytes_do_not_show_its_code_page_is_refused_with_both_readings(name):
    data = f"email,name\r\n{ANA},{name}\r\n".encode("cp1250")
    with pytest.raises(Invalid, match="name its code page") as refused:
        read_csv(data)
    assert f"'{name}' in Central European (cp1250)" in refused.value.message
    assert read_csv(data, "cp1250").entries[0].name == name


def test_a_file_that_is_not_in_the_named_encoding_is_refused_with_its_line():
    with pytest.raises(Invalid, match="line 2 is not utf-8"):
        read_csv(TEXT.encode("cp1252"), "utf-8")


def test_the_note_on_a_code_page_shows_a_few_names_with_different_letters():
    names = ["Bo", *["Ana Muñoz"] * 9, *WESTERN]
    note = read_csv("\n".join(["email,name", *(f"{ANA},{name}" for name in names)]).encode("cp1252")).code_page_note
    assert note("say so") == (
        "The file is not Unicode, and was read as Western European (cp1252). Check these names: "
        "Ana Muñoz; Raúl Ibáñez; Hélène Lefèvre; Hans Weiß; Søren Kjær. If they are wrong, say so."
    )
    assert read_csv(f"email,name\n{ANA},Ana".encode(), "cp1250").code_page_note("say so") == ""


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_at_the_end_of_a_long_file_is_read(encoding):
    text = "email,name\n" + "someone@example.com,Some One\n" * 10_000 + f"{ANA},Ana Muñoz\n"
    assert read_csv(text.encode(encoding)).entries[-1].name == "Ana Muñoz"


def test_the_managers_email_is_preferred_and_unread_columns_are_named():
    sheet = read_csv(f"Work Email,Manager,Manager's e-mail,Desk\nbo@example.com,Ana,{ANA},4".encode())
    assert (sheet.entries[0].manager, sheet.ignored_columns) == (ANA, ["Manager", "Desk"])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"PK\x03\x04abc", "workbook"),
        (bytes(range(256)) * 4, "as text"),
        (b"name,role\nAna,IC", "no column headed 'email'"),
        (b"email,role,Role\n", "two columns headed 'role'"),
        (b"email,name\na@example.com,Okafor, Cy", "Row 2 has more cells"),
        (b'email,name\na@example.com,"Cy\nb@example.com,Bo\n', "Row 2 .* quotation marks"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, words):
    with pytest.raises(Invalid, match=words):
        read_csv(data)
