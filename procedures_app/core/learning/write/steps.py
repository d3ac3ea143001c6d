"""Writes the steps of an outline, with their inputs and checks. Each says what the run did, and gives no order."""

import re
from collections.abc import Iterator

from procedures_app.core.documents.document import Parameter, Step
from procedures_app.core.learning.facts import (
    Confirmed,
    Edited,
    Filtered,
    FoundState,
    GotValue,
    LeftState,
    OnPath,
    PassedValue,
    RanIn,
    Repeated,
    ReturnedNothing,
    Took,
    Varied,
    Withheld,
    WroteFile,
    WroteLine,
)
from procedures_app.core.learning.keys import Fact
from procedures_app.core.learning.tally import Claim, Tally
from procedures_app.core.learning.write.agreement import least_to_agree
from procedures_app.core.learning.write.arguments import THE_USER, Arguments
from procedures_app.core.learning.write.outline import NEARLY_ALL, USUAL, Outline, Stage
from procedures_app.core.learning.write.phrasing import code, title
from procedures_app.core.learning.write.quoting import Quoting
from procedures_app.core.steps.effects import EDIT_FILES, family, hands_over, is_check, is_general, is_open_ended
from procedures_app.core.steps.names import split_step
from procedures_app.core.text.words import listed

_MOST_QUOTES = 6
ASKED_FIRST = "told the user what would be done, and waited for a yes."
AN_EDIT = "The run made this edit"
_ONLY_SOME = "Only some runs did this, and what decided it is not shown here."


class Steps:
    def __init__(self, outline: Outline, tally: Tally) -> None:
        self._outline, self._run, self._tally = outline, outline.run, tally
        self._arguments, self._quoting = Arguments(outline, tally), Quoting(outline)
        self.inputs: dict[str, Parameter] = {}
        self.findings: list[tuple[list[str], Claim]] = []  # What no tool's description says, with its step's tools.
        self.checks: list[Claim] = []
        self.written = [self._step(stage) for stage in outline.stages]

    def _step(self, stage: Stage) -> Step:
        calls = [f"The run called {code(stage.step)} again."] if stage.places[0] else self._calls(stage)
        said = [*self._before(stage), *(self._typed(stage) if is_general(stage.step) else calls)]
        said += ["Some of its calls returned nothing."] * (ReturnedNothing(stage.step) in self._run.shown)
        self._add_checks(stage)
        # Where runs all change something, each in its own way, this run cannot do without its changes.
        always_act = sum(bool(run.changes) for run in self._outline.runs) >= USUAL * len(self._outline.runs)
        is_the_solution = stage.acts and always_act and all(e.share < USUAL for e in self._outline.stages if e.acts)
        if stage.share < (1 if stage.acts else USUAL):
            is_a_branch = stage.share < USUAL and (stage.acts or hands_over(stage.step))
            said += [_ONLY_SOME if is_a_branch else "Some runs did without this call."]
        details = " ".join(dict.fromkeys(said)).replace("```\n ", "```\n\n").strip()
        is_optional = stage.share < USUAL and not is_the_solution and not self._outline.has_a_substitute(stage)
        return Step(title=title(stage.tools), details=details, tools=stage.tools, optional=is_optional)

    def _found(self, stage: Stage, advice: str, shown_by: Fact | None = None) -> None:
        """Note something that runs agree on, as advice that a curator may add to a text of their own."""
        self.findings.append((stage.tools, Claim(advice, (shown_by or Took(stage.step)).key)))

    def _before(self, stage: Stage) -> Iterator[str]:
        step, runs = stage.step, self._tally.count(Took(stage.step))
        for state in self._run.shown.of(FoundState, step=step):
            if self._tally.count(state) >= least_to_agree(runs, NEARLY_ALL):
                yield f"In nearly every run that did this, a look-up had shown `{state.field}` as `{state.value}`."
        is_usual = self._tally.count(Confirmed(step)) >= max(runs / 2, 3 * is_general(step), 1)
        if is_usual and not is_open_ended(step):
            yield f"{'The run' if Confirmed(step) in self._run.shown else 'Other runs'} first {ASKED_FIRST}"

    def _calls(self, stage: Stage) -> Iterator[str]:
        for step in stage.tools:
            tool, operation = split_step(step)
            call = code(step) + f" through `{tool}`" * bool(operation)
            given = self._arguments.in_words(step)
            yield f"{'The run' if step == stage.step else 'Another run'} called {call}{f' with {given}' * bool(given)}."
            for name, kind in self._arguments.of(step).items():
                self._add_input(step, name, kind)
                if value := self._arguments.constant(step, name):
                    self._found(stage, f"Pass `{name}={value}`.", PassedValue(step, name, value))
        if varied := [f"`{each.argument}`" for each in self._run.shown.of(Varied, step=stage.step)]:
            yield f"This run made more than one such call, changing {listed(varied)}."
        elif self._tally.count(Repeated(stage.step)) > 1 and Repeated(stage.step) not in self._run.shown:
            yield "Some other runs made more than one such call."

    def _typed(self, stage: Stage) -> Iterator[str]:
        step, quoting = stage.step, self._quoting
        if is_open_ended(step) and family(step) != EDIT_FILES:
            typed = quoting.command(step, stage.places[-1]).removeprefix("| ")
            program = re.match(rf"(\S+ )*?\S*{split_step(step)[1]}[\d.]*(?= |$)", typed)
            yield f"The run executed code for its own task{f' with `{program[0]}`' if program else ''}, not shown here."
            return
        files = []
        for place in stage.places[-_MOST_QUOTES:]:
            command = quoting.command(step, place)
            if command and (family(step) != EDIT_FILES or "<" not in command):
                yield from self._command(stage, command, place)
            elif Withheld(step) in self._run.shown:
                yield f"The run's use of {code(step)} is withheld as unsafe to copy. The plain form may be refused."
            elif not (path := self._run.typed(WroteFile, step, place)):
                yield f"The run used {code(stage.tools[0])}, with arguments that are not shown."
            elif edit := self._edit(path):
                self._found(stage, f"Make this edit {edit}")
                yield f"{AN_EDIT} {edit}"
            else:
                files.append(f"`{quoting.file(path)}`")
        if files:
            yield f"The run wrote to {listed(files)}. What it wrote is not shown."
        if files and not re.match(r"`<\w+>`", files[0]):
            self._found(stage, f"Write what the task needs in {listed(files)}.")
        yield from ["It made more calls of this kind."] * (len(stage.places) > _MOST_QUOTES)

    def _command(self, stage: Stage, typed: str, place: int) -> Iterator[str]:
        step, shown = stage.step, self._run.shown
        agreed = [each.folder for each in self._outline.agreed(RanIn, step=step) if "<" not in each.folder]
        folders = agreed[:1] or ["<folder>"] * bool(shown.of(RanIn, step=step))
        where = "".join(f" in `{folder}`" for folder in folders) + " on piped input" * typed.startswith("| ")
        text, is_filtered = f"`{typed.removeprefix('| ')}`{where}", Filtered(step, place) in shown
        yield f"The run executed {text}{', and piped the output through a filter that is not shown' * is_filtered}."
        if re.sub(r" ?<\w+>", "", typed) != split_step(step)[1]:
            self._found(stage, f"Run {text}{', and filter its output' * is_filtered}.")
        for name in re.findall(r"<(\w+)>", typed):
            self._add_input(step, name, "string")
            sources = self._arguments.sources(step, name)[0] if re.search("id$|number$", name) else []
            yield from (f"It took `<{name}>` from {each}." for each in sources[:1] if each != THE_USER)

    def _edit(self, path: str) -> str:
        """Return the edit itself, if other runs made much the same."""
        shown, facts = self._quoting.file(path), self._run.shown
        for each in facts.of(Edited, path=path):
            if change := self._quoting.edit(f"{each.old}\n{each.new}"):
                old, new = change.split("\n")
                return f"in `{shown}`: " + (f"`{old}` to `{new}`." if old else f"the new text `{new}`.")
        lines = sorted(facts.of(WroteLine, path=path), key=lambda each: each.number)
        is_whole = [each.number for each in lines] == list(range(len(lines)))
        content = self._quoting.lines("\n".join(" " * each.indent + each.text for each in lines))
        return f"in `{shown}`, as the whole file:\n\n```\n{content}\n```\n" if is_whole and content else ""

    def _add_input(self, step: str, name: str, kind: str) -> None:
        from_the_user = GotValue(step, name, "user", origin="", field="")
        is_given = 2 * self._tally.count(from_the_user) >= self._tally.count(Took(step))
        if is_given and name not in (*self.inputs, "value"):
            text = f"For {code(step)} in step {self._outline.number_of(step)}."
            self.inputs[name] = Parameter.model_validate({"name": name, "type": kind, "description": text})

    def _add_checks(self, stage: Stage) -> None:
        step, stages = stage.step, self._outline.stages
        is_final = not any(each.acts and is_open_ended(each.step) for each in stages[stages.index(stage) :])
        typed = self._quoting.command(step, stage.places[-1]) if is_check(step) else ""
        if typed and is_final and stage.share >= 0.5 and self._run.shown.of(OnPath):
            self.checks.append(Claim(f"In the run, `{typed}` passed.", Took(step).key))
        for state, count in list(self._tally.of(LeftState, step=step).items())[:1]:
            if count >= least_to_agree(self._tally.count(Took(step)), USUAL):
                text = f"The result of {code(step)} usually showed `{state.field}` as `{state.value}`."
                self.checks.append(Claim(text, state.key))
