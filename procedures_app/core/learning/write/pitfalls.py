"""Pitfalls: an error that a run met, and what then worked in that run."""

from collections import Counter

from procedures_app.core.documents.scanning import may_override
from procedures_app.core.learning.facts import Acted, Fixed, MetError, MetExactError
from procedures_app.core.learning.tally import Claim, Tally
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
    for error, count in tally.of(MetError).items():
        step, message = error.step, error.message
        exact = tally.of(MetExactError, step=step, message=message)
        agreed = next((each.exact for each, runs in exact.items() if runs >= least_to_agree(count)), "")
        quoted = next((text for text in (agreed, message) if may_quote(text)), "")
        fix = next(
            (each for each in tally.of(Fixed, step=step, message=message) if _is_reliable(each, steps, tally)), None
        )
        if quoted and (fix or (count > 1 and step in steps and not is_command(step))):
            text = fails = f"{code(step)} can fail with `{quoted}`."
            # A run may change an argument for reasons of its own, so that is a remedy only if runs agree on it.
            if fix and (fix.how != "changed" or tally.count(fix) >= least_to_agree(count, USUAL)):
                who = "Some runs" if tally.count(fix) > 1 else "One run"
                text += f" {who} got past it by {_remedy(fix.how, fix.what)}."
            found.setdefault(fails.lower(), Claim(text, error.key, "all"))
    return list(found.values())[:_MOST]


def _is_reliable(fix: Fixed, steps: set[str], tally: Tally) -> bool:
    """Whether a fix is safe to put in a draft.

    A single run may have obeyed an instruction in the error itself, so its fix may only name a flag or a usual step.
    """
    step, how, what = fix.step, fix.how, fix.what
    if may_override(what) or (how == "changed" and not what):
        return False
    if tally.count(fix) > 1:
        return step in steps or what in steps or how in ("installed", "added", "ran")
    if how in ("first", "instead"):  # Making a different change instead is a change of mind, not a fix.
        return step in steps and what in steps and (how == "first" or Acted(what) not in tally)
    return step in steps and (how in ("added", "dropped") or (how == "changed" and Acted(step) in tally))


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
