"""The paper's open question: the same features, learned online.

The stream is one training pair and then a fresh pair under the test conditions. If those
differ, the world changes half way, and forgetting pays.
"""

from dataclasses import dataclass

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.experiments.sine import data, network
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures

N_FOLLOWED = 2
HALF = data.N_STEPS - network.WASHOUT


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
    model, shown = InvariantFeatures(N_FOLLOWED, half_life=half_life), network.shown_states(s)
    # Solving is cubic in the units, so a large reservoir is looked at less often.
    n_chunks = 29 if s.n_units <= 300 else 4
    steps: list[int] = []
    snapshots = []
    for pair in (data.training_pair(s, 0), data.held_out_pair(s, "online")):
        runs = network.states(s, pair.first, pair.second)
        for x, x_tilde in zip(*(np.array_split(run, n_chunks) for run in runs), strict=True):
            progress.report("Learning online", len(steps) / (2 * n_chunks))
            y = model.partial_fit(x, x_tilde).transform(shown)
            y = np.pad(y, ((0, 0), (0, 0), (0, N_FOLLOWED - y.shape[2])), mode="edge")
            snapshots.append((y - y.mean(axis=(0, 1))) / (y.std(axis=(0, 1)) + 1e-300))
            steps.append(model.n_samples_seen_)
    features = np.array(snapshots, np.float32)
    differences = (features[:, 0] - features[:, 1]).var(axis=1).mean(axis=1)
    return Learning(np.array(steps), features, differences)
