"""The quick redraw of a drag's frames."""

import numpy as np
import pytest

BOXES = """graph => [...graph.querySelectorAll(".scatterlayer .trace")]
  .map((trace) => trace.getBBox()).map(({ x, y, width, height }) => [x, y, width, height])"""
PICTURE = "graph => [graph.data[0].z.bdata, graph.querySelector('image').href.baseVal]"


def drag_and_hold(visitor, name):
    box = visitor.control(name).locator("input[type=range]").bounding_box()
    for share in (0.3, 0.35, 0.4, 0.45):
        visitor.page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if share == 0.3:
            visitor.page.mouse.down()
        visitor.rest()


@pytest.mark.parametrize(
    ("path", "plot", "name"),
    [
        ("dynamics?tab=eigenvalues", "eigenvalues", "n_units"),
        ("sine?tab=features", "features", "strength"),
    ],
)
def test_a_drag_draws_what_plotly_draws_after_it(visit, path, plot, name):
    visitor = visit().open(path)
    graph = visitor.graph(plot)
    before = graph.evaluate(BOXES)
    drag_and_hold(visitor, name)
    during, n_paths = graph.evaluate(BOXES), graph.locator(".point").count()
    visitor.page.mouse.up()
    visitor.rest()
    assert not np.allclose(during, before, atol=0.5)
    np.testing.assert_allclose(during, graph.evaluate(BOXES), atol=0.5)
    if name == "n_units":
        assert (n_paths, graph.locator(".point").count()) == (2, 2 * visitor.value(name))


def test_a_picture_after_a_drag_is_that_of_a_new_visit(visit):
    visitor, path = visit(), "digits?n_units=60&n_train=100"
    before = visitor.open(path).graph("strips").evaluate(PICTURE)
    drag_and_hold(visitor, "leak_rate")
    visitor.page.mouse.up()
    after = visitor.rest().graph("strips").evaluate(PICTURE)
    visitor.open(f"{path}&leak_rate={visitor.value('leak_rate')}")
    assert before != after == visitor.graph("strips").evaluate(PICTURE)
