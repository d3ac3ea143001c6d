"""What runs share is the procedure, what varies is an input, and what is somebody's own stays out."""

import pytest

from procedures_app.core.documents.rendering import body, estimate_tokens
from tests.core.learning.write.drafting import call, drafted, run, shell, written


def certifying(host):
    make = f"openssl req -x509 -days 90 -keyout /etc/tls/server.key -subj /CN={host}"
    return run(f"Make a certificate for {host}", shell(make), shell("chmod 600 /etc/tls/server.key"))


def test_two_runs_tell_what_is_fixed_from_what_is_an_input():
    document = drafted([certifying("shop"), certifying("blog")])
    assert [step.details for step in document.steps] == [
        "The run executed `openssl req -x509 -days 90 -keyout /etc/tls/server.key -subj <subj>`.",
        "The run executed `chmod 600 /etc/tls/server.key`.",
    ]


def test_one_run_shows_only_its_flags():
    assert (
        drafted([certifying("shop")]).steps[0].details
        == "The run executed `openssl req -x509 -days <days> -keyout <keyout> -subj <subj>`."
    )


@pytest.mark.parametrize(
    ("command", "own"),
    [
        ("cp /home/jsolberg/notes.txt /srv/jsolberg/", "solberg"),
        ("aws s3 ls --profile quillon", "quillon"),
        ("aws sts assume-role --role-arn arn:aws:iam::123456789012:role/deploy", "123456789012"),
        ("notify --to ann@example.com", "ann@"),
        ("openssl req -subj '/CN=Ilse Varga'", "Varga"),
        ("tar -czf /srv/ingrid.tgz .", "ingrid"),
        ("mysql -u app -pmarmaladesky shop", "marmaladesky"),
        ("git commit -m 'For Varga'", "Varga"),
        ("wget https://x.example/staff/varga/file", "varga"),
    ],
)
def test_what_is_somebodys_own_stays_out_though_every_run_repeats_it(command, own):
    assert own not in drafted([run("Do the chore", shell(command), shell("make"))] * 4).stored_text()


def test_a_statement_keeps_its_shape_and_a_call_its_settings():
    def archiving(table, customer):
        query = f"DELETE FROM {table} WHERE state = 'closed' AND owner = '{customer}' AND age > 90"
        look = call("list_items", sort="oldest", per_page=100, since="2026-01-05 00:00:00", customer=customer)
        return run("Archive old rows", look, call("run_sql", sql=query))

    look, delete = drafted([archiving("orders", "Ilse"), archiving("carts", "Ilse")]).steps
    assert all(part in look.details for part in ('`sort="oldest"`', "`per_page=100`", "YYYY-MM-DD 00:00:00"))
    assert (
        delete.details
        == "The run executed `DELETE FROM <table> WHERE state = 'closed' AND owner = '<value>' AND age > 90`."
    )


def test_scripts_and_small_files_give_what_they_had_in_common():
    def converting(name):
        script = f"import geopandas as gpd\n{name} = gpd.read_file('{name}.json').to_crs('EPSG:4087')"
        settings = f"server {{\n  listen 8080;\n  server_name {name};\n}}"
        files = [
            call("Write", file_path=path, content=text)
            for path, text in ((f"{name}.py", script), ("/etc/site.conf", settings))
        ]
        return run("Publish the map", *files, shell(f"python {name}.py"))

    document = drafted([converting("roads"), converting("rivers")])
    assert "```\nserver {\n  listen 8080;\n  server_name <value>;\n}\n```" in document.steps[0].details
    assert "`geopandas`" in document.overview and "roads" not in body(document) and "rivers" not in body(document)


def test_a_draft_that_only_lists_tools_says_so_and_ranks_below_any_that_says_more():
    empty = written([run("Tidy up", call("get_list"), call("clear_list"))] * 50)
    telling = written([certifying("shop"), certifying("blog")])
    assert (empty.adds_nothing, telling.adds_nothing) == (True, False)
    assert 0 < empty.usefulness < telling.usefulness


def test_a_body_stays_under_two_thousand_tokens():
    lines = [
        f"tool{letter} " + " ".join(f"--option-{letter}{other} /etc/{other * 40}" for other in "ghijklmnopqrst")
        for letter in "abcdefghijklmnop"
    ]
    assert estimate_tokens(body(drafted([run("Do it all", *map(shell, lines))] * 2))) < 2_000
