import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esncore.publish.grid import MOST_FRAMES, MOST_RUNS, Axis, Budget, count


def slider(name, n_stops, opening, kind="slider", reruns=True):
    return Axis(name, kind, tuple(range(n_stops)), opening, reruns)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(2, 250), st.floats(0, 1), st.booleans()), max_size=4))
def test_a_thinned_grid_fits_and_keeps_the_ends_and_the_opening_value(sliders):
    axes = [slider(str(i), n, at * (n - 1), reruns=r) for i, (n, at, r) in enumerate(sliders)]
    thinned = Budget(101, 4, 1e6, run_bytes=1000, frame_bytes=300).thinned(axes)
    runs = count([axis for axis in thinned if axis.reruns])
    assert runs <= MOST_RUNS and count(thinned) <= MOST_FRAMES
    assert 1000 * runs + 300 * count(thinned) <= 1e6
    for axis in thinned:
        assert {axis.stops[0], axis.opening, axis.stops[-1]} <= {*axis.values}
        assert len(axis.values) <= 101


def test_a_slider_beside_a_map_keeps_more_stops_than_the_maps_sides():
    sides = [slider(name, 221, 110, "pointer", reruns=False) for name in "xy"]
    g, x, y = (len(axis.values) for axis in Budget(101, 4).thinned([slider("g", 101, 50), *sides]))
    assert g > 2 * max(x, y) and math.prod((g, x, y)) > MOST_FRAMES / 2


def test_too_many_bytes_are_refused_with_the_size():
    with pytest.raises(ValueError, match="11 values need about 22 MB, and the limit is 10"):
        Budget(101, 11, 10e6, run_bytes=2e6).thinned([slider("g", 101, 50)])
