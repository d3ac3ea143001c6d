"""Runs that grow in one place, chosen at random, to show what reading them costs as they grow."""

import json
import random

from tests.core.transcripts.logs import push, session
from tests.core.transcripts.test_any_input import WHOLE, places

SEEDS = WHOLE | {"a session that pushes": session("s", commands=[push("acme/shop", "acme/store")])}
PIECES = [
    "\n", " ", "a", "a ", "a|", "a@", "<token>", "cat <<A ", "<system-reminder>", "</", "[", '{"a":', '"', "\\", "/",
    "a/", ".", "-", "cd a;", "git push;", "To a\n", "data:a/a;base64,", "/9j/", "```bash\n", "proclib: a version 1 ",
    "Error ", "<a_b ",
]  # fmt: skip


def grown(name, seed, times):
    """The sample, with a piece of one text or an item of one list repeated. A seed always picks the same."""
    chance, data = random.Random(f"{name} {seed}"), json.loads(json.dumps(SEEDS[name]))
    holder, key = chance.choice([(holder, key) for holder, key in places([data]) if holder[key]])
    value = holder[key]
    if isinstance(value, list):
        at = chance.randrange(len(value))
        value[at:at] = value[at : at + chance.randint(1, 2)] * times
    elif isinstance(holder, list):
        holder[key:key] = [value] * times
    elif isinstance(value, dict):
        value.update({f"{next(iter(value))}.{number}": "a" for number in range(times)})
    else:
        holder[key] = chance.choice(["", str(value)]) + chance.choice(PIECES) * 20 * times + chance.choice(["", "!"])
    return json.loads(json.dumps(data))
