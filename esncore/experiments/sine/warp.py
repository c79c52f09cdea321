"""The paper's open question: can features learn to ignore a time warp?

A warped sine is its own clean version, so the task is one that needs the sine's phase whatever
the tempo: to say what the sine was a quarter period ago, on its own clock. Only the pairing
that the features learn from differs; every readout trains on the same runs.
"""

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.alignment import align_steps
from esncore.experiments.sine import data, network
from esncore.experiments.sine.data import Pair
from esncore.experiments.sine.network import WASHOUT
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures
from esncore.models.readout import NestedReadout
from esncore.numerics import whitening
from esncore.numerics.moments import summarise

N_PAIRS = 4
N_STEPS = 1200
LAG = 16
PAIRINGS = ("known", "dtw", "unaligned")


@stage
def warped_pair(s: Settings, name: str) -> Pair:
    return data.make_pair(s, f"warp {name}", "warp", s.strength, n_steps=N_STEPS)


@stage
def dtw_path(s: Settings, name: str) -> tuple[Array, Array]:
    progress.report("Aligning the pairs")
    pair = warped_pair(s, name)
    return align_steps(pair.first.values, pair.second.values)


def _runs(s: Settings, name: str) -> list[tuple[Array, Array]]:
    """Both members' states and targets, on the sine's clock."""
    pair = warped_pair(s, name)
    return [
        (x, pair.driver[WASHOUT - LAG : -LAG]) for x in network.states(s, pair.first, pair.second)
    ]


@stage
def errors(s: Settings) -> dict[str, Array]:
    """Held-out NRMSE with 1, 2, ... features, for each of `PAIRINGS` and for "pca"."""
    fits = {pairing: InvariantFeatures() for pairing in PAIRINGS}
    train = []
    for name in map(str, range(N_PAIRS)):
        pair, (i, j), aligned = warped_pair(s, name), dtw_path(s, name), _runs(s, name)
        x, x_tilde = network.reservoir(s).transform([pair.first.values, pair.second.values])
        warm = np.minimum(i, j) >= WASHOUT
        fits["known"].partial_fit(aligned[0][0], aligned[1][0])
        fits["dtw"].partial_fit(x[i[warm]], x_tilde[j[warm]])
        fits["unaligned"].partial_fit(x[WASHOUT:], x_tilde[WASHOUT:])
        train += aligned
    (states, links), test = summarise(train), summarise(_runs(s, "test"))

    def curve(directions: Array) -> Array:
        progress.report("Comparing the pairings")
        # Features are uncorrelated on their own pairs, which weight the steps differently.
        basis = whitening.decorrelate_in_order(directions @ states.covariance @ directions.T)
        return NestedReadout.fit(basis @ directions, links).errors(*test)

    curves = {pairing: curve(fit.components_) for pairing, fit in fits.items()}
    return curves | {"pca": curve(whitening.principal_directions(states))}
