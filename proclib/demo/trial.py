"""A finished canary for the demo. Its runs are made up, and its result is computed as for any other trial."""

import random
from datetime import timedelta
from typing import Any

from django.utils import timezone

from orgchart.actor import Actor
from procedures_app.core.outcomes.arms import arm_of
from procedures_app.lifecycle.edit import edit
from procedures_app.models import Procedure, Trial, Use
from procedures_app.outcomes.scoring import score_runs
from procedures_app.trials.ending import promote_trial
from procedures_app.trials.starting import start_canary
from proclib.demo.backdating import report_at, store_uses

_NAME, _KEY, _RUNS, _DAYS = "book-time-off", "made-up", 100, 10
_PITFALL = "`request_leave` counts public holidays as leave. Leave them out of `days`."


def add_trial(actor: Actor) -> None:
    procedure = Procedure.objects.get(team_id=actor.team_id, name=_NAME)
    procedure = edit(actor, procedure.pk, procedure.revision, {"pitfalls": [_PITFALL]})
    trial = start_canary(actor, procedure.pk, procedure.revision, 0.5, note="Warn about public holidays.")
    chance, start = random.Random(1), timezone.now() - timedelta(days=_DAYS)
    Trial.objects.filter(pk=trial.pk).update(key=_KEY, started_at=start)
    uses, runs = [], []
    for number in range(_RUNS):
        run_id, at = f"made-up-leave-{number}", start + timedelta(days=_DAYS * number / _RUNS)
        arm = arm_of(run_id, _KEY, trial.share)
        runs.append(report_at(actor, _leave(run_id, chance, is_warned=arm == "trial"), at).pk)
        version_id = trial.candidate_id if arm == "trial" else trial.control_id
        uses.append(Use(team_id=actor.team_id, version_id=version_id, run_id=run_id, at=at, trial=trial, arm=arm))
    store_uses(procedure, uses)
    score_runs(runs)
    promote_trial(actor, procedure.pk)


def _leave(run_id: str, chance: random.Random, *, is_warned: bool) -> dict[str, Any]:
    fails = chance.random() < (0.05 if is_warned else 0.45)
    ending = {"error": "Not enough days left"} if fails else {"result": {"status": "pending"}}
    calls = [
        {"tool": "invoke_procedure", "arguments": {"name": _NAME}},
        {"tool": "get_leave_balance", "arguments": {}, "result": {"days": 9}},
        *[{"tool": "request_leave", "arguments": {"days": 10 if fails else 8}, **ending}] * (1 + fails),
    ]
    cost = {"duration_seconds": 3 * len(calls) + chance.random(), "total_tokens": 900 * len(calls)}
    return {"id": run_id, "success": not fails, "request": "I would like two weeks off.", "tool_calls": calls, **cost}
