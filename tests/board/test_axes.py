"""At rest, every plot's data lies inside its axes and fills a fair part of them."""

import numpy as np
import pytest

from esncore import experiments
from esncore.board.page import pages
from esncore.board.run_page import build, names_in
from esncore.experiments.parameters import Choice, Number, Switch
from esncore.figures import parts
from esncore.figures.axes import fitted, shown_values
from esncore.figures.comparison import overlaid
from esncore.figures.plot import Animation, figures_of

# Of a fitted axis, counting the reference values that it is told to include.
FAIR_SHARE = 0.25
# The walk is about the pictures, so it keeps the networks small.
LARGEST = {"n_units": 60, "n_train": 200, "n_pairs": 2, "module_units": 12, "tuned": False}
N_RANDOM = 6


def faults(figure):
    """Each axis that cuts its data off, or that its data hardly uses."""
    layout = fitted(figure)["layout"]
    for name in (name for name in layout if name.startswith(("xaxis", "yaxis"))):
        axis, asked = layout[name], figure["layout"][name]
        values = np.concatenate([[], *shown_values(figure, name)])
        values = values[np.isfinite(values)]
        # A fixed x axis is a window on the data, such as the first steps.
        is_window = name.startswith("x") and "range" in asked
        if not len(values) or "range" not in axis:
            continue
        if axis.get("type") == "log":
            values = np.log10(np.maximum(values, 1e-300))
        low, high = sorted(axis["range"])
        inside = (low - 1e-6 * (high - low) <= values) & (values <= high + 1e-6 * (high - low))
        if not (inside.any() if is_window else inside.all()):
            yield f"{name} {low:.3g} to {high:.3g} cuts {values.min():.3g} to {values.max():.3g}"
        elif name.startswith("y") and np.ptp(values) > 0 and not is_scale(asked):
            references = np.array(asked.get("including", ()), float)
            # One or two references, such as 0 and the error of guessing, belong to the picture.
            references = np.log10(references) if axis.get("type") == "log" else references
            if np.ptp([*values, *references]) < FAIR_SHARE * (high - low):
                yield f"{name} {low:.3g} to {high:.3g} dwarfs a spread of {np.ptp(values):.3g}"


def is_scale(axis):
    """A picture, or a share from none to all, whose whole span means something."""
    ends = sorted(axis.get("range", [-1, -1]))
    is_share = ends[0] == 0 and (1 <= ends[1] <= 1.05 or ends[1] == 100)
    return (
        is_share
        or axis.get("showticklabels") is False
        or "tickvals" in axis
        or "scaleanchor" in axis
    )


def variations(page):
    """Both presets with every choice and switch in turn, then random values for the sliders."""
    form, rng = page.form({}), np.random.default_rng(0)
    own = experiments.get(page.name).settings_type.parameters()
    own = own | figures_of(page.name).view_type.parameters()
    for preset in ("paper", "best") if experiments.get(page.name).best else ("paper",):
        yield {"preset": preset}
        for name, each in own.items():
            if isinstance(each, Switch | Choice) and (preset == "paper" or name in page.task):
                options = each.options if isinstance(each, Choice) else (True, False)
                needs = {other: wanted[0] for other, wanted in each.needs.items() if wanted[0]}
                others = (value for value in options if value != form.values[name])
                yield from ({"preset": preset, **needs, name: value} for value in others)
    sliders = {name: own[name] for name in page.main if isinstance(own[name], Number)}
    for _ in range(N_RANDOM):
        yield {name: random_value(each, rng) for name, each in sliders.items()}


def random_value(number, rng):
    low = max(number.low, number.high / 1e4) if number.log else number.low
    value = np.geomspace(low, number.high, 50) if number.log else np.linspace(low, number.high, 50)
    return round(rng.choice(value)) if number.integer else float(rng.choice(value))


def drawn(page, given):
    values = page.form(given).values
    values |= {name: min(values[name], most) for name, most in LARGEST.items() if name in values}
    figures, settings = figures_of(page.name), page.settings(values, {})
    view = build(figures.view_type, values)
    names = dict.fromkeys(name for rows in page.tabs.values() for name in names_in(rows))
    charts = {name: plot for name, plot in figures.plots.items() if not isinstance(plot, Animation)}
    return {name: charts[name].draw(settings, view) for name in names if name in charts}


@pytest.mark.parametrize("name", experiments.NAMES)
def test_every_plot_fits_its_axes_also_beside_a_pinned_run(name):
    page, found = pages()[name], {}
    pinned = drawn(page, {})
    for given in variations(page):
        for plot, figure in drawn(page, given).items():
            for each in filter(None, (figure, overlaid(pinned[plot], figure))):
                for fault in faults(each):
                    found.setdefault(f"{plot} {fault[:6]}", f"{fault} with {given}")
    assert not found, "\n".join(f"{plot}: {fault}" for plot, fault in found.items())


@pytest.mark.parametrize(
    ("axis", "values", "span"),
    [
        (parts.axis(), [101_324.2, 101_326.9], [101_324, 101_327]),
        (parts.axis(including=(0, 1)), [0.3, 0.4], [0, 1.1]),
        (parts.axis(including=(0, 1)), [0.3, 7], [0, 7.5]),
        (parts.decade_axis(""), [3e-7, 0.2], [-7.21, 0.21]),
    ],
)
def test_an_open_axis_gets_a_round_span_around_its_data(axis, values, span):
    figure = parts.figure([parts.line(np.array(values), None, "red")], parts.axis(), axis)
    assert fitted(figure)["layout"]["yaxis"]["range"] == pytest.approx(span)
    assert not list(faults(figure))


@pytest.mark.parametrize(("span", "fault"), [((0, 2), "cuts"), ((-50, 50), "dwarfs")])
def test_the_walk_notices_a_fixed_axis_that_does_not_fit(span, fault):
    line = parts.line(np.array([-8.0, 8.0]), None, "red")
    assert fault in next(faults(parts.figure([line], parts.axis(), parts.axis("", span))))


def test_the_outer_bars_of_a_group_are_inside_the_axis():
    bars = {"type": "bar", "x": [0, 1, 2], "y": [1, 2, 3]}
    low, high = fitted(parts.figure([bars], parts.axis(), parts.axis()))["layout"]["xaxis"]["range"]
    assert low <= -0.4 and high >= 2.4
