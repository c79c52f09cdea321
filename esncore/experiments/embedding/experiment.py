"""MNIST digits and their t-SNE map in one network (Emmerich et al. 2012, Fig. 2 and Table 1).

Beyond the printed values, the preset `paper` has biases in ±0.4 and position weights 8 times
larger, without which the images come back blurred. Each map axis runs from -1 to 1.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.digits import load_mnist_map
from esncore.experiments.embedding.data import HELD_OUT, class_at, modalities
from esncore.experiments.embedding.network import ASSOCIATION, network, recall_of
from esncore.experiments.embedding.settings import Settings
from esncore.experiments.experiment import Experiment, Metric
from esncore.experiments.shared.association_checks import error_metrics, residual_table


def measure(s: Settings) -> dict[str, float]:
    errors = ASSOCIATION.all_errors(s)
    metrics = errors["position"].metrics("embedding_nmse")
    metrics |= errors["image"].metrics("reconstruction_nmse")
    estimates = recall_of(s, "position").estimates
    truth = load_mnist_map()[1][HELD_OUT][: len(estimates["position"])]
    metrics["own_class_rate"] = float(np.mean(class_at(estimates["position"]) == truth))
    if s.label:
        metrics["label_accuracy"] = float(np.mean(estimates["label"].argmax(axis=1) == truth))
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
    "own_class_rate": Metric(
        "Among own kind",
        "The share of unseen digits that land on the map among their own kind; 1 is all.",
        True,
    ),
    "label_accuracy": Metric(
        "Labels right", "The share of held-out images that get the right label.", True
    ),
}
# Chosen by 5-fold cross-validation within the training images.
BEST = {
    "n_units": 1000,
    "image_scale": 2.0,
    "position_scale": 1.0,
    "bias_scale": 1.0,
    "label_scale": 1.0,
    "alpha_image": 15.0,
    "alpha_position": 5.0,
    "alpha_label": 5.0,
    "beta_image": 2.0,
    "beta_position": 1.0,
    "population_code": True,
    "standardize": True,
    "n_directions": 30,
    "rehearsals": 2,
    "feedback_gain": 0.13,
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
