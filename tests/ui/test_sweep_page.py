import pytest

from esncore.experiments import dynamics, sine


def click_cell(visitor, across, up, cells):
    box = visitor.graph("map").locator(".nsewdrag").bounding_box()
    x = box["x"] + box["width"] * (across + 0.5) / cells
    y = box["y"] + box["height"] * (1 - (up + 0.5) / cells)
    visitor.page.mouse.move(x, y)
    visitor.page.wait_for_selector(".hovertext")
    visitor.page.mouse.click(x, y)


def test_a_click_on_a_cell_opens_its_experiment(visit):
    visitor = visit().open("sweep?cells=3&noise=0.02&leak_rate_from=0.2&spectral_radius_to=0.9")
    assert visitor.status().startswith("Best: ")
    for mark in ("Paper's setting", "Best cell"):
        assert visitor.graph("map").get_by_text(mark).is_visible()
    assert visitor.page.get_by_role("button", name="Stop", exact=True).is_disabled()
    click_cell(visitor, 1, 0, 3)
    visitor.page.wait_for_selector(".esn-stage[data-page=sine]")
    expected = sine.run(sine.Settings(spectral_radius=0.5, leak_rate=0.2, noise=0.02))
    assert visitor.rest().metric("nrmse") == pytest.approx(expected.metrics["nrmse"], rel=6e-3)
    visitor.page.go_back()
    visitor.page.wait_for_selector(".esn-stage[data-page=sweep]")
    assert visitor.rest().status().startswith("Best: ")
    assert visitor.go("sine").go("sweep").value("cells") == 3


def test_a_sweep_stops_and_another_experiment_starts_afresh(visit):
    visitor = visit()
    visitor.page.goto(f"{visitor.url}/sweep?cells=40&n_seeds=10&n_units=40")
    visitor.page.get_by_text("Preview, from").wait_for()
    assert visitor.press("Stop").status().startswith("Preview")
    visitor.page.get_by_label("Experiment", exact=True).select_option("dynamics")
    visitor.link(experiment="dynamics")
    visitor.page.get_by_label("Up", exact=True).select_option("none")
    assert visitor.rest().value("n_units") == dynamics.Settings.n_units
    assert visitor.graph("map").evaluate("graph => graph.data[0].type") == "scatter"
    visitor.graph("map").get_by_text("Default setting").wait_for()
    visitor.page.get_by_label("Up", exact=True).select_option("spectral_radius")
    assert "vary two different settings" in visitor.rest().status()
