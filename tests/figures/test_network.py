"""The moving network shows the run's real states and weights."""

import base64

import numpy as np
import orjson
import pytest

from esncore import experiments
from esncore.experiments import sine
from esncore.experiments.embedding.data import HELD_OUT, modalities
from esncore.experiments.embedding.network import network
from esncore.figures.network.blocks import MOST_UNITS
from esncore.figures.plot import Animation, figures_of


def scene(experiment, plot="network", view=None, **changes):
    figures = figures_of(experiment)
    settings = experiments.get(experiment).settings(**changes)
    return figures.plots[plot].draw(settings, figures.view_type(**view or {}))


def states(found, block="units"):
    levels = np.frombuffer(base64.b64decode(found["blocks"][block]["states"]), np.uint8)
    return (levels / 127 - 1).reshape(found["steps"], -1) * found["peak"]


def wires(found, source, target):
    (link,) = (each for each in found["links"] if (each["from"], each["to"]) == (source, target))
    return np.array(link["wires"])


def test_the_units_show_the_states_and_the_wires_the_weights_of_the_run():
    found, result = scene("sine"), sine.run(sine.Settings())
    reservoir, readout = result.models()["reservoir"], result.models()["readout"]
    arrays = result.arrays()
    true = reservoir.transform(arrays["model_input"])[arrays["model_rows"]][: found["steps"]]
    assert np.abs(states(found) - true).max() < 0.005
    sources, targets, widths = wires(found, "units", "units").T
    weights = np.abs(reservoir.weights_.toarray()[targets.astype(int), sources.astype(int)])
    assert np.corrcoef(widths, weights)[0, 1] > 0.999
    assert np.corrcoef(wires(found, "units", "output")[:, 2], abs(readout.weights[0]))[0, 1] > 0.999


def test_only_the_reservoirs_wires_thicken_with_the_radius():
    thin, thick = (scene("dynamics", spectral_radius=radius) for radius in (0.5, 1))
    widths = [wires(each, "units", "units")[:, 2] for each in (thin, thick)]
    assert widths[1] == pytest.approx(2 * widths[0], abs=0.02)
    assert np.array_equal(wires(thin, "input", "units"), wires(thick, "input", "units"))
    assert not len(wires(scene("dynamics", spectral_radius=0), "units", "units"))


@pytest.mark.parametrize(("n_units", "words"), [(20, "20 units"), (200, "A sample: 60 of 200")])
def test_a_large_network_says_that_it_shows_a_sample(n_units, words):
    units = scene("dynamics", n_units=n_units)["blocks"]["units"]
    assert units["note"].startswith(words) and len(units["places"]) == min(n_units, MOST_UNITS)


@pytest.mark.parametrize("seed", range(3))
def test_two_runs_disagree_in_their_units_and_agree_in_their_feature(seed):
    def gap(first, second):
        return np.std(np.subtract(first, second)) / np.std([first, second])

    found = scene("sine", "two_runs", seed=seed)
    unit = found["blocks"]["probe"]["picked"]
    of_unit = gap(states(found, "first")[:, unit], states(found, "second")[:, unit])
    assert gap(*(line["heights"] for line in found["blocks"]["output"]["lines"])) < of_unit / 2


def test_the_bands_are_the_shares_and_the_passes_are_those_of_the_recall():
    found = scene("embedding", view={"example": 1}, g_image=0.3, n_units=80)
    bands = {link["from"]: link["share"] for link in found["links"] if link["kind"] == "band"}
    assert bands == {"position": 0.7, "image": 0.3}
    s = experiments.get("embedding").settings(g_image=0.3, n_units=80)
    cue = {"position": modalities(s, HELD_OUT)["position"][:1]}
    associator = network(s, cue)
    assert np.abs(states(found)[0] - associator.transform(cue)[0, :MOST_UNITS]).max() < 0.005
    assert found["steps"] == min(30, len(associator.recall(cue).residuals)) > 1


@pytest.mark.parametrize(
    ("experiment", "changes", "view"),
    [
        ("sine", {"distortion": "warp", "n_units": 2}, {}),
        ("sine", {"input_scale": 10, "spectral_radius": 2}, {}),
        ("digits", {"architecture": "modular", "module_units": 8, "n_train": 100}, {}),
        ("embedding", {"label": True, "n_units": 30}, {"recalled": "position"}),
        ("embedding", {"balancing": False, "alpha_image": 1e-3, "n_units": 30}, {}),
        ("speech", {"recurrent": True, "pitch": True, "n_units": 30}, {}),
        ("signal", {"distortion": "warp"}, {}),
        ("signal", {"method": "paper", "n_units": 20}, {"channel": 5}),
        ("table", {"n_units": 30}, {}),
    ],
)
def test_every_scene_is_complete_off_the_usual_settings(experiment, changes, view):
    for name, plot in figures_of(experiment).plots.items():
        if isinstance(plot, Animation):
            found = scene(experiment, name, view, **changes)
            assert b"null" not in orjson.dumps(found)
            assert {link[end] for link in found["links"] for end in ("from", "to")} < {
                *found["blocks"]
            }
            assert all(block in layout for block in found["blocks"] for layout in found["layouts"])


@pytest.mark.parametrize("changes", [{"column": ["a", "b"]}, {"column": ["a"], "target": ["b"]}])
def test_a_cascade_shows_its_first_reservoir_also_for_several_columns(changes, tmp_path):
    wave = np.sin(np.arange(900) / 5)
    np.savetxt(tmp_path / "f.csv", np.c_[wave, wave**3], delimiter=",", header="a,b", comments="")
    found = scene("signal", view={"channel": 2}, file=tmp_path / "f.csv", n_units=12, **changes)
    assert states(found).shape[1] == len(wires(found, "units", "output")) == 12
    assert states(found).std(axis=0).min() > 0.01
