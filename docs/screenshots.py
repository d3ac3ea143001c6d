"""Make the manual's screenshots from the demo: python -m docs.screenshots. Needs Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.live import Live, wait_for

_IMAGES = Path(__file__).parent / "images"


def _open(page: Page, menu: str, *links: str) -> None:
    page.locator("#nav-sidebar-inner li").get_by_role("link", name=menu).click()
    for name in links:
        page.locator("#main").get_by_role("link", name=name).first.click()
    page.wait_for_load_state("networkidle")


def main() -> None:
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    with tempfile.TemporaryDirectory() as folder, Live(folder) as live, sync_playwright() as playwright:
        client = live.serve("--demo").client()
        password = live.run("user", "create", "lead@example.com", "--team", "demo").stdout.strip()
        wait_for(lambda: client.get("/health").json()["backlog"]["jobs"] == 0, 300)
        browser = playwright.chromium.launch(executable_path=next(found, None))
        page = browser.new_page(base_url=live.url, viewport={"width": 1280, "height": 1040})
        page.goto("/admin/")
        page.get_by_label("Email").fill("lead@example.com")
        page.locator("[name=password]").fill(password)
        page.get_by_role("button", name="Log in").click()
        _open(page, "Inbox", "cancel")
        page.screenshot(path=_IMAGES / "review.png")
        _open(page, "Library", "refund-an-order", "Outcomes")
        page.screenshot(path=_IMAGES / "outcomes.png")
        page.set_viewport_size({"width": 1280, "height": 720})
        _open(page, "Inbox", "team-guide")
        page.screenshot(path=_IMAGES / "guide.png")


if __name__ == "__main__":
    main()
