"""The kinds of background job: what does each one, and how the worker treats it."""

from typing import NamedTuple

MOST_ATTEMPTS = 3


class Service(NamedTuple):
    """Something slow, outside the server. Jobs that wait on one have a queue of their own, so learning goes on."""

    at_once: int  # How many jobs wait on it at a time, for each worker.
    most_attempts: int


MODEL = Service(at_once=1, most_attempts=10)  # With the pauses between them, about half an hour.
RECEIVER = Service(at_once=4, most_attempts=MOST_ATTEMPTS)  # A webhook's. Its deliveries count their own tries.


class Kind(NamedTuple):
    handler: str  # A function in `procedures_app`. It takes the job's subject, and may be called again for it.
    description: str  # For a curator, with a place for the subject.
    # The handler takes the subjects of several jobs of one team, and may return those that it had no time for.
    is_batched: bool = False
    # The job reads many runs. The worker lets requests for it gather, so that a stream of runs does not keep it busy.
    gathers: bool = False
    waits_on: Service | None = None

    @property
    def most_attempts(self) -> int:
        return self.waits_on.most_attempts if self.waits_on else MOST_ATTEMPTS


KINDS = {
    "learn": Kind("tasks._learn", "Learning from run {}", is_batched=True),
    "relearn": Kind("learning.workflows.relearn.reread_runs", "Reading run {} again", is_batched=True),
    "score": Kind("outcomes.scoring.score_runs", "Counting run {} in the statistics", is_batched=True),
    "learn_requests": Kind(
        "learning.requests.learning.learn_requests", "Learning the request of run {} for matching", is_batched=True
    ),
    "forget": Kind("erasing.forget.forget_runs", "Erasing what was learned from run {}", is_batched=True),
    "draft": Kind("tasks._draft", "Rewriting the draft of procedure {}", is_batched=True),
    "guide": Kind("learning.guides.reading.read_runs", "Reading run {} for lessons", is_batched=True),
    "index": Kind("runs.search.indexing.index_runs", "Indexing run {} for search", is_batched=True),
    "regroup": Kind("learning.workflows.relearn.regroup_team", "Regrouping runs"),
    "share": Kind(
        "learning.workflows.across_projects.share_workflows", "Looking for workflows that several projects share"
    ),
    "routines": Kind("learning.workflows.routines.refresh_routines", "Finding routines"),
    "guide_changed": Kind("learning.guides.rebuilding.follow_change", "Updating the lessons of procedure {}"),
    "project_guide": Kind(
        "learning.guides.rebuilding.rebuild_for_project", "Updating the guide of project {}", gathers=True
    ),
    "agent_guide": Kind("learning.guides.rebuilding.rebuild_for_agent", "Updating the guide of agent {}", gathers=True),
    "team_guide": Kind(
        "learning.guides.rebuilding.rebuild_for_team", "Updating the guide for runs with no project", gathers=True
    ),
    "suggest": Kind("outcomes.suggestions.refreshing.refresh_suggestions", "Working out suggestions for procedure {}"),
    "effect": Kind(
        "outcomes.effect.counting.count_effect", "Counting the mistakes that procedure {} stopped", gathers=True
    ),
    "uncovered": Kind(
        "outcomes.effect.uncovered.find_uncovered", "Finding the failures that nothing covers", gathers=True
    ),
    "review": Kind("outcomes.suggestions.refreshing.review_team", "The daily review of suggestions"),
    "embed": Kind("serving.vectors.store_missing", "Embedding procedures for matching"),
    "embed_requests": Kind("learning.requests.embedding.embed_requests", "Embedding requests for matching"),
    "write": Kind("learning.writing.by_model.write_next", "Having a model write up drafts", waits_on=MODEL),
    "rehearse": Kind("outcomes.rehearsal.by_model.rehearse_draft", "Having a model rehearse a draft", waits_on=MODEL),
    "infer": Kind("learning.workflows.inferring.ask_the_model", "Asking a model how run {} went", waits_on=MODEL),
    "trace": Kind("runs.trace_runs.finish_trace", "Making a run of trace {}"),
    "expire": Kind("erasing.contents.erase_expired", "Deleting the contents of expired runs"),
    "compact": Kind("runs.search.compacting.start_compacting", "Clearing deleted runs out of the search index"),
    "compact_more": Kind("runs.search.compacting.go_on_compacting", "Clearing deleted runs out of the search index"),
    "deliver": Kind("webhooks.delivering.deliver_due", "Sending the events of {}", waits_on=RECEIVER),
}
BATCHED_KINDS = [name for name, kind in KINDS.items() if kind.is_batched]
GATHERED_KINDS = [name for name, kind in KINDS.items() if kind.gathers]


def kinds_waiting_on(*services: Service) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.waits_on in services]
