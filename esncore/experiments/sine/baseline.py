"""The error of a linear filter that learns from the reservoir's training pairs."""

from esncore.data.signals import sample_at
from esncore.experiments.drafts import at_most
from esncore.experiments.sine.data import N_STEPS, held_out_pair, training_pair
from esncore.experiments.sine.network import WASHOUT
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.cascade import Cascade


@stage
def linear_error(s: Settings) -> float:
    """The filter's size gave the lowest error on seeds 100 to 108.

    One pair shows one frequency, and a long filter would pass no other. Only an offset drift is
    then worth a long memory.
    """
    memory = 30 if s.n_pairs == 1 and s.distortion in ("scale", "noise") else 300
    n_steps = at_most(N_STEPS, 700)
    pairs = [training_pair(s, index).head(n_steps) for index in range(at_most(s.n_pairs, 3))]
    runs = [(u, pair.driver) for pair in pairs for u in (pair.first, pair.second)]
    model = Cascade(n_layers=0, memory=memory, n_slow=min(8 * s.n_pairs, 32), washout=WASHOUT)
    model.set_params(alpha=0.01 if n_steps < N_STEPS else None).fit(
        [u.values for u, _ in runs],
        [clean if u.source is None else sample_at(clean, u.source) for u, clean in runs],
    )
    test = held_out_pair(s)
    estimate = test.first.align(model.predict(test.first.values))
    return nrmse(test.driver[WASHOUT:], estimate[WASHOUT:])
