"""Projects and guides in exports and imports."""

import pytest
from skills_ref import validate

from orgchart.agents import create_agent
from procedures_app.core.documents.rendering import body
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.pin import pin
from procedures_app.lifecycle.publish import publish
from procedures_app.models import Procedure, Project, ProjectName
from procedures_app.transfer.exporting import export_folder, export_zip
from procedures_app.transfer.importing import import_paths, import_uploads
from tests.cast import attached, document
from tests.commands.calling import proclib
from tests.transfer.files import contents, proc, skill, written

PROJECTS = [None, "shop", "shared", "größe 2", "acme/shop", "acme:shop", "..", "語" * 100]
GUIDE = {"name": "guide", "description": "How.", "rules": ["Add a changeset."], "pitfalls": ["Run `bun install`."]}
INSTRUCTIONS = (
    "# Shop\n\n<!-- Keep short. -->\nUse `bun`.\n\n## Build\n\n```sh\n# not a heading\nbun run build\n```\n\n"
    "### Deep\n\n| a | b |\n|---|---|\n\n## Rules\n\n- No `any`.\n\n## Pitfalls\n\n- Größe."
)


def live(actor, draft, **place):
    return publish(actor, create(actor, draft, **place).pk, 1)


def library(actor):
    rows = Procedure.objects.filter(team=actor.team_id)
    return set(rows.values_list("project__name", "agent__name", "kind", "pinned", "state", "draft_text"))


def places():
    return set(Procedure.objects.filter(state="published").values_list("project__name", "name"))


@pytest.mark.parametrize("format", ["proc", "skill"])
def test_a_round_trip_keeps_each_projects_namesake_its_kind_and_its_pin(owner, outsider, tmp_path, format):
    create_agent(owner, "sales")
    for project in PROJECTS:
        files = [attached(owner, "a/b.txt", str(project).encode())]
        live(owner, document(files=files), project=project)
        live(owner, document(), project=project, agent="sales")
        pin(owner, live(owner, GUIDE, project=project, kind="guide").pk, True)
    export_folder(owner, tmp_path / "first", format=format)
    report = import_paths(outsider, [tmp_path / "first"], publish=True, prune=True)
    assert (report.counts["new"], report.warnings, report.passed_over) == (3 * len(PROJECTS), [], [])
    assert library(outsider) == library(owner)
    export_folder(outsider, tmp_path / "second", format=format)
    assert contents(tmp_path / "second") == contents(tmp_path / "first")
    assert [validate(main.parent) for main in tmp_path.glob("first/**/project=shop/*/guide/SKILL.md")] in ([], [[]])
    again = import_uploads(owner, [("all.zip", export_zip(outsider, format=format)[0])], publish=True, prune=True)
    assert (again.counts["unchanged"], again.pruned, again.settings) == (3 * len(PROJECTS), [], [])
    other = export_folder(owner, tmp_path / "first", format={"proc": "skill", "skill": "proc"}[format])
    assert (len(other.removed), other.warnings) == (4 * len(PROJECTS), [])


@pytest.mark.parametrize("given", ["project=shop", "project=shop/shared"])
def test_one_projects_folder_prunes_only_that_project(owner, tmp_path, given):
    for project in (None, "shop", "blog"):
        live(owner, document("a"), project=project)
        live(owner, document("b"), project=project)
    export_folder(owner, tmp_path)
    (tmp_path / "procedures/project=shop/shared/b.proc").unlink()
    report = import_paths(owner, [tmp_path / "procedures" / given], publish=True, prune=True)
    assert [each.full_name for each in report.pruned] == ["project=shop/shared/b"]


def test_the_option_puts_every_file_in_one_project_and_prunes_no_other(owner, tmp_path):
    live(owner, document("mine"))
    files = {"_library.yaml": b"pinned: []", "shared/a.proc": proc("a", more="project: blog")}
    proclib("import", written(tmp_path, files), "--team", "acme", "--project", "Shop", "--publish", "--prune")
    assert places() == {(None, "mine"), ("shop", "a")}


def test_files_that_name_a_project_as_it_once_was_still_find_their_procedures(team, owner):
    pin(owner, live(owner, document(), project="shop").pk, True)
    exported, before = export_zip(owner)[0], places()
    Project.objects.update(name="store")
    ProjectName.objects.create(team=team, name="store", project=Project.objects.get())
    report = import_uploads(owner, [("all.zip", exported)], publish=True, prune=True)
    assert (report.results[0].project, report.counts["unchanged"], report.settings) == ("store", 1, [])
    assert len(places()) == len(before)


@pytest.mark.parametrize(
    ("more", "told"), [("kind: recipe", "Use workflow or guide"), ("kind: guide", "is a workflow")]
)
def test_a_wrong_kind_is_refused(owner, more, told):
    live(owner, document("refund"))
    assert told in import_uploads(owner, [("a.proc", proc(more=more))]).results[0].error


def test_a_strict_export_folds_rules_into_a_step_and_names_the_guide_that_it_skips(owner, tmp_path):
    live(owner, GUIDE, kind="guide")
    live(owner, GUIDE | {"name": "habits"}, project="shop")
    assert export_folder(owner, tmp_path, strict=True).left_out == [
        "shared/guide: a strict file cannot hold its kind, guide."
    ]
    assert "- Add a changeset." in (tmp_path / "procedures/project=shop/shared/habits.proc").read_text()


@pytest.mark.parametrize("format", ["proc", "skill"])
@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_a_repositorys_instructions_become_its_guide_word_for_word(owner, outsider, tmp_path, name, format):
    path = written(tmp_path, {name: ("\ufeff" + INSTRUCTIONS + "\n").replace("\n", "\r\n").encode()}) / name
    [result] = import_paths(owner, [path], project="Shop", publish=True).results
    assert (result.full_name, result.kind, result.warnings) == ("project=shop/shared/shop-guide", "guide", [])
    guide = Procedure.objects.get().canonical.document
    assert guide.overview == INSTRUCTIONS and body(guide).endswith(INSTRUCTIONS.partition("\n\n")[2] + "\n")
    import_uploads(outsider, [("all.zip", export_zip(owner, format=format)[0])], publish=True)
    assert library(outsider) == library(owner)


def test_instructions_join_the_projects_guide_which_keeps_its_published_lessons(owner):
    live(owner, GUIDE, project="shop", kind="guide")
    files = [("AGENTS.md", b"One."), ("CLAUDE.md", b"Two. See @docs/more.md")]
    [result] = import_uploads(owner, files, project="shop", publish=True).results
    guide = Procedure.objects.get().canonical.document
    assert (guide.name, guide.overview, guide.rules) == ("guide", "One.\n\nTwo. See @docs/more.md", GUIDE["rules"])
    assert result.warnings == ["It includes docs/more.md, whose text is not read in.", "CLAUDE.md is joined to it."]
    assert import_uploads(owner, files, project="shop", publish=True).counts["unchanged"] == 1


def test_instructions_among_other_files_make_no_guide(owner, tmp_path):
    files = {"AGENTS.md": b"One.", "a/SKILL.md": skill("a"), "a/CLAUDE.md": b"Two."}
    for report in (import_paths(owner, [written(tmp_path, files)]), import_uploads(owner, files.items())):
        assert [each.name for each in report.results] == ["a"]
        assert [each.reason for each in report.passed_over] == ["To make it a guide, import it by itself."]
    assert [file.path for file in Procedure.objects.get().draft.files] == ["CLAUDE.md"]
