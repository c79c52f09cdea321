"""The live controls and plots, on the sine page."""

import pytest

from esncore.experiments import signal, sine
from esncore.experiments.user_file import UserFile
from tests import driving


def nrmse(**changes):
    return pytest.approx(sine.run(sine.Settings(**changes)).metrics["nrmse"], rel=6e-3)


def x_range(graph):
    return graph.evaluate("graph => graph.layout.xaxis.range")


def test_plots_change_during_a_drag_and_the_last_value_wins(visit):
    visitor = visit().open("sine")
    assert visitor.metric("nrmse") == nrmse()
    graph = visitor.graph("reconstruction")
    graph.evaluate("graph => { window.canvas = graph.querySelector('svg') }")
    box = visitor.control("leak_rate").locator("input[type=range]").bounding_box()
    mouse, y = visitor.page.mouse, box["y"] + box["height"] / 2
    mouse.move(box["x"] + 0.7 * box["width"], y)
    mouse.down()
    mouse.move(box["x"] + 0.4 * box["width"], y, steps=10)
    assert visitor.rest().metric("nrmse") == nrmse(leak_rate=visitor.value("leak_rate"))
    mouse.move(box["x"] + 0.1 * box["width"], y, steps=30)
    mouse.up()
    leak = visitor.rest().value("leak_rate")
    assert leak < 0.15
    assert visitor.metric("nrmse") == nrmse(leak_rate=leak)
    assert graph.evaluate("graph => graph.querySelector('svg') === window.canvas")


def test_zoom_survives_a_change_until_it_is_reset(visit):
    visitor = visit().open("sine")
    graph = visitor.graph("signals")
    whole = x_range(graph)
    visitor.drag(graph, [(0.3, 0.3), (0.4, 0.4), (0.6, 0.6)], pause=0.05)
    visitor.page.wait_for_selector(".esn-zoomed")
    zoomed = x_range(graph)
    assert zoomed != whole
    visitor.slide("strength", [0.5, 0.7, 0.95]).rest()
    assert x_range(graph) == zoomed
    visitor.press("Reset zoom")
    assert x_range(graph) == whole


def test_keyboard_typing_and_labels(visit):
    visitor = visit().open("sine")
    slider = visitor.page.get_by_role("slider", name="Spectral radius")
    slider.press("ArrowRight")
    assert visitor.rest().value("spectral_radius") == 0.91
    assert slider.get_attribute("aria-valuetext") == "0.91"
    visitor.type("spectral_radius", 0.1234)
    assert visitor.metric("nrmse") == nrmse(spectral_radius=0.1234)
    assert visitor.type("spectral_radius", 99).value("spectral_radius") == 2
    assert visitor.type("spectral_radius", "").value("spectral_radius") == 2
    assert visitor.press("Paper: Šakėnas 2010").metric("nrmse") == nrmse()


def test_a_phone_shows_plot_and_controls_and_takes_touch(visit):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    visitor = visit(**phone).open("sine")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 390
    slider = visitor.control("strength").locator("input[type=range]")
    slider.tap(position={"x": 40, "y": 10})
    assert visitor.rest().value("strength") < 0.4
    plot = visitor.graph("signals").bounding_box()
    assert plot["x"] + plot["width"] <= 390
    assert plot["y"] + plot["height"] / 2 < slider.bounding_box()["y"] < 800


def test_settings_survive_a_change_of_page_and_travel_in_the_link(visit):
    visitor = visit().open("sine").type("leak_rate", 0.25).type("seed", 3)
    visitor.go("dynamics").go("sine")
    assert visitor.value("leak_rate") == 0.25
    visitor.link(leak_rate="0.25", seed="3")
    other = visit().open(visitor.page.url.removeprefix(f"{visitor.url}/"))
    assert other.metric("nrmse") == nrmse(leak_rate=0.25, seed=3)
    assert visit().open("sine").value("leak_rate") == 0.7


def test_a_bad_link_gets_a_notice_and_a_working_page(visit):
    visitor = visit().open("sine?n_units=999999&leak_rate=nan&strength=<b>x</b>&colour=red&tab=9")
    status = visitor.status()
    assert "n_units must be a whole number from 2 to 2000" in status
    assert "leak_rate must be a number" in status
    assert "<b>x</b>" in status
    assert "'colour' is not a setting" in status
    assert visitor.metric("nrmse") == nrmse()
    assert "must be" not in visitor.type("leak_rate", 0.5).status()


def test_a_link_may_name_a_preset_and_hide_things(visit):
    visitor = visit().open("sine?preset=best&distortion=scale&hide=navigation,strength")
    best = sine.EXPERIMENT.settings("best", distortion="scale")
    assert visitor.metric("nrmse") == nrmse(**vars(best))
    assert visitor.page.locator("[data-name=strength]").count() == 0
    assert visitor.page.get_by_role("link", name="Digits").count() == 0
    assert visitor.value("input_scale") == best.input_scale


def test_a_pinned_run_is_drawn_and_named(visit):
    visitor = visit().open("sine").press("Pin as A").type("leak_rate", 0.2)
    assert visitor.status() == "From A to B: Leak rate 0.7 → 0.2."
    tile = visitor.page.locator("[data-metric=nrmse]")
    assert float(tile.get_by_text("A:").inner_text().split()[1]) == nrmse()
    visitor.graph("reconstruction").get_by_text("A, pinned").wait_for()


def test_slow_work_shows_progress_and_is_superseded(visit):
    visitor = visit().open("sine?n_pairs=32")
    field = visitor.control("n_units").locator("input[type=number]")
    field.fill("2000")
    field.press("Enter")
    visitor.page.wait_for_selector(".esn-stage:has(.esn-stale) .esn-progress")
    assert visitor.graph("reconstruction").locator(".scatterlayer .trace").count() > 0
    assert visitor.type("n_units", 20).metric("nrmse") == nrmse(n_pairs=32, n_units=20)
    assert visitor.page.locator(".esn-stale").count() == 0


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_plots_follow_the_theme(visit, scheme, is_dark):
    visitor = visit(color_scheme=scheme).open("sine")
    fill = visitor.graph("signals").locator(".xtick text").first.evaluate("t => t.style.fill")
    assert (int(fill.removeprefix("rgb(").split(",")[0]) > 128) == is_dark


def test_presenting_enlarges_type_and_lines_on_every_page(visit):
    visitor = visit().open("sine")
    look = "graph => [graph.layout.font.size, graph.data[0].line.width]"
    before = visitor.graph("signals").evaluate(look)
    after = visitor.press("Present").graph("signals").evaluate(look)
    assert after[0] > 1.3 * before[0]
    assert after[1] > 1.5 * before[1]
    assert visitor.go("dynamics").link(present="on")


def test_a_visit_and_its_upload_outlive_a_restart_of_the_server(visit):
    port = driving.free_port()
    with driving.dashboard(port=port) as first:
        visitor = visit(first.url).open("signal").type("leak_rate", 0.3)
        visitor.upload("wave.csv", driving.wave_csv("level"))
    visitor.page.get_by_text("no connection").wait_for()
    field = visitor.control("strength").locator("input[type=number]")
    field.evaluate("field => { field.value = 0.5; field.dispatchEvent(new Event('change')) }")
    with driving.dashboard(port=port):
        file = UserFile.from_bytes("wave.csv", driving.wave_csv("level"))
        expected = signal.run(signal.Settings(file=file, leak_rate=0.3, strength=0.5))
        assert visitor.rest().metric("nrmse") == pytest.approx(expected.metrics["nrmse"], rel=6e-3)


def test_untouched_settings_follow_the_defaults_of_the_task(visit):
    visitor = visit().open("digits?architecture=modular&n_train=200")
    assert visitor.value("n_features") == 30
    visitor.control("architecture").get_by_role("button").first.click()
    assert visitor.rest().value("n_features") == 200
    assert visitor.value("n_train") == 200


def test_the_numbers_and_the_words_on_screen_are_explained_without_a_mouse(visit):
    visitor, metrics = visit().open("sine?tab=features"), sine.EXPERIMENT.metrics
    assert visitor.page.get_by_text(metrics["nrmse"].help).first.is_visible()
    visitor.page.get_by_text("Explain the words").press("Enter")
    visitor.page.get_by_text(metrics["nrmse_pca"].help).wait_for()
    words = visitor.page.locator(".esn-glossary details b").all_inner_texts()
    assert {"Ridge.", "Invariant."} <= set(map(str.strip, words)) and "MFCC" not in str(words)


def test_a_tall_plot_stays_on_the_screen_beside_its_pinned_version(visit):
    visitor = visit().open("sine?tab=features").press("Pin as A").type("leak_rate", 0.2)
    visitor.page.locator("[data-plot=features] .esn-graph").nth(1).wait_for()
    now = visitor.graph("features").bounding_box()
    assert now["y"] + now["height"] <= 720
