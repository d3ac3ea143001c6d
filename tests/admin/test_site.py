from django.core.management import call_command
from django.urls import reverse


def test_the_pages_pass_djangos_checks(capsys):
    reverse("admin:index")  # `manage.py check` may look at the admin before urls.py has filled it.
    call_command("check", tag=["admin"], fail_level="WARNING")
    assert "no issues" in capsys.readouterr().out
