"""The paper's open question: the same features, learned online.

The stream is one training pair and then a fresh pair under the test conditions. If those
differ, the world changes half way, and forgetting pays.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.experiments.drafts import is_draft
from esncore.experiments.sine import data, network
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures

N_FOLLOWED = 2
HALF = data.N_STEPS - network.WASHOUT
_LOOKS, _FEW_LOOKS = range(100, HALF + 1, 100), (100, 300, 1000, HALF)


@dataclass(frozen=True)
class Learning:
    """After each of `steps` (S,): the first features on a held-out pair, (S, 2, T, K).

    They are scaled to unit variance there; `differences` (S,) is their mean variance of y - ỹ.
    """

    steps: Array
    features: Array
    differences: Array


@stage
def learning(s: Settings, half_life: float | None) -> Learning:
    stride, shown = 3 if is_draft() else 1, network.shown_states(s)
    model = InvariantFeatures(N_FOLLOWED, half_life=half_life and half_life / stride)
    # Solving is cubic in the units, so a large reservoir is looked at less often.
    looks = _FEW_LOOKS if s.n_units > 80 or is_draft() else _LOOKS
    pairs = data.training_pair(s, 0), data.held_out_pair(s, "online")
    runs = network.states(s, *(u for pair in pairs for u in (pair.first, pair.second)))
    snapshots: list[Array] = []
    for x, x_tilde in (runs[:2], runs[2:]):
        for start, stop in pairwise((0, *looks)):
            progress.report("Learning online", len(snapshots) / (2 * len(looks)))
            chunk = slice(start, stop, stride)
            directions = model.partial_fit(x[chunk], x_tilde[chunk]).components_
            # States of rank 1 have one feature, which is then shown twice.
            snapshots.append(np.resize(directions, (N_FOLLOWED, x.shape[1])) @ shown.mT)
    y = np.array(snapshots)
    y -= y.mean(axis=(1, 3), keepdims=True)
    y /= y.std(axis=(1, 3), keepdims=True) + 1e-300
    differences = (y[:, 0] - y[:, 1]).var(axis=2).mean(axis=1)
    return Learning(np.add.outer([0, HALF], looks).ravel(), y.mT.astype(np.float32), differences)
