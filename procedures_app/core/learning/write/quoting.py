"""Quotes what the chosen run typed. A word that the other runs do not share becomes an input."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from procedures_app.core.documents.scanning import may_override
from procedures_app.core.learning.facts import Edited, TypedCommand, WasAnEpisode, WasARoutine, WroteFile, WroteLine
from procedures_app.core.learning.write.agreement import least_to_agree
from procedures_app.core.learning.write.outline import NEARLY_ALL, Outline, Run
from procedures_app.core.steps.effects import canonical_step
from procedures_app.core.steps.forms import Inputs, input_name, is_flag, items_of, split_assignment, words_of
from procedures_app.core.steps.names import is_statement, split_step
from procedures_app.core.steps.sql import is_sql_word
from procedures_app.core.text.english import is_made_of_words
from procedures_app.core.text.words import name_words, word_set

_NOBODYS = re.compile(r"[.*/-]{1,6}|[<>|…]|sudo|python3?|(ba)?sh|node|uv|run|npx")
_BEFORE_A_TABLE = word_set("from into update table join on analyze exists truncate")
_WORD = re.compile(r"<\w+>|\w+")


class Quoting:
    def __init__(self, outline: Outline) -> None:
        self._runs, self._run = outline.runs, outline.run
        typed = " ".join(f"{each.step} {each.text}" for each in self._run.shown.of(TypedCommand))
        self._inputs = Inputs(re.findall(r"<(\w+)>", typed))
        self._least_for_a_path = 4 * self._run.shown.count(WasAnEpisode())  # Episodes share one by chance more easily.

    def command(self, step: str, place: int) -> str:
        """Return a step's command or statement, or "" if there is none to show."""
        text, is_sql = self._run.typed(TypedCommand, step, place), is_statement(step)

        def words(run: Run) -> Iterable[str]:
            typed = [its.text for its in run.shown.of(TypedCommand) if canonical_step(its.step) == canonical_step(step)]
            found = [word for each in typed for word in words_of(each.lower() if is_sql else each, is_sql=is_sql)]
            return [*found, *(item for word in found for item in items_of(word))]

        if not text or may_override(text):
            return ""
        return self._statement(text, self._shared(words)) if is_sql else self._line(step, text, self._shared(words))

    def file(self, path: str) -> str:
        """Name a file only if nearly every run wrote it. A routine's files belong to the tasks around it."""
        name, written = path.rpartition("/")[2], [{each.text for each in run.shown.of(WroteFile)} for run in self._runs]
        least = max(least_to_agree(len(written), NEARLY_ALL), self._least_for_a_path)
        if WasARoutine() in self._run.shown or sum(name in {p.rpartition("/")[2] for p in w} for w in written) < least:
            return self._input("file", path)
        return path if sum(path in paths for paths in written) >= least else self._in_a_folder(path)

    def edit(self, text: str) -> str:
        return self._content(text, lambda run: [f"{each.old} {each.new}" for each in run.shown.of(Edited)])

    def lines(self, text: str) -> str:
        return self._content(text, lambda run: [each.text for each in run.shown.of(WroteLine)])

    def _content(self, text: str, written_by: Callable[[Run], list[str]]) -> str:
        """Return what the run wrote to a file, or "" if too little of it is shared to make sense."""
        shared = self._shared(lambda run: _WORD.findall(" ".join(written_by(run))))
        words = _WORD.findall(text)
        if 3 * sum(word not in shared for word in words) > len(words) or may_override(text):
            return ""
        return _WORD.sub(lambda word: word[0] if word[0] in shared else "<value>", text)

    def _shared(self, words_in: Callable[[Run], Iterable[str]]) -> set[str]:
        """Return the words that two thirds of the runs with any have."""
        having = [words for run in self._runs if (words := set(words_in(run)))]
        least = least_to_agree(len(having), 2 / 3)
        least_for_a_path = max(least, self._least_for_a_path)
        counts = Counter(word for words in having for word in words)
        return {w for w, count in counts.items() if count >= (least_for_a_path if re.search(r"/\w", w) else least)}

    def _input(self, name: str, value: str) -> str:
        return value if re.fullmatch(r"<\w+>", value) else f"<{self._inputs.name(name, value)}>"

    def _in_a_folder(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return f"{self._input('folder', folder)}/{name}" if folder else name

    def _line(self, step: str, text: str, shared: set[str]) -> str:
        name, words, shown = split_step(step)[1], words_of(text), []
        for before, word in zip(["", *words], words, strict=False):
            key, value = split_assignment(word)
            is_a_plain_flag = is_flag(word) and all(len(w) < 5 or is_made_of_words(w) for w in name_words(key or word))
            is_common = word in shared or _NOBODYS.fullmatch(word) or word.removeprefix("./") in name.split()
            if is_common or (is_a_plain_flag and not key):
                shown.append(word)
            elif word.rpartition("/")[2] in name.split():
                shown.append(self._in_a_folder(word))
            elif items := [item for item in items_of(word) if item in shared]:
                shown.append(",".join(items + ["…"] * (items != items_of(word))))
            else:
                is_named = is_a_plain_flag or key.isupper() or any(other.startswith(key) for other in shared)
                shown.append(key * is_named + self._input(input_name(name, before, word if is_named else value), value))
        return " ".join(shown)

    def _statement(self, text: str, shared: set[str]) -> str:
        shown, before = [], ""
        for word in words_of(text, is_sql=True):
            is_a_name = re.fullmatch(r"[\w\"`]+|'[^<]*'", word) and not re.fullmatch("[A-Za-z]", word)
            if not is_a_name or word.lower() in shared or is_sql_word(word):
                shown.append(word)
            elif word[0] == "'" or word.isdecimal():
                shown.append("<number>" if word.isdecimal() else "'<value>'")
            else:
                shown.append(self._input("table" if before in _BEFORE_A_TABLE else "name", word))
            before = word.lower() if word.strip() else before
        return "".join(shown)
