"""The template tag that labels a button "Publish" or "Ask for approval"."""

from django import template

from orgchart.admin.current_team import actor_of
from procedures_app.library.approval_rule import must_ask
from procedures_app.models import Procedure

register = template.Library()


@register.simple_tag(takes_context=True)
def publish_words(context: template.Context, procedure: Procedure) -> str:
    return "Ask for approval" if must_ask(actor_of(context["request"]), procedure) else "Publish"
