import re
import zipfile
from dataclasses import replace
from io import BytesIO

import pytest
from skills_ref import validate

from orgchart.agents import create_agent
from orgchart.errors import Invalid
from procedures_app.core.documents.document import parse_document
from procedures_app.lifecycle.create import create
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure
from procedures_app.transfer.exporting import export_folder, export_zip
from procedures_app.transfer.importing import import_paths, import_uploads
from tests.cast import attached, document, learned_draft, published
from tests.needs import shared
from tests.transfer.files import proc


def library(actor):
    return set(Procedure.objects.filter(team=actor.team_id).values_list("agent__name", "draft_text"))


@pytest.mark.parametrize("format", ["proc", "skill"])
def test_another_team_gets_the_same_library_from_an_export(owner, outsider, format):
    create_agent(owner, "sales")
    published(owner, scope="org", examples=["Pay me"], files=[attached(owner, "a/b.proc", b"\xff\0")])
    published(owner, agent="sales")
    import_uploads(outsider, [("all.zip", export_zip(owner, format=format)[0])])
    assert library(outsider) == library(owner)


def test_drafts_are_exported_only_on_request_and_strict_names_what_it_skips(owner):
    create(owner, document("draft"))
    published(owner, "narrow", scope="org")
    assert [export_zip(owner, drafts=drafts)[1].exported for drafts in (False, True)] == [1, 2]
    report = export_zip(owner, strict=True)[1]
    assert (report.exported, report.left_out) == (0, ["shared/narrow: a strict file cannot hold its scope, org."])


def test_a_draft_that_quotes_runs_is_neither_exported_nor_previewed_for_a_role_that_may_not_read_them(owner):
    learned_draft(owner.team_id, None, parse_document(document("okonkwo", examples=["Refund Ada Okonkwo"])))
    edited = edit(owner, published(owner).pk, 1, {"examples": ["Refund Ada Okonkwo"]}, quotes_runs=True)
    editor = replace(owner, team_role="editor", reads_runs=False)
    content, report = export_zip(editor, drafts=True)
    with zipfile.ZipFile(BytesIO(content)) as archive:
        everything = str({name: archive.read(name) for name in archive.namelist()})
    assert (report.exported, len(report.left_out)) == (1, 2) and "okonkwo" not in everything.lower()
    [result] = import_uploads(editor, [("a.proc", proc(edited.name))], overwrite=True, dry_run=True).results
    assert "withheld" in result.error and "Okonkwo" not in str(result.replacement)
    assert export_zip(owner, drafts=True)[1].left_out == []


def test_an_export_never_writes_through_a_link(owner, tmp_path):
    published(owner)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "procedures").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Invalid, match="link"):
        export_folder(owner, tmp_path)
    assert not any((tmp_path / "elsewhere").iterdir())


def body_lines(path):
    body = re.sub(r"\A---\n.*?\n---\n", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    return [words for line in body.split("\n") if (words := line.lstrip("#").strip())]


def other_files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != "SKILL.md"]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.mark.parametrize(("collection", "count"), [("business", 188), ("irregular", 49)])
def test_real_skills_import_and_export_with_nothing_lost(owner, tmp_path, collection, count):
    source = shared(f"data/skills/{collection}")
    results = import_paths(owner, [source]).results
    assert [result.status for result in results] == ["new"] * count
    export_folder(owner, tmp_path, format="skill", drafts=True)
    for result in results:
        original, exported = source / result.path, tmp_path / "procedures/shared" / result.name
        assert validate(exported) == []
        assert other_files(exported) == other_files(original.parent)
        if collection == "business":
            lines = body_lines(exported / "SKILL.md")
            assert [line for line in lines if line != "Follow these instructions"] == body_lines(original)
    assert import_paths(owner, [tmp_path]).counts["unchanged"] == count
