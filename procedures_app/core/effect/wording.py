"""The sentences that say what the counts of mistakes show."""

from procedures_app.core.effect.comparing import MOST_LOADED, LineCounts, Verdict
from procedures_app.core.effect.savings import Saving
from procedures_app.core.learning.lessons.types import Detour
from procedures_app.core.outcomes.rates import ENOUGH_RUNS
from procedures_app.core.text.words import listed

NO_TRIAL = (
    "Before and since is not a trial: the tasks, the agents or the project may have changed too, and a failure that "
    "was picked for being common tends to get rarer. A holdout can tell."
)
_VERDICTS: dict[Verdict, str] = {
    "unseen": "No run shows it.",
    "too_few_runs": f"Too few runs to tell: that takes {ENOUGH_RUNS} before and {ENOUGH_RUNS} since.",
    "fell": "It has clearly become rarer.",
    "fell_anyway": "It also became rarer in runs that did not load this line, so no saving is counted.",
    "other_projects": "The runs since are mostly of other projects, so no saving is counted.",
    "unheeded": "Agents load this line, and it still happens.",
    "no_clear_change": "That is no clear fall.",
}


def counts_in_words(counts: LineCounts) -> str:
    before, after = counts.before, counts.after
    start = "Users said it" if counts.kind == "rule" else "It happened"
    return f"{start} in {before.hit:,} of {_some(before.runs, 'run')} before, {after.hit:,} of {after.runs:,} since."


def verdict_in_words(counts: LineCounts) -> str:
    if counts.verdict == "not_counted":
        return "The worker has not counted it yet."
    if counts.kind == "further_fix":
        return "Agents get this fix only after the failure, so no saving is counted."
    return _VERDICTS[counts.verdict]


def detour_in_words(detour: Detour) -> str:
    parts = [_some(round(detour.calls, 1 if detour.calls < 10 else None), "call")]
    if detour.seconds is not None:
        unit, size = next((e for e in (("hour", 3_600), ("minute", 60)) if detour.seconds >= 2 * e[1]), ("second", 1))
        parts.append(_some(round(detour.seconds / size), unit))
    if detour.tokens is not None:
        parts.append(_tokens(detour.tokens))
    return listed(parts)


def saving_in_words(saving: Saving) -> str:
    if not saving.stopped:
        return "The counts show no saving so far."
    return f"About {_some(saving.stopped, 'mistake')} stopped, which would have cost {detour_in_words(saving.detours)}."


def own_tokens_in_words(saving: Saving, read: int) -> str:
    """Set the tokens of a procedure's own text, which a model reads again with each call, against the saving."""
    if not read:
        return ""
    words = f"Read again with each call, the published text itself took up to {_tokens(read)}"
    if not saving.stopped:
        return f"{words}."
    if saving.detours.tokens is None:
        return f"{words}. The runs do not say how many the detours took."
    return f"{words}, which is {'less' if read < saving.detours.tokens else 'more'} than it saved."


def note_on(saving: Saving, *, is_cut: bool) -> str:
    """Say what a reader must know to judge the figures."""
    tokens = " Tokens include cached ones, so they are not a price." * (saving.detours.tokens is not None)
    return NO_TRIAL + tokens + f" Only the latest {MOST_LOADED:,} runs that loaded a procedure are counted." * is_cut


def _tokens(count: float) -> str:
    return _some(round(float(f"{count:.2g}")), "token")


def _some(count: float, unit: str) -> str:
    return f"{count:,.10g} {unit}{'s' * (count != 1)}"
