"""The quick redraw of a drag's frames."""

import numpy as np
import pytest

BOXES = """graph => [...graph.querySelectorAll(".scatterlayer .trace")]
  .map((trace) => trace.getBBox()).map(({ x, y, width, height }) => [x, y, width, height])"""


@pytest.mark.parametrize(
    ("path", "plot", "name"),
    [
        ("dynamics?tab=eigenvalues", "eigenvalues", "n_units"),
        ("sine?tab=features", "features", "strength"),
    ],
)
def test_a_drag_draws_what_plotly_draws_after_it(visit, path, plot, name):
    visitor = visit().open(path)
    graph, mouse = visitor.graph(plot), visitor.page.mouse
    before = graph.evaluate(BOXES)
    box = visitor.control(name).locator("input[type=range]").bounding_box()
    for share in (0.3, 0.35, 0.4, 0.45):
        mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if share == 0.3:
            mouse.down()
        visitor.rest()
    during, n_paths = graph.evaluate(BOXES), graph.locator(".point").count()
    mouse.up()
    visitor.rest()
    assert not np.allclose(during, before, atol=0.5)
    np.testing.assert_allclose(during, graph.evaluate(BOXES), atol=0.5)
    if name == "n_units":
        assert (n_paths, graph.locator(".point").count()) == (2, 2 * visitor.value(name))
