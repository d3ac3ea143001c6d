"""Scores how alike two episodes are, on a scale where `SAME_WORKFLOW` or more means one workflow.

There are two ways to tell, and the runs themselves say which applies.

By request: the words that two requests share, with rare words counting most, added to how alike their tools were used.
Nearly the same request is enough alone. The same tools, used in the same way, need only a word or two in common.

By changes: the same changes, made with some of the same tools. This applies where the tools are specific and requests
do not recur, as when a customer opens with "I need help with my order" and says what they want five turns later.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from orgchart.batches import batches
from procedures_app.core.learning.group.vectors import Indexes, Matrix, Vectors
from procedures_app.core.learning.signature import RunSignature
from procedures_app.core.steps.effects import is_general, is_open_ended

SAME_WORKFLOW = 1.0
# The cosine at which requests alone make one workflow. It is lower for conversations, where wording varies more, and
# for long texts, which are less often alike by chance.
_SHORT_REQUEST, _SPOKEN_REQUEST, _LONG_REQUEST = 0.8, 0.45, 0.45
_SHORT_WORDS, _LONG_WORDS = 20, 60
# The weight of using the same tools in the same way, by the number of words in the request. Short requests rely on it
# most.
_SAME_ACTIONS = {8: 0.9, 30: 0.4}
# Episodes that share three or more commands or statements, with no vague change, need no word in common.
_SAME_COMMANDS, _LEAST_COMMANDS = 1.35, 3
_TOOLS_ALONE = 0.75  # The overlap of tools that is enough when there is no request.
# The cosine between a run's request and a near neighbour's. Below the first, requests do not recur; above the second,
# they fully do.
_RECURRING = (0.5, 0.7)
_NEIGHBOURS = 0.1  # Conversations open with stock phrases, so for them this share of the runs must be near.
_PRIOR_KINDS = 8  # With few kinds of work seen, no word is taken to be rare.
_PROBES = 300
_BLOCK = 100


class Likeness(NamedTuple):
    """A row for each episode asked about, and a column for every episode."""

    score: Matrix
    request: Matrix  # The cosine of the requests alone, where the two share a tool.


class Similarity:
    def __init__(self, signatures: Sequence[RunSignature], known: int) -> None:
        """Only the first `known` signatures decide what is common and what recurs. The rest are compared with them."""
        self._known = known
        self._asked = Vectors([each.asked for each in signatures])
        self._tools = Vectors([each.tools for each in signatures])
        self._usages = Vectors([each.usages for each in signatures])
        numbers: dict[frozenset[str], int] = {}
        self._changes = np.array([numbers.setdefault(each.changes, len(numbers)) for each in signatures])
        self._is_conversation = np.array([bool(each.said) for each in signatures])
        self._is_specific = np.array([_changes_identify_workflow(each) for each in signatures])
        by_length = np.interp(self._asked.sizes, [_SHORT_WORDS, _LONG_WORDS], [_SHORT_REQUEST, _LONG_REQUEST])
        self._enough = np.where(self._is_conversation, np.minimum(_SPOKEN_REQUEST, by_length), by_length)
        self._action_weights = np.interp(self._asked.sizes, list(_SAME_ACTIONS), list(_SAME_ACTIONS.values()))
        self._action_weights *= [_SAME_COMMANDS if _commands_identify_workflow(each) else 1 for each in signatures]
        self._weigh_words(signatures)
        self._recurrence = np.full(len(signatures), np.nan)

    def rows(self, rows: Indexes) -> Likeness:
        asked, shared = self._asked.cosines(rows), self._tools.dots(rows)
        tools = self._tools.cosines(rows, shared)
        same_changes = self._changes[rows, None] == self._changes
        # Evidence stored by earlier rules has no usages. Assume that its tools were used alike.
        is_unknown = (self._usages.sizes[rows, None] == 0) | (self._usages.sizes == 0)
        used_alike = np.where(is_unknown, 1, np.minimum(self._usages.dots(rows) / np.maximum(shared, 1), 1))
        actions = tools * used_alike**3 * np.where(same_changes, 1, 0.5)
        actions *= (self._action_weights[rows, None] + self._action_weights) / 2
        by_request = 2 * asked / (self._enough[rows, None] + self._enough) + actions
        by_changes = same_changes * np.minimum(4 * tools, 2)
        request_weight = np.where(
            self._is_specific[rows, None] & self._is_specific, self._request_weight(rows, tools)[:, None], 1
        )
        score = request_weight * by_request + (1 - request_weight) * by_changes
        is_wordless = (self._asked.sizes[rows, None] == 0) | (self._asked.sizes == 0)
        by_tools = np.maximum(same_changes * tools / _TOOLS_ALONE, (1 - request_weight) * by_changes)
        return Likeness(np.where(is_wordless, by_tools, score), asked * (shared > 0))

    def _weigh_words(self, signatures: Sequence[RunSignature]) -> None:
        """Weigh each word by its rarity among kinds of work, so that many runs of one kind do not make it common."""
        alike = Counter(each.tools for each in signatures[: self._known])
        shares = np.zeros(len(signatures))
        shares[: self._known] = [1 / alike[each.tools] for each in signatures[: self._known]]
        kinds, spread = len(alike), self._asked.held_by(shares)
        weights = np.log((kinds + _PRIOR_KINDS) / np.maximum(spread, 1))
        if kinds >= 3 and self._tools.held_by(shares).max(initial=0) < 0.8 * kinds:
            weights[spread >= 0.9 * kinds] *= 0.1  # A template that wraps the requests for unrelated work.
        # A word that only one request has may be a value, so it counts half.
        self._asked.weigh(lambda holders: np.where(holders > 1, weights, weights / 2))

    def _request_weight(self, rows: Indexes, tools: Matrix) -> Matrix:
        """Return, from 0 to 1, how far requests recur among the runs that use each episode's tools."""
        near = tools[:, : self._known] * self._is_specific[rows, None]
        related = np.flatnonzero(near.any(axis=0))
        probes = related[:: -(-len(related) // _PROBES) or 1]
        unmeasured = probes[np.isnan(self._recurrence[probes])]
        for block in blocks(unmeasured):
            self._recurrence[block] = self._measure_recurrence(block)
        weights = near[:, probes]
        recurrence = (weights * self._recurrence[probes]).sum(axis=1) / (weights.sum(axis=1) + 1e-12)
        return cast(Matrix, np.interp(recurrence, _RECURRING, [0, 1]))

    def _measure_recurrence(self, rows: Indexes) -> Matrix:
        asked = self._asked.cosines(rows)[:, : self._known]
        asked[np.arange(len(rows)), rows] = 0
        related = (self._tools.dots(rows)[:, : self._known] > 0).sum(axis=1)
        ranks = np.where(self._is_conversation[rows], np.maximum(2, (related * _NEIGHBOURS).astype(int)), 1)
        return np.sort(asked)[np.arange(len(rows)), -np.minimum(ranks, self._known)]


def blocks(rows: Indexes) -> list[Indexes]:
    """Split rows into blocks, to bound memory."""
    return [np.array(batch) for batch in batches(rows, _BLOCK)]


def _changes_identify_workflow(signature: RunSignature) -> bool:
    """Whether an episode's changes can identify its workflow.

    Changes made with a shell or an editor never can. Outside a conversation, a long request or a question identifies
    the workflow by itself.
    """
    is_specific = not any(map(is_general, signature.tools))
    return is_specific and bool(signature.said or (signature.changes and len(signature.asked) < _LONG_WORDS))


def _commands_identify_workflow(signature: RunSignature) -> bool:
    is_enough = sum(map(is_general, signature.tools)) >= _LEAST_COMMANDS
    return is_enough and bool(signature.changes) and not any(map(is_open_ended, signature.changes))
