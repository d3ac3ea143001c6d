from orgchart.actor import Actor
from procedures_app import visibility
from procedures_app.library import change
from procedures_app.models import Procedure, SupersededVersion
from procedures_app.trials.ending import end_running_trial


def rollback(actor: Actor, procedure_id: int, number: int) -> Procedure:
    """Make an existing version canonical, with its scope. The draft is untouched."""
    with change.changing(actor, procedure_id, role="publisher") as procedure:
        version = visibility.version_of(procedure, number)
        end_running_trial(actor, procedure, "rollback", next_version=version.pk)
        if version != procedure.canonical:
            later = procedure.versions.filter(number__gt=number, supersession=None).values_list("pk", flat=True)
            SupersededVersion.objects.bulk_create(SupersededVersion(version_id=pk) for pk in later)
            SupersededVersion.objects.filter(version=version).delete()
            change.release(actor, procedure, version, "rollback")
        return procedure
