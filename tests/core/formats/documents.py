"""Any document, with the text that YAML and Markdown find hardest; and any damage to a file."""

from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from procedures_app.core.documents.document import parse_document
from procedures_app.core.documents.scopes import SCOPE_LABELS

INPUTS = Path(__file__).parent / "inputs"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80, suppress_health_check=[*HealthCheck])
PIECES = [
    *" \t\n\r#:-'\"`*&!|>[]{},?%@~\\\x85\u2028\ufeff\xa0é語😀a",
    "---",
    "...",
    "```",
    "\n## ",
    "\n# ",
    "\n- ",
    ": ",
]
PIECES += ["no", "null", "true", "12:30", "1.10", "1e+16", " #x", "Use when ", "Tool: `x`", " (optional)", "<<", "="]
PIECES += ["\n## Rules\n\n- a"]
text = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=12
)
words = text.filter(str.strip)
_keys = text | st.sampled_from(["license", "allowed-tools", "compatibility", "metadata", "scope", "name", "author"])
_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_keys, inner, max_size=2),
    max_leaves=4,
)
_lists = st.lists(words, max_size=2)
_parameters = st.lists(
    st.fixed_dictionaries({"name": words}, optional={"type": st.just("array"), "description": text}), max_size=2
)
_step = st.fixed_dictionaries({"title": words}, optional={"details": text, "tools": _lists, "optional": st.booleans()})
documents = (
    st.fixed_dictionaries(
        {
            "name": st.sampled_from(["a", "no", "12", "1e3", "2026-02-30", "refund-order"]),
            "description": words,
            "steps": st.lists(_step, max_size=3),
        },
        optional={
            **dict.fromkeys(["trigger", "overview"], text),
            **dict.fromkeys(["inputs", "outputs"], _parameters),
            **dict.fromkeys(["tools_used", "rules", "pitfalls", "verification", "examples"], _lists),
            "scope": st.sampled_from([*SCOPE_LABELS]),
            "metadata": st.dictionaries(_keys, _json, max_size=3),
            "files": st.just([{"path": "no/1.10", "sha256": "1" * 64, "size": 3}]),
        },
    )
    .filter(lambda data: data["steps"] or data.get("rules") or data.get("overview", "").strip())
    .map(parse_document)
)


@st.composite
def damaged(draw, content):
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        inserted = draw(text.map(str.encode) | st.binary(max_size=2))
        content = content[:at] + inserted + content[at + draw(st.integers(0, 6)) :]
    return content
