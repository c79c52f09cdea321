"""The paper's open question: can features learn to ignore a time warp?

A warped sine is its own clean version, so the task is one that needs the sine's phase whatever
the tempo: to say what the sine was a quarter period ago, on its own clock. Only the pairing
that the features learn from differs; every readout trains on the same runs.
"""

from functools import partial

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.alignment import align_steps
from esncore.data.signals import sample_at
from esncore.experiments.drafts import at_most, is_draft
from esncore.experiments.sine import data, network
from esncore.experiments.sine.data import Pair
from esncore.experiments.sine.network import WASHOUT
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures
from esncore.models.readout import NestedReadout
from esncore.numerics import whitening
from esncore.numerics.moments import Summary, summarise
from esncore.numerics.parallel import side_by_side

N_PAIRS = 4
N_STEPS = 1200
LAG = 16
_DRAFT_STRIDE = 4


@stage
def warped_pair(s: Settings, name: str) -> Pair:
    return data.make_pair(s, f"warp {name}", "warp", s.strength, n_steps=N_STEPS)


@stage
def dtw_path(s: Settings, name: str) -> tuple[Array, Array]:
    progress.report("Aligning the pairs")
    pair, stride = warped_pair(s, name), _stride()
    i, j = align_steps(pair.first.values[::stride], pair.second.values[::stride])
    return stride * i, stride * j


def _stride() -> int:
    return _DRAFT_STRIDE if is_draft() else 1


@stage
def errors(s: Settings) -> dict[str, Array]:
    """Held-out NRMSE with 1, 2, ... features, for each pairing and for "pca"."""
    kept = np.arange(WASHOUT, N_STEPS, _stride())
    names = [*map(str, range(at_most(N_PAIRS, 2))), "test"]
    pairs = [warped_pair(s, name) for name in names]
    inputs = [u for pair in pairs for u in (pair.first, pair.second)]
    runs = network.reservoir(s).transform([u.values for u in inputs])
    # On the sine's clock.
    aligned = [
        sample_at(x, u.align(np.arange(float(N_STEPS))[:, None])[kept, 0])
        for u, x in zip(inputs, runs, strict=True)
    ]
    targets = [pair.driver[kept - LAG] for pair in pairs for _ in range(2)]
    paths = [np.array(dtw_path(s, name)) for name in names[:-1]]
    matched = [steps for path in paths for steps in path[:, path.min(axis=0) >= WASHOUT]]

    members = {
        "known": aligned[:-2],
        "dtw": [x[steps] for x, steps in zip(runs[:-2], matched, strict=True)],
        "unaligned": [x[kept] for x in runs[:-2]],
    }

    def summary(part: slice) -> Summary:
        return summarise([(np.concatenate(aligned[part]), np.concatenate(targets[part]))])

    (states, links), test = side_by_side(
        lambda: summary(slice(-2)), lambda: summary(slice(-2, None))
    )

    def curve(name: str) -> Array:
        progress.report("Comparing the pairings")
        if name == "pca":
            return NestedReadout.fit(whitening.principal_directions(states), links).errors(*test)
        firsts, seconds = members[name][::2], members[name][1::2]
        directions = InvariantFeatures().partial_fit(firsts, seconds).components_
        # Features are uncorrelated on their own pairs, which weight the steps differently.
        basis = whitening.decorrelate_in_order(directions @ states.covariance @ directions.T)
        return NestedReadout.fit(basis @ directions, links).errors(*test)

    bases = [*members, "pca"]
    return dict(zip(bases, side_by_side(*(partial(curve, name) for name in bases)), strict=True))
