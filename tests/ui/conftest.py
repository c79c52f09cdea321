import pytest

from tests import driving


@pytest.fixture(scope="session")
def browser():
    driving.require(driving.chromium_path(), "Chromium")
    with driving.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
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
