"""The digits page's drafts, and whether its words and controls fit what it computes."""

import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from esncore.experiments import drafts
from esncore.experiments.digits import EXPERIMENT, Settings, figures, networks
from esncore.experiments.stages import clear_cache
from esncore.figures.plot import Animation
from esncore.figures.theme import finished
from esncore.numerics import parallel
from esncore.workers.jobs import Job
from tests.board.client import Client

SMALL_LINK = "n_units=60&n_features=10&n_train=100"


def test_the_default_draft_is_close_to_the_exact_result():
    def found():
        maps = networks.correlation_maps(Settings(), (0, 1, 2, 3))
        return networks.comparison(Settings()).errors["invariant"], maps.reshape(4, -1)

    errors, maps = found()
    with drafts.computing("draft"):
        draft_errors, draft_maps = found()
    assert 0 < np.abs(draft_errors - errors[: len(draft_errors)]).max() < 0.06
    assert np.abs(np.diag(np.corrcoef(maps, draft_maps), 4)).min() > 0.9


@pytest.mark.parametrize(
    "changes", [{"gated": True}, {"architecture": "modular", "window": 16, "strength": 0}]
)
def test_a_draft_draws_every_plot_with_the_exact_ones_axes_and_labels(changes):
    s = Settings(n_units=200, n_train=250, module_units=20, **changes)
    view = figures.View(tuned=False, digit=481, feature=180)
    for name, plot in figures.PLOTS.items():
        if isinstance(plot, Animation):  # it has no axes
            continue
        exact = finished(plot.draw(s, view))
        with drafts.computing("draft"):
            draft = finished(plot.draw(s, view))
        assert json.dumps(draft, allow_nan=False)
        assert [t.get("name") for t in draft["data"]] == [t.get("name") for t in exact["data"]]
        assert draft["layout"].get("annotations") == exact["layout"].get("annotations"), name
        assert draft["layout"]["xaxis"]["range"] == pytest.approx(exact["layout"]["xaxis"]["range"])


def test_an_idle_core_changes_no_number(monkeypatch):
    s = Settings(n_units=40, n_features=10, n_train=1100, gated=True)
    alone = EXPERIMENT.measure(s)
    clear_cache()
    monkeypatch.setattr(parallel, "spare_cores", threading.Semaphore(1))
    assert EXPERIMENT.measure(s) == alone


def test_the_headline_is_explained_as_what_gave_it():
    s = Settings(n_units=60, n_train=100)
    assert "With 60 invariant features" in figures.helps(s)["nrmse"]
    assert "gated readout" in figures.helps(replace(s, gated=True))["nrmse"]


def test_a_shift_moves_in_whole_pixels():
    client = Client("digits", f"{SMALL_LINK}&strength=0.6")
    assert client.controls()["strength"]["stops"] == [0, 0.5, 1, 1.5, 2]
    assert "0.6 acts as 0.5" in client.parts["notes"][0]
    assert client.metric("nrmse") == client.set(strength=0.5).metric("nrmse")
    assert len(client.set(distortion="slant").controls()["strength"]["stops"]) > 100


def test_other_writers_shows_only_the_controls_that_it_uses(monkeypatch):
    monkeypatch.setitem(figures.recognition.TUNED, "n_train", 100)
    client = Client("digits", f"{SMALL_LINK}&tab=other-writers")
    assert not client.parts["readings"]["tiles"]
    assert not {"leak_rate", "n_units", "delay", "n_features"} & client.controls().keys()
    assert {"leak_rate", "n_units"} <= client.set(tuned=False).controls().keys()


def test_a_tab_without_numbers_shows_its_plots_before_the_run_that_exports_need(monkeypatch):
    published, publish = [], Job.publish
    monkeypatch.setattr(Job, "publish", lambda *call: published.append(call[1]) or publish(*call))
    Client("digits", f"{SMALL_LINK}&tab=slide-a-digit")
    plots, run = published
    assert "figure:chosen_feature" in plots
    assert "results" not in plots
    assert run["results"][0].metrics == EXPERIMENT.measure(run["results"][0].settings)
