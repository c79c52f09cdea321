"""A short visit in Firefox: a drag, a drawing, sound and a saved plot."""

import json

import pytest

from tests import driving
from tests.ui.firefox import launched


@pytest.fixture(scope="module")
def firefox():
    with launched() as browser:
        yield browser


def find(selector):
    return f"document.querySelector({json.dumps(selector)})"


def assert_changes(firefox, expression, act):
    before = firefox.evaluate(expression)
    act()
    firefox.wait_for(f"{expression} !== {json.dumps(before)}")


def test_a_drag_changes_the_result(firefox, server):
    firefox.open(f"{server.url}/sine")
    slider = find("[data-name=leak_rate] input[type=range]")
    assert_changes(
        firefox,
        f"{find('[data-metric=nrmse] dd')}.textContent",
        lambda: firefox.drag(slider, [(0.7, 0.5), (0.5, 0.5), (0.2, 0.5)]),
    )


def test_a_plot_is_saved(firefox, server):
    firefox.open(f"{server.url}/sine")
    firefox.evaluate(f"({driving.NOTE_SAVED_FILES})()")
    firefox.click("[...document.querySelectorAll('button')].find((b) => b.textContent === 'PNG')")
    firefox.wait_for("saved.some((blob) => blob.type === 'image/png' && blob.size)")


def test_a_drawing_is_recalled(firefox, server):
    firefox.open(f"{server.url}/embedding?tab=draw")
    assert_changes(
        firefox,
        f"{find('[data-plot=drawn] .hm image')}?.href.baseVal",
        lambda: firefox.drag(find("canvas"), [(0.5, 0.1), (0.5, 0.5), (0.5, 0.9)]),
    )


def test_a_clip_is_decoded_and_started(firefox, server):
    firefox.open(f"{server.url}/speech")
    firefox.evaluate(f"({driving.NOTE_SOUNDS})()")
    firefox.click(find("[data-sound=resynthesized]"))
    firefox.wait_for("started.length === 1 && started[0].duration > 1")
