"""The admin's look and menu, and the limits on its forms."""

from typing import Any

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse_lazy


def _item(title: str, icon: str, page: str) -> dict[str, Any]:
    link = reverse_lazy(f"admin:{page}")

    def is_current(request: HttpRequest) -> bool:
        """Whether this item is the active one.

        A page sets `menu_path` if it belongs under another item than its URL suggests.
        """
        path = vars(request).get("menu_path", request.path)
        return bool(path == link if page == "index" else path.startswith(str(link)))

    def is_shown(request: HttpRequest) -> bool:
        from orgchart.admin.current_team import may_open  # Settings load before the apps do.

        return request.user.is_authenticated and may_open(request, str(link))

    return {"title": title, "icon": icon, "link": link, "active": is_current, "permission": is_shown}


_MENU = {
    "": [
        _item("Home", "home", "index"),
        _item("Inbox", "inbox", "inbox"),
        _item("Approvals", "approval", "approvals"),
        _item("Library", "menu_book", "procedures_app_procedure_changelist"),
        _item("Preview", "visibility", "audience"),
        _item("Runs", "timeline", "procedures_app_run_changelist"),
        _item("Projects", "folder", "procedures_app_project_changelist"),
        _item("Agents", "smart_toy", "orgchart_agent_changelist"),
    ],
    "People and access": [
        _item("Org chart", "account_tree", "orgchart_orgchartrow_changelist"),
        _item("Tokens", "key", "orgchart_apitoken_changelist"),
        _item("Curators", "shield_person", "orgchart_membership_changelist"),
        _item("Audit log", "receipt_long", "orgchart_auditevent_changelist"),
    ],
    "Team": [
        _item("Settings", "tune", "settings"),
        _item("Webhooks", "webhook", "procedures_app_webhook_changelist"),
        _item("Teams", "groups", "teams"),
    ],
}
# Lightness and chroma of one blue; 600 carries white text at more than 4.5 to 1.
_SHADES = {
    50: "97% .014",
    100: "93% .034",
    200: "87% .065",
    300: "79% .11",
    400: "72% .15",
    500: "66% .18",
    600: "51% .22",
    700: "46% .21",
    800: "40% .18",
    900: "35% .14",
    950: "26% .09",
}

UNFOLD = {
    "SITE_TITLE": "Procedure Library",
    "SITE_HEADER": "Procedure Library",
    "SITE_SYMBOL": "menu_book",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("proclib/icon.svg")}],
    "STYLES": [lambda request: static("proclib/admin.css"), lambda request: static("proclib/charts.css")],
    "SCRIPTS": [lambda request, name=name: static(f"proclib/{name}.js") for name in ("admin", "editor", "keys")],
    "COLORS": {"primary": {str(weight): f"oklch({shade} 270)" for weight, shade in _SHADES.items()}},
    "SIDEBAR": {"navigation": [{"title": title, "items": items} for title, items in _MENU.items()]},
}
# The editor sends eight fields a step, and a document may have 500 steps.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # Each may be an open file, and a process may have as few as 1,024.
CSRF_FAILURE_VIEW = "orgchart.admin.refusals.csrf_failure"
