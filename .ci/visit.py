"""Use a starting `proclib serve --demo` as a newcomer would. The arguments are its URL and the file of its output."""

import re
import sys
import time
from pathlib import Path

import httpx


def main(url: str, output: Path) -> None:
    deadline = time.monotonic() + 120
    while not (output.exists() and "Ctrl-C" in output.read_text()):
        assert time.monotonic() < deadline, "The server did not start."
        time.sleep(0.5)
    printed = dict(re.findall(r"^(\w+): +(\S+)$", output.read_text(), re.MULTILINE))
    client = httpx.Client(base_url=url, follow_redirects=True, timeout=30, trust_env=False)

    client.get("/admin/login/").raise_for_status()
    form = {"username": printed["Login"], "password": printed["Password"], "next": "/admin/"}
    page = client.post("/admin/login/", data={**form, "csrfmiddlewaretoken": client.cookies["csrftoken"]})
    assert "login" not in page.raise_for_status().url.path, "The printed password does not work."
    assets = set(re.findall(r'"(/static/[^"]+)"', page.text))
    assert assets, "The admin page has no styles."
    for path in [*assets, "/api/v1/docs"]:
        client.get(path).raise_for_status()
    assert "refund-an-order" in client.get("/admin/procedures_app/procedure/").text

    client.headers["Authorization"] = f"Bearer {printed['Token']}"
    assert "refund-an-order" in client.get("/api/v1/index").json()["prompt"]
    calls = [{"tool": "get_invoice"}, {"tool": "send_invoice"}]
    run = {"id": "visit", "success": True, "request": "Send me my invoice", "tool_calls": calls}
    client.post("/api/v1/runs", json=run).raise_for_status()
    while (status := client.get("/api/v1/runs/visit").json()["status"]) == "pending":
        assert time.monotonic() < deadline, "The worker did not get to the run."
        time.sleep(0.5)
    assert status == "learned"


main(sys.argv[1], Path(sys.argv[2]))
