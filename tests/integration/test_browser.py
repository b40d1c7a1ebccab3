import re
import signal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import answers, free_port, refusal_of, run, start, wait_until
from tests.programs import program

pytestmark = pytest.mark.integration


@pytest.fixture
def page():
    """A browser that reaches nothing but files and loopback; `page.outside` lists its tries."""

    def guard(route):
        if urlsplit(route.request.url).hostname in (None, "127.0.0.1"):
            route.continue_()
        else:
            page.outside.append(route.request.url)
            route.abort()

    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.outside = []
        page.route("**/*", guard)
        expect.set_options(timeout=60_000)
        yield page
        browser.close()


def test_the_report_shows_its_figures_and_needs_nothing_else(copied, tmp_path, page):
    assert run("report").code == 0
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text("squares")
    figures = page.locator("figure img, figure svg")
    assert figures.count() >= 6
    assert all(figure.bounding_box()["height"] > 50 for figure in figures.all())
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert not page.outside


def test_the_ui_link_shows_the_runs_their_curves_and_their_report(copied, page):
    port = free_port()
    ui = start("ui", f"port={port}")
    try:
        link = re.search(r"http://127\.0\.0\.1\S+", ui.stdout.readline())[0]
        assert "is in use" in refusal_of("ui", f"port={port}")
        page.goto(link)
        page.get_by_role("link", name="toy: test AUC 1.000", exact=True).click(timeout=60_000)
        expect(page.get_by_text("recommended.level")).to_be_visible()
        page.get_by_role("tab", name="Model metrics").click()
        page.get_by_placeholder("Search metric charts").fill("tuned_curve/correct")
        expect(page.locator(".scatterlayer .js-line").first).to_be_attached()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html").click()
        expect(page.frame_locator("iframe").locator("h1")).to_contain_text("squares")
    finally:
        ui.send_signal(signal.SIGTERM)
        ui.communicate()
    wait_until(lambda: not answers(port), seconds=10)
