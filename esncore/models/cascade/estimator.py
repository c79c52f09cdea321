"""The cascade as a scikit-learn regressor."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from esncore.arrays import Array
from esncore.models.base import Estimator
from esncore.models.cascade import features
from esncore.models.cascade.features import FilteredInput, Signals, States
from esncore.models.cascade.layer import Layer
from esncore.models.cascade.training import Training
from esncore.models.gaps import bridged, by_name, read_with_gaps, standardized
from esncore.models.reservoir import Reservoir
from esncore.models.rules import FLAG, NONE, SEED, Rule, number, one_of, positive, whole
from esncore.models.sequences import Sequences
from esncore.numerics.filters import bank_poles
from esncore.numerics.seeding import as_seed, stream

N_FOLDS = 4
# A layer that sees many channels shares out the filters of a few. If it has no layers for each
# channel before it, that waits until there are too many filters.
_FULL_CHANNELS, _MOST_FILTERS = 8, 500
# A layer may replace the linear filter, so the ridge on the filters is this much lighter, squared.
_FILTER_GAIN = 10.0
# About how much of the squared error that is left a steady wave can explain.
_SHARE_OF_WAVE = 0.7
# Weights that were fitted on under five periods overshoot on a longer run, so they are limited.
_TRUSTED_PERIODS = 5
_AUTO = one_of("auto")
_RESERVOIR = Rule(lambda value: isinstance(value, Reservoir), "a Reservoir")


def default_reservoir() -> Reservoir:
    return Reservoir(50, leak_rate=0.3, input_scale=1.0, bias_scale=0.5, fan_in=5)


class Cascade(MultiOutputMixin, RegressorMixin, Estimator):
    """Recovers y(t) from the input up to step t: a linear filter, then layers that correct it.

    Each layer drives a reservoir with the estimate so far and with the input, and adds a ridge
    regression onto the error that is left. Cross-validation chooses each ridge and the length of
    the filter, so a layer that cannot help adds next to nothing. Data may be at any scale.

    Parameters
    ----------
    reservoir : Reservoir or None
        The pattern for the layers' reservoirs, whose input is standardized. None is 50 units with
        a leak rate of 0.3, an input scale of 1 and a bias of 0.5.
    n_layers : int
        The number of reservoirs. With 0 and no `period`, the model is the linear filter alone.
    memory : float or "auto"
        About how many steps back the filters reach. "auto" is a quarter of the longest training
        sequence, and at most 1000. Keep it under half of that sequence.
    n_lags, n_slow : int
        The filter sees that many latest steps of a channel, and that many ever slower summaries of
        its past. A layer that sees many channels at once has fewer of each.
    period : float or None
        The period in steps of an offset drift, to within about 10%. A last layer then follows the
        drift as a steady wave, and gives way where it is not one. It needs `channelwise`.
    channelwise : bool or "auto"
        Whether each input channel is a distorted copy of the output channel in its place. "auto"
        assumes so if they are equally many. The layers then treat each channel alone, also control
        its gain, and are followed by one that sees all channels. Otherwise all layers see all
        channels, and the first of several has no memory, to learn the inputs' static curves.
    washout : int
        How many steps at the start of each training sequence are not learnt from.
    alpha : float or None
        The ridge of every layer. None chooses them by cross-validation.
    random_state : int, numpy generator or None
        The seed of the reservoirs.

    Attributes
    ----------
    layers_ : list of Layer
    n_linear_layers_ : int
        How many of them make up the linear filter.
    n_features_in_ : int
    feature_names_in_, target_names_ : ndarray of str
        Only after a fit on tables with named columns.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "reservoir": _RESERVOIR | NONE,
        "n_layers": whole(0),
        "memory": positive() | _AUTO,
        "n_lags": whole(),
        "n_slow": whole(0),
        "period": number(2) | NONE,
        "channelwise": FLAG | _AUTO,
        "washout": whole(0),
        "alpha": number() | NONE,
        "random_state": SEED,
    }

    def __init__(
        self,
        reservoir: Reservoir | None = None,
        *,
        n_layers: int = 2,
        memory: float | Literal["auto"] = "auto",
        n_lags: int = 4,
        n_slow: int = 32,
        period: float | None = None,
        channelwise: bool | Literal["auto"] = "auto",
        washout: int = 0,
        alpha: float | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = 0,
    ) -> None:
        self.reservoir = reservoir
        self.n_layers = n_layers
        self.memory = memory
        self.n_lags = n_lags
        self.n_slow = n_slow
        self.period = period
        self.channelwise = channelwise
        self.washout = washout
        self.alpha = alpha
        self.random_state = random_state

    def fit(self, X: Any, y: Any, times: Any = None) -> Self:
        """X is (T,), (T, D), a batch or a list of sequences, and y has the same steps.

        NaN marks a gap. Gaps in X are bridged by straight lines, and no step with a gap is learnt
        from. If the sequences are distorted copies of one series, give as `times` each step's
        place in that series, so that cross-validation holds out all copies of a stretch together.
        """
        self._check_parameters()
        if y is None:
            raise ValueError("Cascade requires y to be passed, but the target y is None.")
        u, target = read_with_gaps(X, "X"), read_with_gaps(y, "y")
        if not np.array_equal(u.bounds, target.bounds):
            raise ValueError(
                f"X has {len(u.steps)} rows and y has {len(target.steps)}; give both the same "
                "steps, in the same sequences."
            )
        is_channelwise = self._is_channelwise(u.width, target.width)
        age = np.arange(len(u.steps)) - np.repeat(u.bounds[:-1], u.lengths)
        has_gap = np.isnan(u.steps).any(axis=1) | np.isnan(target.steps).any(axis=1)
        rows = np.flatnonzero(~has_gap & (age >= self.washout))
        if len(rows) < 2:
            raise ValueError(
                f"Gaps and a washout of {self.washout} leave {len(rows)} sample(s) to learn from; "
                "give longer sequences, or lower the washout."
            )
        self._fit_scales(u.steps[rows], target.steps[rows], is_channelwise)
        scaled = np.full(target.steps.shape, np.nan, np.float32)
        scaled[rows] = standardized(target.steps[rows], self.target_mean_, self.target_scale_)
        training = Training(self._signals(u), _batches(u, scaled), self.alpha)
        places = (
            np.arange(len(age)) if times is None else read_with_gaps(times, "times").steps[:, 0]
        )
        if len(places) != len(age):
            raise ValueError(f"times has {len(places)} rows; give one for each row of X.")
        memory = min(u.lengths.max() / 4, 1000) if self.memory == "auto" else self.memory
        self._fit_layers(training, _folds(u, rows, rows), _folds(u, rows, places[rows]), memory)
        self.layers_, self.n_features_in_, self.is_flat_ = training.layers, u.width, target.is_flat
        self.__dict__.pop("target_names_", None)
        if (names := [y.name] if getattr(y, "name", None) else target.columns) is not None:
            self.target_names_ = np.array(names, str)
        self._mark_fitted(u.columns)
        return self

    def predict(self, X: Any) -> Any:
        """(T,) or (T, D) -> (T, E), or (T,) if y was; likewise for a batch or a list.

        A DataFrame's columns are found by name if `fit` saw names. Each sequence starts at rest,
        so its first rows are a warm-up.
        """
        u = self._read(X)
        for estimates in self._estimates(u):
            last = estimates
        return self._output(u, last)

    def staged_predict(self, X: Any) -> Iterator[Any]:
        """The prediction of the linear filter, and then that after each further layer."""
        u = self._read(X)
        return (self._output(u, estimates) for estimates in self._estimates(u))

    def _is_channelwise(self, n_inputs: int, n_outputs: int) -> bool:
        wanted = n_inputs == n_outputs if self.channelwise == "auto" else bool(self.channelwise)
        if (wanted or self.period) and not (wanted and n_inputs == n_outputs):
            raise ValueError(
                "channelwise and period need an output channel for each input channel; "
                "leave both at their defaults."
            )
        return wanted

    def _fit_scales(self, u: Array, target: Array, is_channelwise: bool) -> None:
        self.input_mean_, self.input_scale_ = _mean_and_scale(u)
        self.target_mean_, self.target_scale_ = _mean_and_scale(target)
        self.is_channelwise_ = is_channelwise
        if is_channelwise:  # so that the input is the target plus the drift
            ours = standardized(u, self.input_mean_, self.input_scale_)
            theirs = standardized(target, self.target_mean_, self.target_scale_)
            shared = np.mean(ours * theirs, axis=0, dtype=np.float64)
            self.input_scale_ = self.input_scale_ * np.where(np.abs(shared) > 0.1, shared, 1)

    def _fit_layers(
        self, training: Training, by_row: list[Array], by_time: list[Array], memory: float
    ) -> None:
        """One channel's filter cannot learn a series by heart, so its folds may share stretches."""
        n_inputs, each_alone = len(self.input_mean_), self.is_channelwise_
        # Channels together give a sequence's drift away, so their folds share no sequence either.
        by_both = [np.where(a == b, a, -1) for a, b in zip(by_row, by_time, strict=True)]
        all_together = n_inputs > 1 or not each_alone
        if each_alone:
            own = training.add_linear(self._poles(memory, 1), by_row, by_channel=True)
        if all_together:
            shared = training.add_linear(self._poles(memory, n_inputs), by_both, by_channel=False)
        self.n_linear_layers_ = len(training.layers)

        seeds, slow = stream(as_seed(self.random_state), "layers"), None
        pattern = self.reservoir or default_reservoir()

        def states(batches: list[Signals]) -> States:
            reservoir = copy(pattern)
            reservoir.random_state = int(seeds.integers(2**32))
            if len(training.layers) == 1 < self.n_layers and not each_alone:
                reservoir.leak_rate, reservoir.spectral_radius = 1.0, 0.0  # for a sensor's curve
            return States.fit(reservoir, batches, of_residual=each_alone)

        for _ in range(self.n_layers if each_alone else 0):
            batches = training.current(by_channel=True)
            used: list[features.Features] = [FilteredInput(own, _FILTER_GAIN), states(batches)]
            if slow is None:
                slow = bank_poles(0, max(self.n_slow // 2, 1), memory)
                gain_control = features.GainControl.fit(slow, batches)
            else:
                used.append(features.FilteredCorrection(slow))
            training.add([*used, gain_control], by_time, by_channel=True)
        for _ in range(min(self.n_layers, all_together) if each_alone else self.n_layers):
            used = [FilteredInput(shared, _FILTER_GAIN), states(training.current())]
            training.add(used, by_both, by_channel=False)
        if self.period:
            error = max(_SHARE_OF_WAVE * training.error(), 1e-12)
            waves = [features.SteadyDrift(float(self.period), error, of) for of in (False, True)]
            training.add(waves, by_row, by_channel=True)
            n_periods = max(each.u.shape[1] for each in training.signals) / self.period
            training.layers[-1] = _limited(training.layers[-1], (n_periods / _TRUSTED_PERIODS) ** 2)

    def _poles(self, memory: float, n_channels: int) -> Array:
        if not self.is_channelwise_ and n_channels * (self.n_lags + self.n_slow) <= _MOST_FILTERS:
            return bank_poles(self.n_lags, self.n_slow, memory)
        room = max((self.n_lags + self.n_slow) * min(n_channels, _FULL_CHANNELS) // n_channels, 1)
        n_lags = min(self.n_lags, max(-(-room // 4), room - self.n_slow))
        return bank_poles(n_lags, room - n_lags, memory)

    def _read(self, X: Any) -> Sequences:
        self._check_fitted()
        names = getattr(self, "feature_names_in_", None)
        u = read_with_gaps(X if names is None else by_name(X, names), "X")
        u.check_columns(self.n_features_in_, None, type(self).__name__)
        return u

    def _signals(self, u: Sequences) -> list[Signals]:
        steps = u.steps
        if np.isnan(u.peak):
            steps = np.concatenate([bridged(p.copy()) for p in np.split(steps, u.bounds[1:-1])])
        batches = _batches(u, standardized(steps, self.input_mean_, self.input_scale_))
        nothing = [np.zeros((*b.shape[:2], len(self.target_mean_)), np.float32) for b in batches]
        return list(map(Signals, batches, nothing, nothing))

    def _estimates(self, u: Sequences) -> Iterator[list[Array]]:
        batches = self._signals(u)
        for count, layer in enumerate(self.layers_, 1):
            estimates = [layer.correct(signals) for signals in batches]
            batches = [
                Signals(old.u, new if count <= self.n_linear_layers_ else old.linear, new)
                for old, new in zip(batches, estimates, strict=True)
            ]
            if count >= self.n_linear_layers_:
                yield estimates

    def _output(self, u: Sequences, estimates: list[Array]) -> Any:
        rows = np.concatenate([each.reshape(-1, each.shape[2]) for each in estimates])
        rows = rows * self.target_scale_ + self.target_mean_
        return u.restore(rows[:, 0] if self.is_flat_ else rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _limited(layer: Layer, most: float) -> Layer:
    """Scaled down until the weights of its features add up to at most that."""
    share = min(1, most / max(float(np.abs(layer.weights[1:]).sum()), 1e-9))
    return replace(layer, weights=share * layer.weights, intercept=share * layer.intercept)


def _mean_and_scale(rows: Array) -> tuple[Array, Array]:
    mean = rows.mean(axis=0, dtype=np.float64)
    peak = np.abs(rows - mean).max(axis=0)
    varies = np.ptp(rows, axis=0) > 0
    peak = np.where(varies, peak, 1)  # divided by it, no variance overflows or vanishes
    return mean, np.where(varies, ((rows - mean) / peak).std(axis=0) * peak, 1)


def _batches(u: Sequences, rows: Array) -> list[Array]:
    """(B, T, ...) for each run of sequences that are equally long."""
    sizes = [(len(list(run)), length) for length, run in groupby(u.lengths.tolist())]
    parts = np.split(rows, np.cumsum([count * length for count, length in sizes])[:-1])
    return [part.reshape(*size, *rows.shape[1:]) for part, size in zip(parts, sizes, strict=True)]


def _folds(u: Sequences, rows: Array, places: Array) -> list[Array]:
    """Equally many of the `rows` in each fold, by their `places`; -1 for the other rows."""
    folds = np.full(len(u.steps), -1, np.int8)
    edges = np.sort(places)[np.arange(1, N_FOLDS) * len(places) // N_FOLDS]
    folds[rows] = np.searchsorted(edges, places, side="right")
    return _batches(u, folds)
