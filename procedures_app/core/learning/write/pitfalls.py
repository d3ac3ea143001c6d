"""Pitfalls: an error that a run met, and what then worked in that run."""

from collections import Counter

from procedures_app.core.documents.scanning import may_override
from procedures_app.core.learning.tally import Claim, Tally, fact
from procedures_app.core.learning.write.agreement import least_to_agree, may_quote
from procedures_app.core.learning.write.outline import USUAL, Outline
from procedures_app.core.learning.write.phrasing import code
from procedures_app.core.steps.effects import is_exploration
from procedures_app.core.steps.names import is_command
from procedures_app.core.text.words import listed

_MOST = 6


def pitfalls(outline: Outline, successes: Tally, failures: Tally) -> list[Claim]:
    tally, found = Tally(Counter(successes.counts) + Counter(failures.counts)), dict[str, Claim]()
    steps = {step for stage in outline.stages for step in (stage.step, *stage.tools) if not is_exploration(step)}
    for (step, message), count in tally.of("error"):
        exact = next((text for (text,), runs in tally.of("quoted", step, message) if runs >= least_to_agree(count)), "")
        quoted = next((text for text in (exact, message) if may_quote(text)), "")
        fixes = [each for each in tally.of("fixed", step, message) if _is_reliable_fix(step, *each, steps, tally)]
        if quoted and (fixes or (count > 1 and step in steps and not is_command(step))):
            fails = f"{code(step)} can fail with `{quoted}`."
            text, (fix, runs) = fails, fixes[0] if fixes else ([], 0)
            # A run may change an argument for reasons of its own, so that is a remedy only if runs agree on it.
            if fix and (fix[0] != "changed" or runs >= least_to_agree(count, USUAL)):
                text += f" {'Some runs' if runs > 1 else 'One run'} got past it by {_remedy(*fix)}."
            found.setdefault(fails.lower(), Claim(text, fact("error", step, message), "all"))
    return list(found.values())[:_MOST]


def _is_reliable_fix(step: str, fix: list[str], runs: int, steps: set[str], tally: Tally) -> bool:
    """Whether a fix is safe to put in a draft.

    A single run may have obeyed an instruction in the error itself, so its fix may only name a flag or a usual step.
    """
    how, what = fix
    if may_override(what) or (how == "changed" and not what):
        return False
    if runs > 1:
        return step in steps or what in steps or how in ("installed", "added", "ran")
    if how in ("first", "instead"):  # Making a different change instead is a change of mind, not a fix.
        return step in steps and what in steps and (how == "first" or not tally.count("acts", what))
    return step in steps and (how in ("added", "dropped") or (how == "changed" and bool(tally.count("acts", step))))


def _remedy(how: str, what: str) -> str:
    if how == "edited":
        path, old, new, *_ = *what.split(" → "), "", ""
        return f"changing `{old}` to `{new}` in `{path}`" if old and new else f"editing `{path}`"
    if how in ("installed", "ran", "first"):
        return f"running {code(what) if how == 'first' else f'`{what}`'} first"
    if how == "instead":
        return f"using {code(what)} instead"
    names = listed([f"`{name}`" for name in what.split(",")])
    return {"added": f"adding {names}", "dropped": f"leaving out {names}"}.get(how, f"changing {names}")
