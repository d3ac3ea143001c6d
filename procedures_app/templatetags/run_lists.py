"""Links from a count to the runs behind it. `outcomes/counted_runs.py` reads them."""

from urllib.parse import urlencode

from django import template

from orgchart.admin.pages import url_of
from procedures_app.models import Procedure, Run

register = template.Library()


@register.simple_tag
def runs_url(procedure: Procedure, *path: object) -> str:
    return f"{url_of(Run)}?{urlencode({'count': '/'.join(map(str, [procedure.pk, *path]))}, safe='/')}"
