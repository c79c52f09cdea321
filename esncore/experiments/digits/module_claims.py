"""Šakėnas' claims about the modular reservoir (section 2.2)."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from esncore.arrays import Array
from esncore.experiments.digits import networks, strips
from esncore.experiments.shared import recovery
from esncore.models.modular import OFFSETS
from esncore.scorecard import rules
from esncore.scorecard.measures import MOST_INVARIANT, OPTIMUM, mismatch, optimum
from esncore.scorecard.rules import Within
from esncore.scorecard.study import Claim, Measure, Numbers, Trial

MODULAR = {"architecture": "modular"}
_claim = partial(Claim, tab="modules", changes=MODULAR)


def _by_tenths(curve: Array) -> Array:
    return curve[np.arange(1, 11) * len(curve) // 10 - 1]


def _likeness(module_maps: Array, single_maps: Array) -> float:
    """Each module map's best correlation with a window of a single reservoir's map, on average."""
    size = module_maps[0].size
    windows = sliding_window_view(single_maps, module_maps.shape[1:], axis=(1, 2))
    correlations = np.corrcoef(module_maps.reshape(-1, size), windows.reshape(-1, size))
    return float(np.abs(correlations[: len(module_maps), len(module_maps) :]).max(axis=1).mean())


def against_single(trial: Trial) -> Numbers:
    both = trial.settings(**MODULAR), trial.settings()
    error, single_error = (networks.comparison(s).metrics(s.n_features)["nrmse"] for s in both)
    curve, single_curve = (networks.comparison(s).errors["invariant"] for s in both)
    return {
        "modular-error": error,
        "modular-optimum": optimum(curve),
        "similar": error / single_error,
        "same-curve": 100 * np.abs(_by_tenths(curve) / _by_tenths(single_curve) - 1).mean(),
        "same-maps": _likeness(*(networks.correlation_maps(s, tuple(range(12))) for s in both)),
    }


def invariance(direction: str, trial: Trial) -> Numbers:
    s = trial.settings(**MODULAR, invariance=direction)
    modules, (down, later) = networks.modules(s), OFFSETS[direction]
    x = networks.states(s, strips.held_out_strip(s).input)
    y = recovery.pick_features(modules.features_, x.reshape(-1, s.module_units), MOST_INVARIANT)
    y = y.reshape(len(x), len(modules.channels_), -1)
    pair = y[: len(y) - later, : y.shape[1] - down], y[later:, down:]
    return {direction: mismatch(*(each.reshape(-1, y.shape[2]) for each in pair)).mean()}


CLAIMS = (
    *(
        _claim(
            direction,
            "Fig. 7",
            f"One undistorted run teaches modules {direction} invariance",
            "“locally shift invariant”",
            "The first 5 features' held-out mismatch over that move; unrelated ones give 100%.",
            rules.ALMOST_NONE,
            "%",
            changes=MODULAR | {"invariance": direction},
        )
        for direction in OFFSETS
    ),
    _claim(
        "modular-error",
        "Sec. 2.2",
        "The modules' error with 30 features",
        "0.634",
        "Held-out NRMSE, with 30 for each module.",
        rules.near(0.634),
    ),
    _claim(
        "modular-optimum",
        "Sec. 2.2",
        "30 features for each module are optimal",
        "30",
        OPTIMUM,
        rules.near(30),
    ),
    _claim(
        "similar",
        "Sec. 2.2",
        "Modules do as well as a single reservoir",
        "1.03×",
        "Their error over the single reservoir's.",
        rules.near(0.634 / 0.618),
        "×",
    ),
    _claim(
        "same-curve",
        "Sec. 2.2",
        "The modules' error curve is that of Fig. 6",
        "“almost identical”",
        "The mean gap between the two curves, at each tenth of the features.",
        Within(high=100 * rules.TOLERANCE),
        "%",
    ),
    _claim(
        "same-maps",
        "Sec. 2.2",
        "The modules' feature maps are those of Fig. 5",
        "“almost identical”",
        "The first 12 maps' correlation with the closest window of the single reservoir's.",
        rules.ALIKE,
    ),
)
MEASURES: tuple[Measure, ...] = (
    against_single,
    *(partial(invariance, direction) for direction in OFFSETS),
)
