"""What matching learns from a run: the request for which it followed a procedure."""

import re
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256

from procedures_app.core.documents.document import Document
from procedures_app.core.masking.placeholders import Placeholders, opening_request
from procedures_app.core.ranking.terms import terms_of
from procedures_app.core.steps.calls import loaded_name, loaded_skill, step_calls
from procedures_app.core.steps.episodes import Episode, episodes
from procedures_app.core.steps.names import does_step
from procedures_app.core.text.requests import shortened, task_statement
from procedures_app.core.transcripts.failures import mark_failures
from procedures_app.core.transcripts.transcript import Transcript

_LONGEST = 400
_PLACEHOLDER = re.compile(r"<\w+>")


def requests_to_learn(
    transcript: Transcript, loaded: Mapping[int, Document], succeeded: Callable[[int], bool]
) -> dict[int, str]:
    """Return the request to learn for each procedure that the run followed, under its key in `loaded`.

    `succeeded` takes the index of an episode's first call. An episode that followed several procedures teaches none of
    them, because nothing says which words asked for which.
    """
    transcript = mark_failures(transcript)
    parts = episodes(transcript, step_calls(transcript)) or [Episode(0, 0, transcript, [])]
    found: dict[int, str] = {}
    for episode in parts:
        followed = list(_followed(episode, loaded, transcript))
        if len(followed) != 1 or followed[0] in found or not succeeded(episode.first_call):
            continue
        if not _was_for_a_later_request(episode, loaded[followed[0]].name):
            request = Placeholders(episode.transcript).generalise(task_statement(opening_request(episode.transcript)))
            if terms_of(searchable(text := shortened(request, _LONGEST))):
                found[followed[0]] = text
    return found


def searchable(text: str) -> str:
    """Remove a text's placeholders. Otherwise `<name>` would match a request about names."""
    return " ".join(_PLACEHOLDER.sub(" ", text).split())


def checksum_of(text: str) -> str:
    """Return a checksum that is the same for requests that differ only in values, filler or word order.

    It is stored, so a change to `terms_of` needs a migration that works it out again.
    """
    return sha256(" ".join(sorted(set(terms_of(searchable(text))))).encode()).hexdigest()


def _followed(episode: Episode, loaded: Mapping[int, Document], run: Transcript) -> Iterator[int]:
    """Yield the keys of the procedures that an episode followed.

    It must have taken half of the required steps that name tools. A procedure that names no tool only has to be loaded.
    """
    taken = {each.step for each in episode.steps if not each.failed}
    is_whole_run = episode.transcript is run
    loaded_here, loaded_anywhere = _names_loaded(episode.transcript), _names_loaded(run)
    for key, document in loaded.items():
        wanted = _tools_by_step(document)
        # If a long session's transcript does not show the loading, only the steps can identify the episode.
        is_told_by_steps = bool(wanted) and document.name not in loaded_anywhere
        done = sum(any(does_step(step, tools) for step in taken) for tools in wanted)
        if (is_whole_run or document.name in loaded_here or is_told_by_steps) and 2 * done >= len(wanted):
            yield key


def _was_for_a_later_request(episode: Episode, name: str) -> bool:
    """Whether the agent changed something, and its user spoke again, before it loaded the procedure."""
    calls = enumerate(episode.transcript.tool_calls, episode.first_call)
    loaded_at = next((at for at, call in calls if name in (loaded_name(call), loaded_skill(call))), 0)
    changed_at = next((each.index for each in episode.steps if each.acts and not each.failed), loaded_at)
    turns = episode.transcript.turns
    return any(turn.role == "user" and changed_at < turn.calls_before <= loaded_at for turn in turns)


def _tools_by_step(document: Document) -> list[list[str]]:
    """Return the tools of each required step. If none names a tool, all of the document's tools count as one step."""
    if required := [step.tools for step in document.steps if step.tools and not step.optional]:
        return required
    named = [*document.tools_used, *(tool for step in document.steps for tool in step.tools)]
    return [named] if named else []


def _names_loaded(transcript: Transcript) -> set[str | None]:
    return {loaded_name(call) or loaded_skill(call) for call in transcript.tool_calls}
