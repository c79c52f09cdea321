"""Emmerich et al.'s claims about balancing, and about MNIST and its map (sections 3 to 5)."""

from dataclasses import replace

import numpy as np
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier

from esncore.data.digits import load_mnist_map
from esncore.experiments.embedding.data import HELD_OUT, TRAINING, modalities
from esncore.experiments.embedding.network import ASSOCIATION, network, recall_of
from esncore.experiments.embedding.settings import Settings
from esncore.experiments.shared.association_checks import Errors
from esncore.metrics import nmse, nrmse
from esncore.scorecard import rules
from esncore.scorecard.association import (
    RECONSTRUCTED,
    recall_numbers,
    robustness_claims,
    worst_rise,
)
from esncore.scorecard.study import EMMERICH, Claim, Numbers, Study, Trial

LEAST_BETA = {"beta_image": "0.0001", "beta_position": "0.0001"}
THIRD_MODALITY = {"label": "on", "steady_label": "off"}


def _errors(s: Settings) -> dict[str, Errors]:
    return ASSOCIATION.all_errors(s)


def table_1(trial: Trial) -> Numbers:
    found = recall_numbers(_errors(trial.settings()))
    spreads = {f"{name}-spread": found[f"{name}-test"] for name in ASSOCIATION.recalled}
    return found | spreads | {"both-ways": found["image-test"] / found["position-test"]}


def figure_2(trial: Trial) -> Numbers:
    s, (images, labels, _) = trial.settings(), load_mnist_map()
    placed = recall_of(s, "position").estimates["position"]
    drawn = recall_of(s, "image").estimates["image"]
    seen, classes, truth = images[TRAINING], labels[TRAINING], labels[HELD_OUT]
    read = KNeighborsClassifier().fit(seen, classes).predict(drawn)
    means = np.stack([seen[classes == digit].mean(axis=0) for digit in range(10)])
    return {
        "smooth": trustworthiness(images[HELD_OUT], placed),
        "ten-digits": sum(np.mean(read[truth == digit] == digit) > 0.5 for digit in range(10)),
        "variations": nmse(images[HELD_OUT], drawn) / nmse(images[HELD_OUT], means[truth]),
    }


def balancing(trial: Trial) -> Numbers:
    s = trial.settings()
    off, data = replace(s, balancing=False), modalities(s, TRAINING)
    before, after = networks = network(off), network(s)
    norms = [
        np.linalg.norm(np.vstack([*each.network_.input_weights.values()])) for each in networks
    ]
    return {
        "prescribed": 100 * abs(after.shares_["image"] - s.g_image),
        "smaller-norm": norms[1] / norms[0],
        "same-states": 100 * nrmse(before.transform(data), after.transform(data)) ** 2,
        "balancing": worst_rise(_errors(off), _errors(s)),
    }


def regularization(trial: Trial) -> Numbers:
    weak = trial.settings(**LEAST_BETA)
    return {"regularization": worst_rise(_errors(weak), _errors(trial.settings()))}


def third_modality(trial: Trial) -> Numbers:
    errors = _errors(trial.settings(**THIRD_MODALITY))
    return {"multi-modal": recall_numbers(errors)["responsive"]}


_NO_SCALE = rules.Incomparable("The paper states no scale for its map.")
_UNITS = {"position": "NMSE with each axis from −1 to 1.", "image": "NMSE with pixels from 0 to 1."}
_TABLE_1 = (
    ("position", "train", "Embedding error, training", 0.012, 3.6e-4),
    ("position", "test", "Embedding error, test", 0.047, 4.0e-3),
    ("image", "train", "Reconstruction error, training", 0.044, 7.1e-4),
    ("image", "test", "Reconstruction error, test", 0.043, 2.5e-4),
)
CLAIMS = (
    *(
        Claim(
            f"{name}-{part}",
            "Table 1",
            words,
            f"{value} ± {std}",
            _UNITS[name],
            rules.near(value, std=std) if name == "image" else _NO_SCALE,
            tab="errors",
        )
        for name, part, words, value, std in _TABLE_1
    ),
    Claim(
        "both-ways",
        "Table 1",
        "Both directions do about equally well",
        "0.91×",
        "The test error of the image over that of the position, each on our scale.",
        _NO_SCALE,
        "×",
        "errors",
    ),
    Claim(
        "smooth",
        "Fig. 2",
        "Similar digits land near each other",
        "“decent and smooth”",
        "Trustworthiness of the held-out positions: 0.5 is chance, 1 is perfect.",
        rules.GOOD_SCORE,
        tab="both-directions",
    ),
    Claim(
        "ten-digits",
        "Fig. 2",
        "All ten digits are drawn well",
        "10",
        "The digits whose drawings are mostly named right by their 5 nearest training images.",
        rules.near(10),
        tab="both-directions",
    ),
    Claim(
        "variations",
        "Fig. 2",
        "Shape and slant follow the position",
        "“variations”",
        "The drawings' error over that of each digit's mean image.",
        rules.LOWER,
        "×",
        "drag",
    ),
    Claim(
        "prescribed",
        "Fig. 1",
        "Each modality contributes its share g",
        "“prescribed strength”",
        "The gap between g and the image's measured share of the activation.",
        rules.ALMOST_NONE,
        "%",
        "errors",
    ),
    Claim(
        "smaller-norm",
        "Sec. 3",
        "Refitting shrinks the input weights",
        "“smaller norm”",
        "Their norm after balancing over that before.",
        rules.LOWER,
        "×",
        "errors",
    ),
    Claim(
        "same-states",
        "Sec. 3",
        "The refitted weights give the same states",
        "“the same”",
        "The squared change in the training states, as a share of their variance.",
        rules.ALMOST_NONE,
        "%",
        "errors",
    ),
    Claim(
        "regularization",
        "Sec. 3",
        "Regularizing the input weights steadies recall",
        "“gains stability”",
        "The error with β = 0.0001 over the preset's, in the direction that suffers more.",
        rules.HIGHER,
        "×",
        "step-by-step",
        LEAST_BETA,
    ),
    *robustness_claims(
        {"position": ("embedding", "8.5%"), "image": ("reconstruction", "0.58%")}, "step-by-step"
    ),
    Claim(
        "multi-modal",
        "Sec. 1",
        "The scheme holds for more modalities",
        "stated, not shown",
        "With the label as a third: the worse error over that of predicting the mean.",
        rules.Incomparable("The paper tests only two modalities; above 1×, recall has failed."),
        "×",
        "errors",
        THIRD_MODALITY,
        is_extension=True,
    ),
)
STUDY = Study(
    paper=EMMERICH,
    order=(2012, 1),
    title="Digits and their map",
    experiment="embedding",
    measures=(table_1, figure_2, balancing, regularization, third_modality),
    claims=CLAIMS,
    paper_seeds=100,
    paper_adds=(
        RECONSTRUCTED,
        "biases in ±0.4 and readouts with an intercept",
        "position weights 8 times the printed size",
        "pixels from 0 to 1, and map axes from −1 to 1",
        "one t-SNE map of the training and held-out images together",
    ),
    best_adds=(
        "a population code for the position",
        "rehearsed readouts and damped feedback",
        "more units and tuned settings",
        "standardized inputs, principal directions and clipping",
    ),
    printed={"bias_scale": 0, "position_scale": 1},
)
