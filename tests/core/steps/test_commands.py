import pytest

from procedures_app.core.transcripts.transcript import ToolCall
from tests.core.steps.calling import steps_of


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("cd app && CI=1 uv run pytest -x 2>&1 | tail -5", ["pytest"]),
        ("git -C /home/ilse add . ; git commit -m 'a; rm b'", ["git add", "git commit"]),
        ("cat <<EOF > notes\nrm everything\nEOF\nnpm run build", ["cat >", "npm run build"]),
        ("npm run test:e2e; make i18n; make ab1c; make a1b2c", ["npm run test:e2e", "make i18n", "make", "make"]),
        ("python3 manage.py migrate shop", ["manage.py migrate"]),
        ("kubectl -n ilse get pods web-1", ["kubectl get pods"]),
        ("gh pr create --title 'For Ilse'", ["gh pr create"]),
        ("grep ilse customers.csv", ["grep"]),
        ("curl -d '{}' https://ilse.example/v1/users/ilse/orders/7?key=x", ["curl POST /v1/users/{id}/orders/{id}"]),
        ("git commit -m 'never closed", ["git commit"]),
        ("for f in *.log; do gzip $f; done", ["gzip"]),
        ("if make test; then sudo -u web systemctl restart nginx; fi", ["make test", "systemctl restart"]),
        ("npx --yes prettier --check .", ["prettier --check"]),
        ("docker exec -it db psql -c 'DROP TABLE IF EXISTS loans'", ["psql DROP TABLE loans"]),
        ("echo hello", []),
        ("", []),
    ],
)
def test_a_shells_steps_are_its_commands_without_their_values(line, commands):
    assert steps_of(ToolCall(tool="Bash", arguments={"command": line})) == [f"Bash: {each}" for each in commands]
