"""A call's arguments: what one run passed and where it got each, and how other runs differed."""

from procedures_app.core.documents.scanning import may_override
from procedures_app.core.learning.facts import GotValue, Passed, PassedValue, Took
from procedures_app.core.learning.tally import Tally
from procedures_app.core.learning.write.outline import NEARLY_ALL, USUAL, Outline, Run
from procedures_app.core.text.words import listed

THE_USER, _ELSEWHERE = "the user", "elsewhere"


class Arguments:
    def __init__(self, outline: Outline, tally: Tally) -> None:
        self._outline, self._tally = outline, tally

    def of(self, step: str) -> dict[str, str]:
        """Return the name and type of each argument in the chosen run, or else in the latest run that took the step."""
        return {each.argument: each.type for each in self._run_of(step).shown.of(Passed, step=step)}

    def in_words(self, step: str) -> str:
        """Describe a step's arguments, with one phrase for each group that shares a source."""
        groups: dict[str, list[str]] = {}
        for name in self.of(step):
            values, (sources, others) = self._values(step, name), self.sources(step, name)
            value = next((each for each in values if PassedValue(step, name, each) in self._run_of(step).shown), "")
            said = f"from {listed(sources)}" if sources else "" if self.constant(step, name) else "as that case needed"
            if value and "YYYY" not in value:
                is_alone = self._tally.count(PassedValue(step, name, value)) >= self._tally.count(Took(step))
                others = [f"`{each}`" for each in values if each != value] or ["another value"] * (not is_alone)
            said += f" (some runs: {listed(others, 'or')})" * bool(others)
            groups.setdefault(said.strip(), []).append(f"`{name}={value}`" if value else f"`{name}`")
        in_order = sorted(groups, key=lambda said: (not said.startswith("from"), said))
        return "; ".join(f"{listed(groups[said])} {said}".strip() for said in in_order)

    def constant(self, step: str, name: str) -> str:
        """Return the value that the agent itself chose in nearly every run. One that it was given is an input."""
        values, given = self._values(step, name), self._tally.count(Took(step))
        is_its_own = self._tally.count(GotValue(step, name, "agent", origin="", field="")) >= NEARLY_ALL * given
        is_fixed = values and self._tally.count(PassedValue(step, name, values[0])) >= NEARLY_ALL * given
        return values[0] if is_its_own and is_fixed and "YYYY" not in values[0] else ""

    def sources(self, step: str, name: str) -> tuple[list[str], list[str]]:
        """Return where the run got an argument, and where else two or more runs did."""
        own, usual = dict[str, str](), dict[str, None]()
        for got, count in self._tally.of(GotValue, step=step, argument=name).items():
            is_earlier = 0 < (number := self._outline.number_of(got.origin)) < self._outline.number_of(step)
            place = THE_USER if got.source == "user" else f"step {number}" if is_earlier else _ELSEWHERE
            where = f"'s `{got.field}`" * (is_earlier and got.field not in ("", name) and count > 1)
            if got.origin != step and got in self._run_of(step).shown:
                own.setdefault(place, place + where)
            elif got.origin != step and count > max(1, self._tally.count(Took(step)) / 5 * (place == _ELSEWHERE)):
                usual[place] = None
        return list(own.values()) * (list(own) != [_ELSEWHERE]), [place for place in usual if place not in own]

    def _run_of(self, step: str) -> Run:
        return next(run for run in [self._outline.run, *self._outline.runs] if step in run.path)

    def _values(self, step: str, name: str) -> list[str]:
        """Return the few values that cover most runs."""
        passed = self._tally.of(PassedValue, step=step, argument=name)
        counts = [(each.value, n) for each, n in passed.items() if n > 1 and not may_override(each.value)]
        is_covered = sum(count for _, count in counts[:4]) >= USUAL * self._tally.count(Took(step))
        return [value for value, _ in counts[:4]] if is_covered else []
