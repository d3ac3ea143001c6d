"""The header of every page about one procedure: its state, notices, tabs and breadcrumbs."""

from typing import Any

from orgchart.admin.pages import badge, url_of
from procedures_app import visibility
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.library.change import role_to_change
from procedures_app.models import Approval, Procedure, ProcedureVersion
from procedures_app.trials.counting import final_gap, final_verdict
from procedures_app.trials.wording import summary_of

SHARED_WORDS = "Shared by all agents"
_VARIANTS = {"published": "success", "draft": "info", "unpublished": "warning"}


def state_badge(procedure: Procedure) -> str:
    state = "Merged" if procedure.merged_into_id else procedure.get_state_display()
    words = f"Published v{procedure.canonical.number}" if procedure.canonical else state
    return badge(words, _VARIANTS.get(procedure.state, ""))


def scope_words(procedure: Procedure) -> str:
    """Return the label of the canonical version's scope, or of the draft's if nothing is published."""
    return SCOPE_LABELS[procedure.canonical.scope if procedure.canonical else procedure.draft.scope]


def rolled_back_version(procedure: Procedure) -> ProcedureVersion | None:
    """The version that was rolled back, if the draft is still its text. Nothing should urge publishing that again."""
    if procedure.canonical and not procedure.has_unpublished_changes:
        return None
    return procedure.versions.filter(sha256=procedure.draft_sha256, supersession__isnull=False).defer("text").last()


def last_live_version(procedure: Procedure) -> ProcedureVersion | None:
    """Return the version that agents had before it was unpublished. After a rollback, that is not the newest."""
    version_id = procedure.history.exclude(canonical=None).values_list("canonical_id", flat=True).first()
    return procedure.versions.filter(pk=version_id).first()


def procedure_header(procedure: Procedure, tab: str = "") -> dict[str, Any]:
    """Return the header's template context. `tab` is the current tab, and is empty on a confirmation page."""
    is_put_away, trial = procedure.state in Procedure.PUT_AWAY, procedure.running_trial()
    rolled_back = rolled_back_version(procedure)
    lost = getattr(rolled_back, "trial", None)
    is_guide, approval = procedure.kind == Procedure.Kind.GUIDE, procedure.approvals.first()
    is_learned, has_versions = procedure.source == Procedure.Source.EXTRACTED, procedure.versions.exists()
    if is_guide:
        review = "Review" * (is_learned and procedure.state == Procedure.State.DRAFT)
    else:
        review = "Evidence" * bool(is_learned or visibility.support_of(procedure).evidence_runs)
    tabs = {
        "detail": "Overview",
        "review": review,
        "lessons": "Lessons" * is_guide,
        "rehearsal": "Rehearsal" * procedure.rehearsals.filter(is_finished=True).exists(),
        "change": "Edit" * (not is_put_away and not procedure.is_withheld),
        "history": "History",
        "preview": "Preview",
        "outcomes": "Outcomes" * has_versions,
        "trials": "Trials" * has_versions,
        "learned_requests": "Learned requests" * (has_versions and not is_guide),
        "approval": "Approval" * bool(approval),
    }
    return {
        "procedure": procedure,
        "is_guide": is_guide,
        "state_badge": state_badge(procedure),
        "scope_words": scope_words(procedure),
        "is_put_away": is_put_away,
        "role_to_change": role_to_change(procedure),
        "awaits_approval": approval and approval.state == Approval.State.WAITING,
        "is_declined": approval
        and (approval.state, approval.revision) == (Approval.State.DECLINED, procedure.revision),
        "running_trial": trial,
        "is_the_canary": trial and trial.is_canary_of(procedure.draft_sha256),
        "rolled_back": rolled_back,
        "last_live": last_live_version(procedure) if rolled_back and not procedure.canonical else None,
        "lost": summary_of(lost, final_gap(lost)) if lost and final_verdict(lost) == "worse" else "",
        "merged_from": procedure.merged_from.all() if tab in ("detail", "review") else [],
        "tabs": [(words, url_of(procedure, page), page == tab) for page, words in tabs.items() if words],
        "crumbs": [("Library", url_of(Procedure)), (procedure.name, url_of(procedure))],
        "back": url_of(procedure),
    }
