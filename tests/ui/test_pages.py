"""Every page and tab, served from a wheel outside the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from esncore import experiments
from esncore.board.page import pages
from tests import driving


@pytest.fixture(scope="module")
def installed(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    environment = os.environ | {"PYTHONPATH": str(folder)}
    where = [sys.executable, "-c", "from esncore.paths import ASSETS; print(ASSETS)"]
    assert str(folder) in subprocess.check_output(where, env=environment, cwd=folder, text=True)
    with driving.dashboard(env=environment) as process:
        yield process


@pytest.mark.parametrize("name", experiments.NAMES)
def test_every_tab_draws_its_plots_from_this_server_alone(visit, installed, name):
    visitor, requests = visit(installed.url), []
    visitor.page.on("request", lambda request: requests.append(request.url))
    page = visitor.open(name).page
    first = page.locator(".esn-graph").first.bounding_box()
    assert first["y"] + first["height"] <= 720
    if pages()[name].research:
        assert not page.locator(".esn-folded").first.is_visible()
        visitor.press("Research")
    for tab in page.locator(".esn-tabs button:visible").all():
        tab.click()
        visitor.rest()
        for plot in page.locator(".esn-plot").all():
            plot.locator(".cartesianlayer .trace, .hm image, .table, .esn-block").first.wait_for(
                state="attached"
            )
        assert page.locator(".esn-error").count() == 0
        assert "nan" not in page.locator(".esn-stage").inner_text().lower().split()
    assert visitor.dialog("Equations").locator("math").first.is_visible()
    assert [url for url in requests if not url.removeprefix("blob:").startswith(visitor.url)] == []


def test_the_home_page_is_live_and_leads_to_every_page(visit, installed):
    visitor = visit(installed.url).open("")
    before = visitor.picture("network")
    assert visitor.slide("strength", [0.5, 0.9]).rest().picture("network") != before
    tour = visitor.page.locator(".esn-tour")
    links = tour.locator("a").evaluate_all("links => links.map(a => a.getAttribute('href'))")
    assert {"home", *links} == set(pages())
    tour.get_by_role("link", name="Lessons").click()
    visitor.page.wait_for_selector("[data-page=lessons] :is(.main-svg, .esn-block)")
    visitor.go("scorecard").page.wait_for_selector(".score table")
