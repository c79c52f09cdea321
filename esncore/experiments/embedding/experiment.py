"""MNIST digits and their t-SNE map in one network (Emmerich et al. 2012, Fig. 2 and Table 1).

Beyond the printed values, the preset `paper` has biases in ±0.4 and position weights 8 times
larger, without which the images come back blurred. Each map axis runs from -1 to 1.
"""

from copy import copy
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.digits import load_mnist_map
from esncore.experiments.embedding.settings import Settings
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import association_checks as checks
from esncore.experiments.shared import association_parameters as common
from esncore.experiments.shared.diagnoses import saturated, saturated_share
from esncore.experiments.stages import stage
from esncore.metrics import nmse
from esncore.models.association import HiddenStateAssociator, Recall

TRAINING = slice(0, 1500)
HELD_OUT = slice(1500, 2000)
TRAINING_SCORED = slice(0, 500)
CUE_FOR = {"position": "image", "image": "position"}


def modalities(s: Settings, rows: slice) -> dict[str, Array]:
    images, labels, positions = load_mnist_map()
    data = {"image": images[rows], "position": positions[rows].astype(np.float32)}
    return data | ({"label": np.eye(10, dtype=np.float32)[labels[rows]]} if s.label else {})


def _by_modality(s: Settings, pattern: str) -> dict[str, float]:
    return {name: getattr(s, pattern.format(name)) for name in modalities(s, slice(0))}


@stage
def input_weights(s: Settings) -> HiddenStateAssociator:
    return HiddenStateAssociator(
        s.n_units,
        balancing=s.balancing,
        beta=_by_modality(s, "beta_{}"),
        input_scale=_by_modality(s, "{}_scale"),
        bias_scale=s.bias_scale,
        standardize=s.standardize,
        n_directions={"image": s.n_directions},
        random_state=s.seed,
    ).fit_inputs(modalities(s, TRAINING))


@stage
def network(s: Settings) -> HiddenStateAssociator:
    label = {"label": s.label_share} if s.label else {}
    is_steadied = s.matters("steady_label") and s.steady_label
    associator: HiddenStateAssociator = copy(input_weights(s)).set_params(
        balance=common.shares_of_remainder("position", image=s.g_image, **label),
        alpha=_by_modality(s, "alpha_{}"),
        rehearsals=2 if is_steadied else s.rehearsals,
        feedback_gain=min(s.feedback_gain, 0.1) if is_steadied else s.feedback_gain,
        clip=s.clip,
    )
    return associator.fit_readouts(modalities(s, TRAINING))


@stage
def held_out_recall(s: Settings, given: str) -> Recall:
    return network(s).recall({given: modalities(s, HELD_OUT)[given]}, keep_path=False)


@stage
def errors(s: Settings, wanted: str) -> checks.Errors:
    given = CUE_FOR[wanted]
    truth, recall = modalities(s, HELD_OUT)[wanted], held_out_recall(s, given)
    seen, mean = modalities(s, TRAINING_SCORED), network(s).scalings_[wanted].mean
    return checks.Errors(
        nmse(truth, recall.estimates[wanted]),
        nmse(truth, recall.first_estimates[wanted]),
        nmse(seen[wanted], network(s).predict({given: seen[given]})[wanted]),
        nmse(truth, np.broadcast_to(mean, truth.shape)),
    )


def arrays(s: Settings) -> dict[str, Array]:
    from_image, from_position = (held_out_recall(s, n).estimates for n in ("image", "position"))
    estimates = from_position | from_image
    return modalities(s, HELD_OUT) | {f"{n}_estimate": v for n, v in estimates.items()}


def features(s: Settings) -> dict[str, Array]:
    return {"states": network(s).transform(modalities(s, HELD_OUT))}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    recalls = {name: held_out_recall(s, name) for name in ("image", "position")}
    return {
        f"recall_from_{name}": checks.residual_table(recall) for name, recall in recalls.items()
    }


def models(s: Settings) -> dict[str, Any]:
    return {"associator": network(s)}


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    states = network(s).transform(modalities(s, slice(200)))
    return checks.gravest_first(
        checks.unbalanced(network(s), "g_image"),
        *(
            checks.recall_fault(errors(s, name), held_out_recall(s, cue), name, f"alpha_{name}")
            for name, cue in CUE_FOR.items()
        ),
        saturated(saturated_share(states), "position_scale"),
    )


def measure(s: Settings) -> dict[str, float]:
    metrics = errors(s, "position").metrics("embedding_nmse")
    metrics |= errors(s, "image").metrics("reconstruction_nmse")
    if s.label:
        guesses = held_out_recall(s, "image").estimates["label"].argmax(axis=1)
        metrics["label_accuracy"] = float(np.mean(guesses == load_mnist_map()[1][HELD_OUT]))
    return metrics


METRICS = {
    **checks.error_metrics(
        "embedding_nmse", "Map", "Mean squared error of the position, from the image"
    ),
    **checks.error_metrics(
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
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
)
