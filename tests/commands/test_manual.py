import re

from docs import commands
from tests.needs import ROOT

MANUAL = (ROOT / "docs/configuration.md").read_text()
PAGES = sorted((ROOT / "docs").glob("*.md"))
READ_FROM_THE_ENVIRONMENT = re.compile(r'\b(?:env|os\.environ|environment|text)(?:\.\w+)?[(\[]\s*"([A-Z][A-Z_]+)"')


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links_in(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_setting_is_in_the_manual():
    sources = [path for package in ("proclib", "procedures_app", "orgchart") for path in (ROOT / package).rglob("*.py")]
    names = {name for path in sources for name in READ_FROM_THE_ENVIRONMENT.findall(path.read_text())}
    assert {"PROCLIB_HOME", "DATABASE_URL"} <= names
    set_for_libraries = {"DJANGO_SETTINGS_MODULE", "CELERY_SKIP_CHECKS", "MALLOC_ARENA_MAX"}
    assert {name for name in names if f"`{name}`" not in MANUAL} == set_for_libraries


def test_the_command_reference_is_what_the_commands_say_of_themselves():
    assert "- `--port PORT`: The port (default: 8000)." in commands.reference()
    assert commands.PAGE.read_text() == commands.reference(), "Run `python -m docs.commands`."


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page.name, *link) for page in [ROOT / "README.md", *PAGES] for link in links_in(page)]
    anchors = {page: anchors_in(page) for page in PAGES}
    assert ("README.md", ROOT / "docs/benchmarks.md", "lessons") in links
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors[link[1]])] == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    assert {page for page, _ in links_in(contents)} == set(PAGES) - {contents}
