"""The exported model, given the exported input, makes the run's predictions."""

import json

import numpy as np
import pytest

from esncore import load
from esncore.cli import main
from esncore.data.signals import sample_at
from esncore.experiments.experiment import PRESETS
from esncore.metrics import nrmse

# For each estimate of an association experiment, the arrays that it is recalled from.
CUES = {
    "embedding": {"position": ["image"], "image": ["position"]},
    "table": {"a": ["b"], "b": ["a"]},
    "speech": {
        "spectrum": ["mfcc", "pitch", "utterance"],
        "mfcc": ["spectrum", "pitch", "utterance"],
    },
}
PRESET_RUNS = [f"{n} --preset {p}" for n in ("sine", "digits", "signal", *CUES) for p in PRESETS]
VARIANTS = [
    "sine --distortion warp",
    "signal --distortion warp",
    "digits --architecture modular --n-train 100",
    "digits --gated --n-train 100 --n-units 60 --delay 0 --strength 2",
]


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4 * np.ptp(expected))


@pytest.mark.parametrize("command", PRESET_RUNS + VARIANTS)
def test_the_saved_model_gives_the_runs_predictions(command, tmp_path):
    main(["run", *command.split(), "--out", str(tmp_path), "--no-figures"])
    summary = json.loads((tmp_path / "result.json").read_text())
    model, arrays = load(tmp_path / "models.esn")["model"], dict(np.load(tmp_path / "arrays.npz"))
    if cues := CUES.get(summary["experiment"]):
        assert {f"{name}_estimate" for name in cues} == {n for n in arrays if "_estimate" in n}
        for wanted, given in cues.items():
            estimates = model.predict({name: arrays[name] for name in given})
            assert_same(estimates[wanted], arrays[f"{wanted}_estimate"])
    else:
        output, rows = model.predict(arrays["model_input"]), arrays["model_rows"]
        found = sample_at(output, rows) if "warp" in command else output[rows]
        assert_same(found, arrays["prediction"])
        assert nrmse(arrays["target"], found) == pytest.approx(summary["metrics"]["nrmse"], 1e-3)
