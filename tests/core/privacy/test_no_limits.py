"""A secret or a name is found however much comes before it, and however long it is."""

import json

import pytest

from procedures_app.core.masking.placeholders import Placeholders
from procedures_app.core.transcripts.redaction import redact
from procedures_app.core.transcripts.transcript import ToolCall, Transcript
from tests.core.fake_secrets import BY_SHAPE, noise

SECRET = "quokka" + "Zebra" + "77"
LOGIN = f"mysql -p{SECRET} shop"
LONG = "marmalade" * 1_000 + SECRET


def nested(command, depth):
    return nested("ssh web1 " + json.dumps(command), depth - 1) if depth else command


CASES = {
    "after 100 commands": "make; " * 100 + LOGIN,
    "after 200 words": f"mysql {'--force ' * 200}-p{SECRET}",
    "after 200 words of a list": ["mysql", *["--force"] * 200, f"-p{SECRET}"],
    "after 200,000 characters": f"echo {'a' * 200_000} && {LOGIN}",
    "after 3,000 lines": "mysql -u root -p shop\n" * 3_000 + LOGIN,
    "inside six shells": nested(LOGIN, 6),
    "after a quote of many lines": f'mysql -e "select 1\nfrom orders" -p{SECRET}',
    "after a program's own options": f"aws --profile a --region b ssm put-parameter --value {SECRET}",
    "after the options before a subcommand": f"rabbitmqctl -n node -t 5 add_user bob {SECRET}",
    "after a long header": f"curl -H 'X-Note: {'a' * 400}' -sSu bob:{SECRET} x.example",
    "after a substitution": f"mysql -h $(cat $(ls hosts)) -p{SECRET}",
    "after much space": f"password ={' ' * 100}{SECRET}",
    "after a long name": f"{'service.' * 20}password={SECRET}",
    "after long attributes": f'<password note="{"a" * 300}">{SECRET}</password>',
    "in a comment": f"# {LOGIN}",
    "in a variable": f'login="{LOGIN}"',
    "in a late here-document": "make\n" * 30_000 + f"passwd bob <<EOF\n\n{SECRET}\nEOF",
    "in JSON too deep to parse": "[" * 2_000 + json.dumps({"password": [SECRET]}),
    "ending a long value": f"password={LONG}",
    "ending a long quoted value": f'password="{LONG}"',
    "ending a long URL": f"redis://app:{LONG}@db/0",
    "ending a long statement": f"ALTER USER app PASSWORD '{LONG}'",
    "ending a long element": f"<password>{LONG}</password>",
    "ending a long word of a sentence": f"Log in with password {LONG}.",
    "ending a block of YAML": f"password: |\n  first\n  {SECRET}\nport: 1",
    "ending 24 words": f"passphrase: {'horse ' * 23}quokka",
}


def stored(*values):
    return redact(Transcript(tool_calls=[ToolCall(tool="Bash", arguments=each) for each in values])).model_dump_json()


@pytest.mark.parametrize("case", CASES)
def test_a_secret_is_not_stored(case):
    assert "quokka" not in stored({"command": CASES[case]})


def test_what_stands_around_a_late_secret_is_kept():
    assert "make; " * 100 + "mysql -p[REDACTED] shop" in stored(CASES["after 100 commands"])


def test_a_long_secret_goes_where_the_run_repeats_it():
    assert "Tried [REDACTED] twice" in stored({"password": LONG}, f"Tried {LONG} twice")


def test_each_of_thousands_of_keys_in_one_text_goes():
    keys = [BY_SHAPE["sendgrid"][:-4] + noise(number + 4)[-4:] for number in range(1_500)]
    assert "SG." not in stored("\n".join(keys))


def test_a_projects_instructions_are_redacted():
    assert redact(Transcript(project_instructions=LOGIN)).project_instructions == "mysql -p[REDACTED] shop"


@pytest.mark.parametrize(
    "calls",
    [
        [*[ToolCall(tool="ping", result="ok")] * 400, ToolCall(tool="get", result={"surname": "adaeze"})],
        [ToolCall(tool="get", result={"rows": [0] * 3_000, "surname": "adaeze"})],
        [ToolCall(tool="get", result='{"a":' * 20 + '{"surname": "adaeze"}' + "}" * 20)],
        [*[ToolCall(tool="ping")] * 100, ToolCall(tool="Read", arguments={"file_path": "/home/adaeze/a"})],
    ],
    ids=["late result", "late value", "deep value", "late home folder"],
)
def test_a_person_is_known_from_anywhere_in_a_run(calls):
    assert "adaeze" not in Placeholders(Transcript(tool_calls=calls)).quote("chown adaeze report")
