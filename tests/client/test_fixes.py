import json
import subprocess
import sys

import httpx
import pytest

from procedures_app.core.transcripts.reading import read_report
from proclib.client import Client
from proclib.client.fixes import HEADING, fixes_for

ERROR = 'Script not found "check"'
FIX = {"text": f'`bun run check` fails with "{ERROR}". Use `bun run verify`.', "error": ERROR, "commands": []}
GIVEN = f"{HEADING}\n- {FIX['text']}"


def given(arguments, result, failed=False, fixes=(FIX,)):
    return fixes_for(fixes, "shell", arguments, result, failed=failed, take=lambda text: True)


@pytest.mark.parametrize(
    "result",
    [
        f"error: {ERROR}",
        'error: \x1b[31mscript\x1b[0m not\r\n  found "check"',
        json.dumps({"exitCode": 1, "stderr": ERROR}),
        [{"type": "text", "text": ERROR}],
        "a line\n" * 100_000 + ERROR,
    ],
    ids=["plain", "coloured", "json", "blocks", "long"],
)
def test_an_error_is_found_in_any_shape_also_behind_a_pipe(result):
    assert given({"command": "cd web && bun run check 2>&1 | tail"}, result) == GIVEN


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ({"command": "bun run lint"}, 'Script not found "lint"'),
        ({"command": "cd logs && grep -E 'a|b' ci.log | tail -5"}, ERROR),
        ({"command": f"python search.py '{ERROR}'"}, ERROR),
        ({"path": "ci.log"}, "a line\n" * 100 + ERROR),
        ({"name": "shop-guide"}, f"## Pitfalls\n- {FIX['text']}"),
        (None, None),
    ],
)
def test_another_error_or_one_that_was_only_read_gets_no_fix(arguments, result):
    assert given(arguments, result) == ""


def test_a_common_error_needs_its_command_and_at_most_three_fixes_come_at_once():
    fixes = [{"text": f"Fix {n}.", "error": "Permission denied", "commands": [["make", "deploy"]]} for n in range(5)]
    assert given({"command": "make test"}, "Permission denied", True, fixes) == ""
    assert given('{"cmd": "make deploy"}', "Permission denied", True, fixes).count("\n- ") == 3


def test_a_run_gets_its_own_versions_fix_once_with_no_request_even_from_a_copy():
    def answer(request):
        asked.append(request)
        run_id = json.loads(request.content)["run_id"]
        body = {"name": "guide", "version": 1, "document": {}, "prompt": "", "fixes": [FIX]}
        trial = {"arm": "trial", "fixes": []} if run_id == "held-out" else {}
        return httpx.Response(503) if run_id == "away" else httpx.Response(200, json=body | trial)

    asked, client = [], Client("http://127.0.0.1:1", "made-up")
    client._http = httpx.Client(base_url=client._http.base_url, transport=httpx.MockTransport(answer))
    for run_id, expected in ("usual", GIVEN), ("held-out", ""), ("away", GIVEN):
        with client.run(id=run_id) as run:
            assert run.fix_for("bun", {}, ERROR) == ""
            client.invoke("guide")
            asked.clear()
            assert [run.fix_for("bun", {}, ERROR) for _ in range(2)] == [expected, ""] and not asked


@pytest.mark.parametrize(
    ("added", "left"),
    [
        (f"\n\n{GIVEN}", ""),
        (f"\n\n<hook_context>{GIVEN}</hook_context>", ""),
        (f"\n\n{GIVEN}\n- Another.\n\nFix the errors.\n- One", "\n\nFix the errors.\n- One"),
        (f"\n\n<hook_context>{GIVEN}</hook_context>\nExit code: 1", "\nExit code: 1"),
        (f"\n\n<hook_context>{GIVEN}\nLinted.</hook_context>", "\n\n<hook_context>Linted.</hook_context>"),
        (f"\n\n<hook_context>Linted.\n{GIVEN}</hook_context>", "\n\n<hook_context>Linted.</hook_context>"),
        (
            "\n\n" + given({"command": "bun test"}, ERROR, True, [FIX | {"text": "Run:\n\nbun install"}]) + "\nDone",
            "\nDone",
        ),
    ],
)
@pytest.mark.parametrize("result", [f"Error: {ERROR}", json.dumps({"error": ERROR})])
def test_a_fix_that_was_added_to_a_result_is_no_part_of_the_stored_run(result, added, left):
    def stored(content):
        call = {"id": "c", "type": "function", "function": {"name": "bun", "arguments": "{}"}}
        messages = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": content},
        ]
        return read_report({"messages": messages}).transcript

    assert stored(result + added) == stored(result + left)


def test_the_hook_that_follows_every_call_imports_next_to_nothing():
    code = "import sys; old = set(sys.modules); import proclib.client.hooks.__main__; print(*set(sys.modules) - old)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pathlib", "typing", "hashlib", "sqlite3", "subprocess", "proclib.client.hosts"} & set(loaded)
