import pytest

from tests import driving


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    driving.require(driving.chromium_path(), "Chromium")
    return driving.launch_chromium(playwright)


@pytest.fixture(scope="session")
def server():
    with driving.dashboard("--allow-host", "lectern.test") as process:
        yield process


@pytest.fixture
def visit(browser, server):
    """Makes visitors, each with a browser of their own, and fails on any script error."""
    visitors = []

    def make(url=None, **options):
        visitors.append(driving.Visitor(browser, url or server.url, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
