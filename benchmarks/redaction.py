"""The share of real tool calls that redaction alters. With --show, each piece that it takes out, in its context.

uv run python benchmarks/redaction.py [--show]
"""

import re
import sys
from difflib import SequenceMatcher

from workloads import DATA

from procedures_app.core.transcripts.reading import read_report
from procedures_app.core.transcripts.redaction import redact
from proclib.run_files import read_run_files

for name in ("runs/files.jsonl", "projects/chkit"):
    calls = altered = in_arguments = 0
    for found in read_run_files([DATA / name]):
        transcript = read_report(found.data).transcript
        for before, after in zip(transcript.tool_calls, redact(transcript).tool_calls, strict=True):
            calls, altered = calls + 1, altered + (before != after)
            in_arguments += before.arguments != after.arguments
            if before != after and "--show" in sys.argv:
                old, new = (re.findall(r"\[REDACTED\]|\w+|.", each.model_dump_json()) for each in (before, after))
                for kind, start, end, *_ in SequenceMatcher(None, old, new).get_opcodes():
                    if kind != "equal":
                        print(f"  {''.join(old[max(start - 6, 0) : start])}«{''.join(old[start:end])[:60]}»")
    print(
        f"{name}: {altered} of {calls:,} calls are altered ({altered / calls:.1%}), {in_arguments} in their arguments"
    )
