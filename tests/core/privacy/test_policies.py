"""What lessons and drafts hide, and what they keep. The people are made up."""

import pytest

from procedures_app.core.masking.literals import command_form, is_a_setting, literal
from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.privacy.policies import BRIEF
from procedures_app.core.transcripts.transcript import ToolCall, Transcript, Turn

NO_RUN = Placeholders(Transcript())
HARMLESS = [
    "doppler run -- bun test",
    "cd api && doppler secrets download",
    "zsh: doppler: command not found",
    "export DOPPLER_CONFIG=dev TRAVIS_BRANCH=main",
    "bun add @garcia/router@1.2.0-rc.next react@latest",
    "pip install app[mysql] numpy==1.26.4.1",
    "git clone git@github.com:acme/shop.git",
    "go get github.com/go-git/go-git/v6/plumbing golang.org/x/crypto/ssh",
    "TZ=Europe/Paris make -C packages/doppler/src",
    "make --euler-steps 4",
    "chmod 0600 key.pem",
    "openssl genrsa -out key.pem 2048",
    "ssh-keygen -t ed25519 && openssl ecparam -name prime256v1",
    "NODE_OPTIONS=--max-old-space-size=1048576 node a.js --timeout 600000",
    "convert -size 1920 1080 logo@2x.png",
    "PYTHONIOENCODING=utf-8 iconv -f latin-1 -t windows1252",
    "rustup default nightly-2026-01-05",
    "vim packages/chkit-codegen/src/clients/supabase/index.ts src/home/hero.tsx",
    "pytest tests/cases/alter-table docs/clients/getting-started.md",
]
SENTENCES = [
    "Always use `doppler run` for anything that needs secrets",
    "Use Vitest, not Jest, and never add @ts-ignore or @deprecated",
    "Keep in mind we deploy on Fridays only, and use Doppler.",
    "Thanks, Vitest works. Write the schemas for Zod, and I'm Using Kysely",
    "Bitte für jede Änderung ein Changeset anlegen",
    "提交之前先运行测试",
]


@pytest.mark.parametrize("text", HARMLESS + SENTENCES)
def test_a_lesson_keeps_what_makes_it_useful(text):
    assert NO_RUN.quote(text) == text


@pytest.mark.parametrize("text", HARMLESS)
def test_a_draft_keeps_what_is_nobodys(text):
    assert literal(text, NO_RUN) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ls cases/okonkwo-adaeze/", "ls cases/<name>/"),
        ("ls cases/2026/okonkwo/notes.md", "ls cases/2026/<name>/notes.md"),
        ("cat clients/maria_garcia/tax.pdf", "cat clients/<name>/tax.pdf"),
        ("cat /srv/app/clients/mark-baker/a.txt", "cat /srv/app/clients/<name>/a.txt"),
        (r"type D:\Patients\OkonkwoAdaeze\scan.png", r"type D:\Patients\<name>\scan.png"),
        ("open out/okonkwo_adaeze_invoice.pdf", "open out/<name>_invoice.pdf"),
        ("python clients/okonkwo-adaeze/report.py", "python clients/<name>/report.py"),
        ("ls /var/lib/crm/clients/okonkwo-adaeze", "ls /var/lib/crm/clients/<name>"),
        ("cd /Users/adaeze/shop", "cd <home>/shop"),
        (r"cd C:\Users\Adaeze Okonkwo\shop", r"cd <home>\shop"),
        ("ls projects/-Users-adaeze-shop", "ls projects/<home>-shop"),
        ("mail o'brien@163.com or +44 20 7946 0958", "mail <email> or <number>"),
        ("Ask Adaeze first, or @okonkwo", "Ask <name> first, or @<name>"),
        ("hi Adaeze, get approval from Okonkwo", "hi <name>, get approval from <name>"),
        ("Say it was reviewed by Oluwaseun", "Say it was reviewed by <name>"),
        ("API_TOKEN=[REDACTED] mysql -pabc123 shop", "API_TOKEN=<secret> mysql -p<secret> shop"),
        ("curl https://x.example/search?who=adaeze", "curl https://x.example/search?<query>"),
        ("git show 3f9a1c7e", "git show <id>"),
    ],
)
def test_what_is_a_persons_is_hidden(text, shown):
    assert NO_RUN.quote(text) == shown
    assert literal(text, NO_RUN) in (shown, shown.removeprefix("Ask "))


def test_a_program_that_the_run_ran_is_never_a_name():
    run = Placeholders(Transcript(tool_calls=[ToolCall(tool="Bash", arguments={"command": "doppler run -- make"})]))
    assert command_form("doppler run", ["doppler", "run", "--", "make"], run) == ["doppler", "run", "--", "make"]
    assert run.quote("Doppler Error: no project, said Garcia") == "Doppler Error: no project, said <name>"
    assert run.generalise("set up doppler for garcia") == "set up doppler for <name>"


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"turns": [Turn(role="assistant", text="Hello Adaeze! What can I do?", calls_before=0)]},
        {"tool_calls": [ToolCall(tool="Bash", result="Author: A. O. <adaeze.o@example.com>, kysely@kysely.dev")]},
        {"tool_calls": [ToolCall(tool="Bash", error=r"No such file: C:\Users\adaeze\shop")]},
    ],
    ids=["greeted", "an address", "a home folder"],
)
def test_a_name_that_the_word_list_lacks_is_known_from_elsewhere_in_the_run(elsewhere):
    run, text = Placeholders(Transcript(**elsewhere)), "Keep Kysely for Adaeze"
    assert NO_RUN.quote(text) == text
    assert run.quote(text) in ("Keep Kysely for <name>", "Keep Kysely for <user>")
    assert "adaeze" not in literal("chown adaeze report", run) + run.generalise("adaeze wants it")


def test_a_brief_hides_a_short_reference_of_any_length_and_no_standard_or_size():
    text = "Refs 7KQ2X, AB12CD34 and 4WQ150 in UTF16LE, SHA256, 1024MB"
    assert NO_RUN.hide(text, BRIEF) == "Refs <code>, <code> and <code> in UTF16LE, SHA256, 1024MB"


def test_a_packages_name_is_not_a_persons():
    manifests = [{"name": name, "version": "1.0.0"} for name in ("@chkit/core", "chkit")]
    run = Placeholders(Transcript(tool_calls=[ToolCall(tool="Read", result=each) for each in manifests]))
    assert run.quote("bun add @chkit/core chkit") == "bun add @chkit/core chkit"


def test_a_mode_or_a_size_is_a_setting_and_a_records_number_is_not():
    assert is_a_setting("chmod", "600")
    assert is_a_setting("openssl genrsa", "3072")
    assert is_a_setting("resize", "2048")
    assert not is_a_setting("refund", "4817")
    assert not is_a_setting("gh pr view", "2048")
