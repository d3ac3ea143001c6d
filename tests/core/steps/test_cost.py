"""Parsing runs in a process whose memory is capped. On these inputs, unbounded parsing exceeds it or never ends."""

import random
import subprocess
import sys

import pytest

from procedures_app.core.steps.commands import shell_commands
from procedures_app.core.steps.sql import statements

pytestmark = pytest.mark.one_database
SHELL = ["a|", "a|&", "a&&", "cat <<A ", "<<<", "a=(", "$[", ")", "$(", '"', "`", "{ ", "[[ ", "\n", "$a ", "é ", ">a "]
SQL = ["(", "array[", "date(", "decimal(", "1 limit (select ", "* from a join ", "case when ", "not ", "a,"]
UNDER_A_CAP = """
import resource, sys
from procedures_app.core.steps.commands import shell_commands
from procedures_app.core.steps.sql import statements
resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
for text in sys.stdin.buffer.read().decode().split("\\0"):
    shell_commands(text), shell_commands(text, "pwsh"), statements(text)
"""
UNDER_A_LOW_CAP = """
import resource, sys
from procedures_app.core.steps.calls import file_of, step_calls
from procedures_app.core.transcripts.transcript import ToolCall, Transcript
resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
calls = [ToolCall(tool="Bash", arguments=text) for text in sys.stdin.buffer.read().decode().split("\\0")]
list(map(file_of, step_calls(Transcript(tool_calls=calls))))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_no_repeated_piece_of_shell_or_sql_exhausts_the_parser():
    chance = random.Random(0)
    pieces = [*SHELL, "<<<[[ `", "\\x\n|a é ", *("".join(chance.choices(SHELL, k=3)) for _ in range(10))]
    texts = [piece * (30_000 // len(piece)) for piece in pieces]
    texts += [f"select {piece * 22}1{closing * 22}" for piece in SQL for closing in ")]"]
    texts += ["select * from a " + "join a " * 40, 'bash -c "$(' * 70 + "a " * 10_000 + ')"' * 70]
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP], input="\0".join(texts).encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_a_command_that_could_be_scanned_again_and_again_ends_under_a_low_cap():
    texts = [piece * (size // len(piece)) for piece in ("a@", "<token>", "cat <<A ") for size in (99_000, 100_000)]
    texts += [f"sed -i s {'.' * 99_000}{last}" for last in "~%"]
    assert subprocess.run([sys.executable, "-c", UNDER_A_LOW_CAP], input="\0".join(texts).encode()).returncode == 0


def test_commands_after_a_long_table_in_a_here_document_are_found():
    table = "| $a | b |\n" * 1_000
    written, pushed = shell_commands(f"cat > notes.md <<EOF\n{table}EOF\ngit push")
    assert (written.here_document, pushed.name) == (table, "git push")


def test_a_statement_that_costs_too_much_to_parse_is_still_known_as_a_change():
    costly = f"WITH old AS (SELECT {'date(' * 20}1{')' * 20}) DELETE FROM loans"
    assert [each.name for each in statements(costly)] == ["DELETE loans"]
