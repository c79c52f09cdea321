"""The error of a linear filter that learns from the reservoir's training strips."""

import numpy as np

from esncore.experiments.digits import strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.drafts import is_draft
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.cascade import Cascade

_DRAFT_STEPS = 60 * strips.SIZE
# Neighbouring columns are so alike that, with more digits than these, one in three will do.
_FEW_DIGITS = 300


@stage
def linear_error(s: Settings) -> float:
    """On the validation digits, a filter nearly three times as large gains under 0.5%."""
    n_strips, steps, n_lags, n_slow = len(strips.training_digits(s)), slice(None), s.delay + 2, 3
    if is_draft():
        n_strips, steps, n_lags, n_slow = 1, slice(_DRAFT_STEPS), s.delay + 1, 0
    runs = [strip for index in range(n_strips) for strip in strips.training_pair(s, index)]
    targets = [np.roll(strip.clean[steps], s.delay, axis=0) for strip in runs]
    if s.n_train > _FEW_DIGITS and not steps.stop:
        for place, target in enumerate(targets):
            target[np.arange(len(target)) % 3 != place % 3] = np.nan
    model = Cascade(
        n_layers=0,
        memory=20,
        n_lags=n_lags,
        n_slow=n_slow,
        channelwise=False,
        washout=strips.WASHOUT,
        alpha=300,
    ).fit([strip.input[steps] for strip in runs], targets)
    test = strips.held_out_strip(s)
    estimate = model.predict(test.input[steps])[strips.WASHOUT :]
    return nrmse(strips.delayed(s, test.clean[steps]), estimate)
