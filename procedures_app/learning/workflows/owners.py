"""Assigns each group of episodes to a procedure, so that people's decisions hold and drafts keep their ids."""

from collections import Counter
from collections.abc import Iterator

from procedures_app.learning.workflows.decisions import Decisions
from procedures_app.learning.workflows.members import Member, Workflow
from procedures_app.learning.workflows.threshold import DraftThreshold


def owners(
    workflows: list[Workflow], decisions: Decisions, new_ids: Iterator[int], threshold: DraftThreshold
) -> Iterator[dict[Member, int | None]]:
    """For each workflow, yield a mapping from each of its members to the id of its procedure, or None."""
    for workflow in workflows:
        workflow.votes.update(filter(None, (_bound_to(each, decisions) or each.former for each in workflow.successes)))
        workflow.votes.update({workflow.cluster_owner: workflow.samples} if workflow.cluster_owner else {})
    # When a draft's runs turn out to be several workflows, the largest keeps the draft.
    largest_workflow_of = {
        pk: at for count, at, pk in sorted((n, -at, pk) for at, j in enumerate(workflows) for pk, n in j.votes.items())
    }
    for at, workflow in enumerate(workflows):
        owner = _owner(
            workflow,
            decisions,
            threshold,
            {pk for pk in workflow.votes if largest_workflow_of[pk] == -at or pk == workflow.cluster_owner},
        )
        found = {each: _individual_owner(each, owner, decisions) or owner for each in workflow.successes}
        left = [each for each, pk in found.items() if pk is None]
        # Too little is left of expired episodes to start a new draft from them.
        if all(each.row.is_expired and each.former for each in left):
            found |= {each: each.former for each in left}
        elif threshold.is_met_by(left):
            found |= dict.fromkeys(left, next(new_ids))
        usual = owner or next(iter(Counter(filter(None, found.values())).most_common(1)), [None])[0]
        yield found | {
            each: _individual_owner(each, owner, decisions) or usual or _former_owner_if_unchanged(each)
            for each in workflow.attempts
        }


def _owner(workflow: Workflow, decisions: Decisions, threshold: DraftThreshold, inherited: set[int]) -> int | None:
    """Choose the procedure for a workflow, preferring one that a person has decided on and not dismissed.

    A dismissed procedure takes over another draft's runs only if it has at least as many itself.
    """
    size = len(workflow.successes) + workflow.samples
    ranks = {}
    for pk, count in workflow.votes.items():
        if decisions.is_hand_written(pk) and 3 * count < size:
            continue  # A few runs that fit a person's text do not speak for the rest.
        if decisions.is_decided(pk):
            ranks[pk] = (not decisions.is_turned_down(pk), count, True, -pk)
        elif pk in inherited and (workflow.cluster or threshold.is_met_by(workflow.successes)):
            ranks[pk] = (False, count, False, -pk)
    return max(ranks, key=ranks.__getitem__, default=None)


def _individual_owner(member: Member, owner: int | None, decisions: Decisions) -> int | None:
    """Return the procedure that a member goes to regardless of the rest of its workflow, if there is one."""
    if bound := _bound_to(member, decisions, by_text=False):
        return bound
    if not member.row.supports and member.row.is_sample:
        return _former_owner_if_unchanged(member)
    if member.fit is None:
        return None
    is_accepted = owner and decisions.is_decided(owner) and not decisions.is_turned_down(owner)
    if decisions.is_hand_written(member.fit.procedure_id):
        return None if is_accepted and not decisions.is_hand_written(owner or 0) else member.fit.procedure_id
    return None if owner else member.fit.procedure_id


def _bound_to(member: Member, decisions: Decisions, *, by_text: bool = True) -> int | None:
    if member.fit and member.fit.was_loaded:
        return member.fit.procedure_id
    if member.former and member.is_unchanged and decisions.is_decided(member.former):
        return member.former
    is_hand_written = member.fit and decisions.is_hand_written(member.fit.procedure_id)
    return member.fit.procedure_id if member.fit and by_text and is_hand_written else None


def _former_owner_if_unchanged(member: Member) -> int | None:
    return member.former if member.is_unchanged else None
