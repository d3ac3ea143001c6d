from orgchart.actor import Actor
from procedures_app.library import change
from procedures_app.library.new_version import reviewed_draft
from procedures_app.models import Procedure, Trial
from procedures_app.trials.ending import end_running_trial


def publish(actor: Actor, procedure_id: int, revision: int, note: str = "", *, override_reason: str = "") -> Procedure:
    """Snapshot the revision that was reviewed as the next version, and make it canonical.

    A draft that seems to hold a secret is published only with an `override_reason`, which is audited.
    """
    with reviewed_draft(actor, procedure_id, revision, note, override_reason) as (procedure, make_version):
        is_new = procedure.canonical is None or procedure.has_unpublished_changes
        if is_new or ((trial := procedure.running_trial()) and trial.kind == Trial.Kind.CANARY):
            end_running_trial(actor, procedure, "publish")
        if is_new:
            version = make_version()
            change.release(actor, procedure, version, "publish", sha256=version.sha256)
        return procedure
