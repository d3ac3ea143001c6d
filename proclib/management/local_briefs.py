"""The briefs in this machine's database, for `learn --writer`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from orgchart.actor import Actor
from orgchart.errors import Conflict, Invalid, NotFound, TooLarge
from procedures_app.learning.writing import exchange
from procedures_app.learning.writing.briefs import MOST_LISTED, listed_briefs
from proclib.client.writing.briefs import Brief, BriefUnavailable, Pending, Question, Taken, pending_in


class LocalBriefs:
    def __init__(self, operator: Actor) -> None:
        self._actor = replace(operator, permissions=operator.permissions | {"propose"})

    def pending(self) -> Pending:
        return pending_in(listed_briefs(self._actor, MOST_LISTED))

    def first_question(self, brief: Brief) -> Question:
        with _about_one_brief():
            question = exchange.first_question(self._actor, brief.id)
        return Question(question.step, question.prompt)

    def take_answer(self, brief: Brief, step: str, text: str) -> Taken:
        with _about_one_brief():
            taken = exchange.take_answer(self._actor, brief.id, step, text)
        return Taken(taken.status, taken.message, Question(taken.next.step, taken.next.prompt) if taken.next else None)


@contextmanager
def _about_one_brief() -> Iterator[None]:
    try:
        yield
    except (Conflict, Invalid, NotFound, TooLarge) as refusal:
        raise BriefUnavailable(refusal.message) from None
