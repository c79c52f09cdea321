from dataclasses import replace

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from sklearn.neighbors import KNeighborsClassifier

import esncore
from benchmarks.digit_map import usps_as_mnist
from esncore.data.digits import load_mnist_map, load_usps
from esncore.data.sketch import strokes_to_image
from esncore.experiments import embedding
from esncore.experiments.embedding import EXPERIMENT
from esncore.experiments.embedding.data import HELD_OUT, TRAINING, class_at, modalities
from esncore.experiments.embedding.figures import PLOTS, View
from esncore.experiments.embedding.network import network
from esncore.experiments.stages import clear_cache
from esncore.figures.plot import Animation
from esncore.figures.theme import finished
from esncore.metrics import nmse

ANGLES = np.linspace(0, 2 * np.pi, 30)
ZERO = (tuple(zip(0.3 + 0.15 * np.cos(ANGLES), 0.3 + 0.2 * np.sin(ANGLES), strict=True)),)


def run(preset="paper", **changes):
    return EXPERIMENT.run(EXPERIMENT.settings(preset, **changes))


@pytest.mark.parametrize(
    ("preset", "map_", "image", "own_class"),
    [("paper", 0.075, 0.045, 0.35), ("best", 0.009, 0.035, 0.83)],
)
def test_presets_reach_their_targets_with_no_diagnosis(preset, map_, image, own_class):
    results = [run(preset, seed=seed) for seed in range(5)]
    assert np.median([result.metrics["embedding_nmse"] for result in results]) <= map_
    assert np.median([result.metrics["reconstruction_nmse"] for result in results]) <= image
    assert np.median([result.metrics["own_class_rate"] for result in results]) >= own_class
    assert not any(result.diagnoses for result in results)


def test_digits_by_other_hands_land_among_their_own_kind_and_feedback_helps():
    images, labels = load_usps()
    images = np.stack([usps_as_mnist(image) for image in images[:1000]])
    recall = network(EXPERIMENT.settings("best"), ["image"]).recall(
        {"image": images}, keep_path=False
    )
    first, settled = (
        np.mean(class_at(each["position"]) == labels[:1000])
        for each in (recall.first_estimates, recall.estimates)
    )
    assert recall.settled
    assert settled >= max(0.75, first + 0.01)


def test_the_metrics_are_those_of_the_held_out_arrays():
    result = run()
    arrays = result.arrays()
    np.testing.assert_array_equal(arrays["image"], load_mnist_map()[0][1500:])
    assert nmse(arrays["position"], arrays["position_estimate"]) == result.metrics["embedding_nmse"]
    assert nmse(arrays["image"], arrays["image_estimate"]) == result.metrics["reconstruction_nmse"]
    _, labels, positions = load_mnist_map()
    vote = KNeighborsClassifier(10).fit(positions[TRAINING], labels[TRAINING])
    own_class = vote.score(arrays["position_estimate"], labels[HELD_OUT])
    assert own_class == result.metrics["own_class_rate"]
    assert result.features()["states"].shape == (500, 400)
    assert result.curves()["recall_from_image"]["largest_residual"][-1] < 1e-3


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.parametrize(
    "changes",
    [{}, {"label": True}, {"balancing": False}, {"clip": True, "standardize": True}],
    ids=str,
)
def test_the_saved_model_gives_the_runs_estimates(tmp_path, preset, changes):
    result = run(preset, n_units=100, **changes)
    esncore.save(result.models(), tmp_path / "models.esn")
    model, arrays = esncore.load(tmp_path / "models.esn")["model"], result.arrays()
    estimates = model.predict({"position": arrays["position"]})
    estimates |= model.predict({"image": arrays["image"]})
    assert len(estimates) == 2 + result.settings.label
    for name, estimate in estimates.items():
        np.testing.assert_array_equal(estimate, arrays[f"{name}_estimate"])


def test_g_and_alpha_do_not_refit_the_input_weights():
    clear_cache()  # an earlier test may have left the readouts cached, but not their input weights
    s = EXPERIMENT.settings()
    moved = replace(s, g_image=0.3, alpha_image=1)
    assert network(moved).unit_weights_ is network(s).unit_weights_
    assert network(moved).shares_["image"] == pytest.approx(0.3, abs=0.03)
    assert network(s).balance_["image"] == 0.5


@pytest.mark.parametrize("cue", View.parameters()["cue"].options)
def test_with_the_label_any_cue_beats_the_mean(cue):
    s = EXPERIMENT.settings(label=True)
    data = modalities(s, HELD_OUT)
    recall = network(s).recall({name: data[name] for name in cue.split("-")}, keep_path=False)
    assert recall.settled
    for name, estimate in recall.estimates.items():
        assert nmse(data[name], estimate) < 0.85 * data[name].var(axis=0).mean()


def test_a_drawing_is_prepared_as_mnist_was():
    image = strokes_to_image(ZERO).reshape(28, 28)
    rows, columns = np.nonzero(image > 0.2)
    assert np.ptp(rows) + 1 in (19, 20)
    assert np.ptp(columns) < np.ptp(rows)
    centre = [np.average(axis, weights=image) for axis in np.indices((28, 28))]
    np.testing.assert_allclose(centre, 14, atol=0.1)
    larger = [[(2 * x, 2 * y - 0.1) for x, y in ZERO[0]]]
    np.testing.assert_allclose(strokes_to_image(larger), image.ravel(), atol=1e-5)
    assert strokes_to_image([[(0.5, 0.5)]]).max() == 1


def test_a_drawn_zero_lands_among_the_zeros():
    _, labels, positions = load_mnist_map()
    place = network(EXPERIMENT.settings("best")).predict({"image": strokes_to_image(ZERO)[None]})
    assert labels[np.linalg.norm(positions - place["position"], axis=1).argmin()] == 0


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_the_opening_example_is_typical_and_its_glow_is_where_it_lands(preset):
    result, view = run(preset), View()
    truth, placed = (result.arrays()[name] for name in ("position", "position_estimate"))
    index = np.linalg.norm(truth - [view.x, view.y], axis=1).argmin()
    errors = np.linalg.norm(truth - placed, axis=1)
    assert 0.4 < np.mean(errors < errors[index]) < 0.6
    assert class_at(placed)[index] == load_mnist_map()[1][HELD_OUT][index]
    glow = PLOTS["landing"].draw(result.settings, view)["data"][-1]
    row, column = ndimage.center_of_mass(glow["z"])
    centre = glow["x0"] + column * glow["dx"], glow["y0"] + row * glow["dy"]
    np.testing.assert_allclose(centre, placed[index], atol=0.05)


def extremes(names):
    parameters = embedding.Settings.parameters()
    return st.fixed_dictionaries(
        {
            name: st.sampled_from([getattr(embedding.Settings, name), p.low, p.high])
            if hasattr(p := parameters[name], "low")
            else st.booleans()
            for name in names
        }
    )


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    extremes([name for name in embedding.Settings.parameters() if name != "n_units"]),
    st.sampled_from([2, 30]),
    st.sampled_from(list(View.parameters()["cue"].options)),
)
def test_any_settings_give_finite_numbers_shares_of_one_and_every_figure(changes, n_units, cue):
    result = run(n_units=n_units, **changes)
    assert np.isfinite(list(result.metrics.values())).all()
    assert sum(network(result.settings).balance_.values()) == pytest.approx(1)
    view = View(x=1.1, y=-1.1, cue=cue, ask_for="3", sketch=ZERO if n_units == 2 else ())
    for plot in PLOTS.values():
        figure = plot.draw(result.settings, view)
        if not isinstance(plot, Animation):
            assert b"null" not in orjson.dumps(finished(figure))


def test_the_morphing_digit_follows_the_marker_and_the_map_does_not():
    result, here, there = run(), View(x=0.8, y=0), View(x=-0.8, y=-0.4)
    for name, moves in [("morph", True), ("map", False)]:
        first, second = (
            finished(PLOTS[name].draw(result.settings, view)) for view in (here, there)
        )
        assert (first != second) == moves
