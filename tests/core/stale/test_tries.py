import pytest

from procedures_app.core.documents.document import Document
from procedures_app.core.stale.instead import replacement_for
from procedures_app.core.stale.naming import Naming, replacing
from procedures_app.core.stale.tries import missing_tries, tries_in
from procedures_app.core.steps.calls import step_calls
from procedures_app.core.steps.failed import failed_steps
from procedures_app.core.transcripts.transcript import ToolCall, Transcript

NO_SCRIPT = 'error: Script not found "test:unit"'


def sh(command, error=None, result="ok"):
    return ToolCall(tool="Bash", arguments={"command": command}, result=None if error else result, error=error)


def tool(name, error=None, **arguments):
    return ToolCall(tool=name, arguments=arguments, result=None if error else "ok", error=error)


def guide(*lines, **keys):
    return Document(name="guide", description="A guide.", rules=list(lines), **keys)


def found(line, *calls):
    steps, naming = step_calls(Transcript(tool_calls=list(calls))), Naming(guide(line))
    missing = missing_tries(list(tries_in(steps, naming)))
    return [(named.text, replacement_for(each, steps, naming)) for named, each in missing.items()]


@pytest.mark.parametrize(
    ("line", "calls", "name", "instead"),
    [
        (
            "Run `bun run test:unit <file>`, and then `bun run lint`.",
            [sh("bun run test:unit a.ts", NO_SCRIPT), sh("cat package.json"), sh("bun install"), sh("bun run lint"),
             sh("bun run spec a.ts")],
            "bun run test:unit",
            ("bun run test:unit", "bun run spec"),
        ),
        (
            "Always run bun run test:unit before you commit.",
            [sh("cd app && bun run lint && bun run test:unit 2>&1 | tail", result=NO_SCRIPT), sh("bun test")],
            "bun run test:unit",
            ("bun run test:unit", "bun test"),
        ),
        (
            "Build with `yarn build`.",
            [sh("yarn build", "zsh: command not found: yarn"), sh("which npm"), sh("npm run build")],
            "yarn",
            ("yarn build", "npm run build"),
        ),
        (
            "Check with `./scripts/check.sh --all`.",
            [sh("./scripts/check.sh --all", "bash: ./scripts/check.sh: No such file or directory"), sh("make check")],
            "scripts/check.sh",
            ("./scripts/check.sh --all", "make check"),
        ),
        (
            "Test with `pytest --fast`.",
            [sh("pytest --fast", "pytest: error: unrecognized arguments: --fast"), sh("pytest --quick")],
            "pytest --fast",
            ("pytest --fast", "pytest --quick"),
        ),
        (
            "Routes are in src/routes.ts.",
            [tool("Read", "File does not exist.", file_path="/w/src/routes.ts"), tool("Read", file_path="/w/README.md"),
             tool("Read", file_path="/w/src/http/routes.ts")],
            "src/routes.ts",
            ("src/routes.ts", "src/http/routes.ts"),
        ),
        (
            "Call `get_order`, and then `refund_order`.",
            [tool("mcp__shop__get_order", "No such tool available: mcp__shop__get_order", id=1),
             tool("refund_order", id=1), tool("mcp__shop__fetch_order", id=1)],
            "get_order",
            ("get_order", "fetch_order"),
        ),
        (
            "Publish with `make release`.",
            [sh("make release", "make: *** No rule to make target 'release'.  Stop."), sh("make ship --no-verify")],
            "make release",
            None,
        ),
    ],
)  # fmt: skip
def test_what_is_missing_is_found_with_what_took_its_place(line, calls, name, instead):
    assert found(line, *calls) == [(name, instead)]


@pytest.mark.parametrize(
    ("line", "calls"),
    [
        ("Run `bun run test:unit`.", [sh("bun run test:unit", "sh: vitest: command not found")]),
        ("Run `bun run test:unit`.", [sh("bun run test:unit", NO_SCRIPT), sh("cd app && bun run test:unit")]),
        ("Run `bun run test`.", [sh("bun run test:unit", NO_SCRIPT)]),
        ("Never run `bun run test:unit`.", [sh("bun run test:unit", NO_SCRIPT)]),
        ('`bun run test:unit` fails with "Script not found "test:unit"".', [sh("bun run test:unit", NO_SCRIPT)]),
        ('`pytest` fails with "pytest: command not found".', [sh("pytest", "pytest: command not found")]),
        ("Use `uv run pytest`, and make sure of it.", [sh("pytest; make", "pytest: not found\nmake: not found")]),
        ("Call `get_order`.", [tool("get_order", "Order W1 not found")]),
        ("Add to `NEWS.md`.", [sh("cat NEWS.md", "cat: NEWS.md: No such file"), tool("Write", file_path="NEWS.md")]),
    ],
)
def test_other_failures_and_warnings_are_not_stale(line, calls):
    assert found(line, *calls) == []


def test_replacing_changes_advice_and_steps_tools_and_nothing_else():
    step = {"title": "Check", "details": "Run `./scripts/check.sh`.", "tools": ["Bash: check.sh", "Read"]}
    document = guide("Do not run `scripts/check.sh` twice.", "See old/scripts/check.sh.", steps=[step])
    changed = replacing(document, "scripts/check.sh", "make check")
    assert changed["rules"] == document.rules
    assert [changed["steps"][0][key] for key in ("details", "tools")] == [
        "Run `make check`.",
        ["Bash: make check", "Read"],
    ]


def test_a_failure_in_a_chain_undoes_its_own_step_and_those_that_never_ran():
    calls = [sh("bun run lint && bun run test:unit && git push", NO_SCRIPT), tool("a", "No"), tool("a")]
    assert failed_steps(step_calls(Transcript(tool_calls=calls))) == [1, 2, 3]
