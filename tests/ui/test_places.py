"""Keeping one's place, and taking away what the screen shows."""

import io
import re

import numpy as np
import pytest
from PIL import Image

from esncore.scorecard import card
from tests.driving import NOTE_SOUNDS


def test_a_scorecard_number_names_its_claim_and_back_finds_the_row_again(visit):
    visitor = visit().open("scorecard?present=on")
    page = visitor.page
    page.locator(".score-tiles .not-reproduced").click()
    rows = [row for row in card.load_saved().rows() if row.verdict == card.NOT_REPRODUCED]
    link = visitor.rest().page.locator(".score tr.not-reproduced").last.locator("a").first
    link.scroll_into_view_if_needed()
    number, place = link.inner_text(), link.bounding_box()["y"]
    link.click()
    story = page.locator(".esn-story p").inner_text()
    assert rows[-1].claim in story and number in story
    assert visitor.link(present="on")
    for move in (page.go_back, page.reload):
        move()
        page.wait_for_selector(".esn-stage[data-page=scorecard][aria-busy=false]")
        assert page.locator(".score th[scope=row]").count() == len(rows)
        assert abs(link.bounding_box()["y"] - place) < 5
    page.go_forward()
    assert rows[-1].claim in page.locator(".esn-story p").inner_text()


def test_back_and_forward_keep_each_pages_settings(visit):
    visitor = visit().open("sine?tab=features").type("leak_rate", 0.25)
    visitor.go("dynamics").type("leak_rate", 0.4).link(leak_rate="0.4")
    page = visitor.page
    for move, name, leak in ((page.go_back, "sine", 0.25), (page.go_forward, "dynamics", 0.4)):
        move()
        page.wait_for_selector(f".esn-stage[data-page={name}]")
        assert visitor.rest().value("leak_rate") == leak
        assert visitor.link(leak_rate=str(leak)) and visitor.status() == ""


def test_share_hides_the_controls_that_are_ticked(visit):
    visitor = visit().open("sine")
    dialog = visitor.dialog("Share and save")
    dialog.get_by_text("Hide controls").click()
    dialog.get_by_label("Seed").check()
    dialog.locator("code", has_text="hide=seed").wait_for()
    dialog.get_by_label("Page list").check()
    dialog.locator("code", has_text="hide=navigation,seed").wait_for()


def test_keys_do_nothing_behind_a_dialog_and_the_focus_survives_a_new_lesson(visit):
    visitor = visit().open("lessons?lesson=echo")
    visitor.dialog("Share")
    visitor.page.keyboard.press("ArrowRight")
    visitor.page.keyboard.press("Escape")
    assert visitor.rest().page.locator("h1").inner_text().startswith("2. ")
    visitor.page.get_by_role("slider").first.press("PageDown")
    visitor.rest().page.get_by_role("slider").first.press("PageDown")
    assert visitor.rest().page.evaluate("document.activeElement.closest('.esn-control') !== null")


def test_a_sweeps_cell_opens_from_the_keyboard(visit):
    visitor = visit().open("sweep?cells=2&edge=off&n_units=10")
    cells = visitor.page.locator("[data-plot=map] .esn-graphs")
    for key in ("ArrowUp", "ArrowUp"):
        cells.press(key)
    visitor.page.locator(".hovertext", has_text="Leak rate 1").wait_for()
    cells.press("Enter")
    visitor.page.wait_for_selector(".esn-stage[data-page=sine]")
    assert (visitor.rest().value("spectral_radius"), visitor.value("leak_rate")) == (0.1, 1)


def saved_svg(visitor, plot):
    with visitor.page.expect_download() as started:
        visitor.page.locator(f"[data-plot={plot}]").get_by_role("button", name="SVG").click()
    return started.value.path().read_text(encoding="utf-8")


def test_a_saved_picture_has_the_pinned_run_and_the_marker(visit):
    visitor = visit().open("sine?tab=features").press("Pin as A").type("leak_rate", 0.2)
    svg = saved_svg(visitor, "features")
    assert re.findall("A, pinned|B, now", svg) == ["A, pinned", "B, now"]
    on_screen = visitor.open("embedding").graph("map").locator(".point").count()
    assert saved_svg(visitor, "map").count('class="point"') == on_screen + 1


def test_axes_hold_still_during_a_drag_and_fit_on_release(visit):
    visitor = visit().open("signal?strength=0.1")
    graph, mouse = visitor.graph("signals"), visitor.page.mouse
    span = "graph => graph.layout.yaxis.range"
    before = graph.evaluate(span)
    box = visitor.control("strength").locator("input[type=range]").bounding_box()
    mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 8)
    mouse.down()
    mouse.move(box["x"] + box["width"], box["y"] + 8, steps=8)
    assert visitor.rest().graph("signals").evaluate(span) == before
    mouse.up()
    visitor.page.wait_for_function(
        "([graph, top]) => graph.layout.yaxis.range[1] > top",
        arg=[graph.element_handle(), before[1]],
    )


def test_a_phone_leaves_the_canvas_free_and_other_fingers_and_buttons_do_not_draw(visit):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
    visitor = visit(**phone).open("embedding?tab=draw")
    canvas = visitor.page.locator("canvas")
    box = canvas.bounding_box()
    assert box["y"] + box["height"] < visitor.page.locator(".esn-side").bounding_box()["y"]
    canvas.click(button="right")
    canvas.dispatch_event("pointerdown", {"isPrimary": False, "pointerId": 7})
    canvas.tap(position={"x": box["width"] / 2, "y": box["height"] / 2})
    assert visitor.rest().link(sketch="0.5-0.5")


def test_sound_goes_on_at_the_same_place_when_the_version_or_a_setting_changes(visit):
    visitor = visit().open("speech?n_units=50")
    page = visitor.page
    page.evaluate(NOTE_SOUNDS)
    page.locator("[data-sound=original]").click()
    page.wait_for_function("started.length === 1 && started[0].context.currentTime > 0.3")
    page.locator("[data-sound=resynthesized]").click()
    visitor.slide("g_spectrum", [0.5, 0.4, 0.3], 0.1).rest()
    page.wait_for_function("started.length > 2")
    phases = page.evaluate("started.map((s) => (s.when - s.offset - started[0].when) / s.duration)")
    assert all(abs(phase - round(phase)) < 0.01 for phase in phases)
    assert page.locator(".esn-playhead:visible").count() == 4


NOTE_REDRAWS = """() => {
  const { react } = Plotly;
  window.redraws = [];
  Plotly.react = (...all) => redraws.push(all) && react(...all);
}"""


def pixels(graphs):
    pictures = (Image.open(io.BytesIO(graph.screenshot())).convert("L") for graph in graphs)
    return np.concatenate([np.asarray(picture, float).ravel() for picture in pictures])


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("dynamics?n_units=30", "spectral_radius"),
        ("dynamics?n_units=30&tab=stability", "input_scale"),
        ("signal?tab=features", "strength"),
    ],
)
def test_a_drags_quick_frames_equal_a_whole_redraw(visit, link, name):
    visitor = visit().open(link)
    page, box = visitor.page, visitor.control(name).locator("input[type=range]").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 8)
    page.mouse.down()
    graphs = page.locator(".esn-graph").all()
    for share in (0.35, 0.4, 0.45):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 8)
        visitor.rest()
        if share == 0.4:
            page.evaluate(NOTE_REDRAWS)
            before = pixels(graphs)
    assert page.evaluate("redraws.length") == 0
    quick = pixels(graphs)
    page.set_viewport_size({"width": 1300, "height": 740})
    page.wait_for_function(f"redraws.length >= {len(graphs)}")
    page.evaluate("redraws.length = 0")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.wait_for_function(f"redraws.length >= {len(graphs)}")
    # The paths are built in another way, so their edges may be smoothed a little differently.
    wrong, moved = (np.sum(np.abs(pixels(graphs) - other) > 60) for other in (quick, before))
    assert wrong < moved / 10
