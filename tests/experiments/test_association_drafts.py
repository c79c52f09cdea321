"""The drafts of embedding, speech and table resemble the exact results, and spoil none."""

import warnings

import numpy as np
import pandas as pd
import pytest
import soundfile

from esncore import experiments
from esncore.experiments import drafts
from esncore.experiments.speech.sound import VERSIONS, sound
from esncore.experiments.stages import clear_cache
from esncore.experiments.table.figures import notes
from esncore.experiments.user_file import UserFile
from esncore.figures.plot import figures_of
from esncore.paths import ASSETS
from tests.board.client import Client


@pytest.mark.parametrize(
    ("name", "changes", "tolerances"),
    [
        ("embedding", {}, {"embedding_nmse": 0.1, "reconstruction_nmse": 0.05}),
        ("embedding", {"n_units": 40}, {"embedding_nmse": 0.2, "reconstruction_nmse": 0.05}),
        ("embedding", {"label": True}, {"embedding_nmse": 0.2, "label_accuracy": 0.1}),
        ("speech", {}, {"lsd_db": 0.03, "lsd_db_classic": 0.01, "mfcc_nmse": 0.2}),
        ("speech", {"preset": "best"}, {"lsd_db": 0.05}),
        ("speech", {"recurrent": True, "n_units": 40}, {"lsd_db": 0.1}),
        ("table", {}, {"error_a": 0.3, "error_b": 0.3}),
    ],
)
def test_a_draft_is_close_and_leaves_the_exact_result_alone(name, changes, tolerances):
    experiment, figures = experiments.get(name), figures_of(name)
    s = experiment.settings(**changes)
    with drafts.computing("draft"):
        draft = experiment.measure(s)
        for plot in figures.plots.values():
            assert plot.draw(s, figures.view_type()).keys() & {"data", "blocks"}
    exact = experiment.measure(s)
    for metric, tolerance in tolerances.items():
        assert draft[metric] == pytest.approx(exact[metric], rel=tolerance)
    clear_cache()
    assert experiment.measure(s) == exact != draft


def test_a_draft_diverges_where_the_exact_result_does():
    embedding = experiments.get("embedding")
    with drafts.computing("draft"):
        calm, wild = (
            embedding.measure(embedding.settings(n_units=150, image_scale=10, alpha_image=alpha))
            for alpha in (10, 0.01)
        )
    assert wild["reconstruction_nmse"] > 100 * calm["reconstruction_nmse"]


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_drafted_sound_has_the_length_and_loudness_of_the_exact_one(tmp_path, repeats):
    samples, rate = soundfile.read(ASSETS / "speech" / "allison" / "invalid.flac")
    soundfile.write(tmp_path / "clip.wav", np.tile(samples, repeats), rate)
    s = experiments.get("speech").settings(clip=tmp_path / "clip.wav", pitch=True, pitch_shift=3)
    for version in VERSIONS:
        with drafts.computing("draft"):
            draft = sound(s, version)
        exact = sound(s, version)
        assert draft.shape == exact.shape
        assert abs(20 * np.log10(draft.std() / exact.std())) < 1.5  # dB


def test_a_drag_changes_the_sound_that_plays_and_a_pitch_shift_needs_no_draft():
    client = Client("speech", "pitch=on&n_units=150")
    for changes, is_draft in [({"pitch_shift": 4}, False), ({"n_mfcc": 8}, True)]:
        before = client.parts["sound:resynthesized"]
        client.send(changes=changes, is_dragging=True, listening="resynthesized")
        while client.reply["busy"]:
            client.send(is_dragging=True, listening="resynthesized")
        assert client.parts["sound:resynthesized"] != before
        assert client.parts["draft"] == is_draft


def test_steady_recall_hides_the_controls_that_it_overrides():
    client, overridden = Client("embedding", "n_units=20&label=on"), {"rehearsals", "feedback_gain"}
    assert not overridden & client.controls().keys()
    assert overridden <= client.set(steady_label=False).controls().keys()


def test_a_table_names_replaced_outliers_in_a_note_and_not_in_a_warning():
    x = np.random.default_rng(0).uniform(-1, 1, 400)
    y = np.where(np.arange(400) == 1, 30, x)
    y[40:60] = np.linspace(5, 40, 20)  # held out, so the 30 stands out only in training
    text = pd.DataFrame({"x": x, "y": y}).to_csv(index=False)
    s = experiments.get("table").settings(file=UserFile.from_bytes("data.csv", text.encode()))
    with warnings.catch_warnings(action="error"):
        experiments.get("table").run(s)
    assert "far values of 'y'" in " ".join(notes(s))
