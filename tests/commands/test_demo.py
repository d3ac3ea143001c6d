from orgchart.actor import operator
from orgchart.models import AuditEvent, Team
from orgchart.teams import create_team
from orgchart.tokens import revoke_token
from procedures_app.core.documents.rendering import body
from procedures_app.core.documents.scopes import SCOPE_LABELS
from procedures_app.models import Procedure, Run, Trial
from procedures_app.outcomes.statistics import stats_of
from procedures_app.tasks import run_due_jobs
from procedures_app.trials.results import result_of
from proclib.demo.team import add_demo
from tests.needs import ROOT
from tests.shared_rows import SharedRows


class TestTheDemo(SharedRows):
    build = staticmethod(lambda team, owner: add_demo())

    def test_it_is_marked_as_made_up_has_every_scope_and_is_added_once(self, built):
        assert "made up" in Team.objects.get(slug="demo").name
        assert set(Procedure.objects.values_list("canonical__scope", flat=True)) == set(SCOPE_LABELS)
        events = AuditEvent.objects.count()
        assert add_demo() == built
        assert AuditEvent.objects.count() == events

    def test_its_runs_give_the_manuals_outline_a_stopped_mistake_and_a_stale_step(self, built):
        run_due_jobs()
        draft = Run.objects.get(run_id="made-up-column-1").evidence_for.draft
        assert body(draft) in (ROOT / "docs/extraction.md").read_text()
        guide = Procedure.objects.get(name="storefront-guide")
        stats = stats_of(operator(guide.team), guide.pk)
        assert [(each.before.hit, each.after.hit) for each in stats.effect if each.verdict == "fell"] == [(10, 1)]
        assert guide.suggestions.get().change == {"old": "npm run lint", "new": "npm run lint:all"}

    def test_its_revoked_token_stays_revoked(self, built):
        revoke_token(operator(Team.objects.get(slug="demo")), built.split("_")[1])
        assert add_demo() is None

    def test_it_has_a_finished_trial(self, built):
        result = result_of(Trial.objects.get())
        assert (result.state, result.verdict, result.warnings) == ("promoted", "better", [])


def test_someones_own_team_called_demo_gets_no_samples(db):
    create_team("demo")
    assert add_demo() is None
    assert not Procedure.objects.exists()
