from collections.abc import Mapping

from orgchart.actor import Actor
from orgchart.agents import SHARED, agent_or_shared
from procedures_app.events.announcing import announce
from procedures_app.library import change
from procedures_app.models import Procedure
from procedures_app.projects.names import project_named


def move_to(actor: Actor, procedure_id: int, place: Mapping[str, str | None]) -> Procedure:
    """Move a procedure to the `agent` and the `project` in `place`. Either may be left out, and then stays.

    A published procedure moves at once.
    """
    with change.changing(actor, procedure_id) as procedure:
        agent, project = procedure.agent, procedure.project
        if "agent" in place:
            procedure.agent = agent_or_shared(actor.team_id, place["agent"])
        if "project" in place:
            procedure.project = project_named(actor.team_id, place["project"])
        if (agent, project) != (procedure.agent, procedure.project):
            actor.require_role(change.role_to_change(procedure))
            change.check_name_is_free(procedure)
            projects = {
                "project_before": project and project.name,
                "project": procedure.project and procedure.project.name,
            }
            projects = projects if project != procedure.project else {}
            if procedure.canonical:
                procedure.generation = change.next_generation(actor.team_id)
                announce("procedure.moved", procedure, by=actor, agent_before=agent and agent.name, **projects)
            agents = {"before": str(agent or SHARED), "after": str(procedure.agent or SHARED)}
            change.save(actor, procedure, "move", **agents, **projects)
        return procedure
