"""Every declaration gives a working control, link and flag."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esncore import experiments
from esncore.board.controls import stops
from esncore.board.links import Form, from_query
from esncore.board.run_page import declared as with_defaults
from esncore.experiments.parameters import Number, SettingError, Sketch
from esncore.figures.plot import figures_of

every_experiment = pytest.mark.parametrize("name", experiments.NAMES)


def declared(name):
    types = experiments.get(name).settings_type, figures_of(name).view_type
    return [item for each in types for item in each.parameters().items()]


@every_experiment
def test_names_are_unique_and_every_control_has_help(name):
    names = [key for key, _ in declared(name)]
    reserved = ["tab", "pin", "seeds", "preset", "present", "hide", "lesson", "explain"]
    assert len({*names, *reserved}) == len(names) + len(reserved)
    assert all(parameter.label and parameter.help for _, parameter in declared(name))


@every_experiment
def test_every_stop_of_every_slider_is_accepted(name):
    for key, p in declared(name):
        if isinstance(p, Number):
            found = stops(p.low, p.high, p.log, p.integer)
            assert list(found) == sorted({p.parse(key, stop) for stop in found})
            assert (found[0], found[-1]) == (p.low, p.high)


@every_experiment
def test_a_link_gives_back_the_settings_exactly(name):
    experiment = experiments.get(name)
    best = Form.filled(with_defaults(experiment.settings("best")), {})
    again = Form.filled(with_defaults(experiment.settings()), from_query(best.query(best.values)))
    assert (again.values, again.notices) == (best.values, [])


@every_experiment
@settings(derandomize=True, max_examples=25, deadline=None)
@given(text=st.text() | st.sampled_from(["nan", "inf", "-1", "1e999", "0.5", "", "9" * 5000]))
def test_any_text_in_a_link_gives_a_valid_value_or_a_notice(name, text):
    declaration = with_defaults(experiments.get(name).settings())
    form = Form.filled(declaration, {key: [text] for key in declaration})
    assert all(form.parameters[key].parse(key, v) == v for key, v in form.values.items())
    assert all(len(notice) < 400 for notice in form.notices)


def test_a_drawing_goes_through_a_link():
    sketch, strokes = Sketch("Draw", ""), (((0.1, 0.25), (1.0, 0.0)), ((0.5, 0.5),))
    query = Form.filled({"draw": (sketch, ())}, {}).query({"draw": strokes})
    assert Form.filled({"draw": (sketch, ())}, from_query(query)).values == {"draw": strokes}
    with pytest.raises(SettingError, match="draw must be a drawing"):
        sketch.parse("draw", "0.1-7")
