import os

import pytest
from hypothesis import HealthCheck, settings

from tests.browser import launch_chromium, running_app

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "app_url", "servers"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def app_url(tmp_path_factory):
    """One server for all browser tests."""
    with running_app(tmp_path_factory.mktemp("app")) as app:
        yield app.url


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A new visitor on a 1366x768 screen. An uncaught script error fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    page = context.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert not errors


@pytest.fixture
def compiled(monkeypatch):
    """Run the loss as the server does: as one graph for all sizes."""
    monkeypatch.setattr("yolo_viz.families.tensors.compiled._compiling", True)
