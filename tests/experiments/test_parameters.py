"""Every declaration gives a working control, link and flag."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esncore import experiments
from esncore.experiments.parameters import File, Number, SettingError, Sketch
from esncore.figures.plot import figures_of
from esncore.ui.controls import stops
from esncore.ui.links import checked, from_query, to_query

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
    parameters = experiment.settings_type.parameters()
    best, paper = vars(experiment.settings("best")), vars(experiment.settings())
    values, notices = checked(parameters, from_query(to_query(parameters, best)), paper)
    assert notices == []
    assert paper | values == best


@every_experiment
@settings(derandomize=True, max_examples=25, deadline=None)
@given(text=st.text() | st.sampled_from(["nan", "inf", "-1", "1e999", "0.5", "", "9" * 5000]))
def test_any_text_in_a_link_gives_a_valid_value_or_a_notice(name, text):
    parameters = experiments.get(name).settings_type.parameters()
    defaults = vars(experiments.get(name).settings())
    values, notices = checked(parameters, {key: [text] for key in parameters}, defaults)
    assert all(parameters[key].parse(key, value) == value for key, value in values.items())
    assert all(len(notice) < 400 for notice in notices)


def test_a_link_cannot_name_a_file_on_the_server():
    values, _ = checked({"file": File("File", "")}, {"file": [__file__]}, {"file": None})
    assert values == {}


def test_a_drawing_goes_through_a_link():
    sketch, strokes = Sketch("Draw", ""), (((0.1, 0.25), (1.0, 0.0)), ((0.5, 0.5),))
    query = to_query({"draw": sketch}, {"draw": strokes})
    assert checked({"draw": sketch}, from_query(query), {"draw": ()}) == ({"draw": strokes}, [])
    with pytest.raises(SettingError, match="draw must be a drawing"):
        sketch.parse("draw", "0.1-7")
