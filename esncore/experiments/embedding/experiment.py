"""MNIST digits and their t-SNE map in one network (Emmerich et al. 2012, Fig. 2 and Table 1).

Beyond the printed values, the preset `paper` has biases in ±0.4 and position weights 8 times
larger, without which the images come back blurred. Each map axis runs from -1 to 1.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.embedding.data import HELD_OUT, modalities
from esncore.experiments.embedding.network import ASSOCIATION, network, recall_of
from esncore.experiments.embedding.settings import Settings
from esncore.experiments.experiment import Experiment, Metric
from esncore.experiments.shared.association_checks import error_metrics, residual_table


def measure(s: Settings) -> dict[str, float]:
    errors = ASSOCIATION.all_errors(s)
    metrics = errors["position"].metrics("embedding_nmse")
    metrics |= errors["image"].metrics("reconstruction_nmse")
    if s.label:
        guess = recall_of(s, "position").estimates["label"].argmax(axis=1)
        truth = modalities(s, HELD_OUT)["label"][: len(guess)].argmax(axis=1)
        metrics["label_accuracy"] = float(np.mean(guess == truth))
    return metrics


def arrays(s: Settings) -> dict[str, Array]:
    """Both directions recall the label; the estimate kept is the one from the image."""
    estimates = recall_of(s, "image").estimates | recall_of(s, "position").estimates
    return modalities(s, HELD_OUT) | {f"{n}_estimate": v for n, v in estimates.items()}


def features(s: Settings) -> dict[str, Array]:
    return {"states": network(s).transform(modalities(s, HELD_OUT))}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    return {
        "recall_from_image": residual_table(recall_of(s, "position")),
        "recall_from_position": residual_table(recall_of(s, "image")),
    }


def models(s: Settings) -> dict[str, Any]:
    return {"model": network(s), "associator": network(s)}


METRICS = {
    **error_metrics("embedding_nmse", "Map", "Mean squared error of the position, from the image"),
    **error_metrics(
        "reconstruction_nmse", "Image", "Mean squared error of pixels, from the position"
    ),
    "label_accuracy": Metric(
        "Labels right", "The share of held-out images that get the right label.", True
    ),
}
# Chosen on the last 300 training images, with the first 1200 for fitting.
BEST = {
    "g_image": 0.2,
    "n_units": 1500,
    "image_scale": 2.5,
    "position_scale": 2.5,
    "bias_scale": 1.5,
    "label_scale": 2.5,
    "alpha_position": 1.5,
    "alpha_label": 1.5,
    "beta_image": 5.0,
    "standardize": True,
    "n_directions": 25,
    "rehearsals": 2,
    "feedback_gain": 0.1,
    "clip": True,
}
EXPERIMENT = Experiment(
    "embedding",
    "One network places a digit on a map, and draws the digit for any place on it.",
    Settings,
    measure,
    METRICS,
    BEST,
    diagnose=ASSOCIATION.diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
)
