"""A short visit in Firefox: a drag, a drawing, sound and a saved plot."""

import pytest

from tests import driving


@pytest.fixture(scope="module")
def visitor(playwright, server):
    driving.require(driving.firefox_path(), "Firefox")
    browser = driving.launch_firefox(playwright)
    yield (visitor := driving.Visitor(browser, server.url))
    browser.close()
    assert visitor.errors == []


def test_a_drag_changes_the_result(visitor):
    before = visitor.open("sine").metric("nrmse")
    assert visitor.slide("leak_rate", [0.7, 0.5, 0.2], 0.05).rest().metric("nrmse") != before


def test_a_plot_is_saved(visitor):
    visitor.open("sine").page.evaluate(driving.NOTE_SAVED_FILES)
    visitor.page.get_by_role("button", name="PNG").first.click()
    visitor.page.wait_for_function("saved.some((blob) => blob.type === 'image/png' && blob.size)")


def test_a_drawing_is_recalled(visitor):
    picture = "graph => graph.querySelector('.hm image').href.baseVal"
    blank = visitor.open("embedding?tab=draw").graph("drawn").evaluate(picture)
    visitor.drag(visitor.page.locator("canvas"), [(0.5, 0.1), (0.5, 0.5), (0.5, 0.9)], 0.05)
    assert visitor.rest().graph("drawn").evaluate(picture) != blank


def test_a_clip_is_decoded_and_started(visitor):
    visitor.open("speech").page.evaluate(driving.NOTE_SOUNDS)
    visitor.page.locator("[data-sound=resynthesized]").click()
    visitor.page.wait_for_function("started.length === 1 && started[0].duration > 1")
