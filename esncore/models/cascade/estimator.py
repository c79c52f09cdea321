"""The cascade as a scikit-learn regressor."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin, clone

from esncore.arrays import Array
from esncore.models.base import Estimator
from esncore.models.cascade import features
from esncore.models.cascade.features import FilteredInput, Signals, States
from esncore.models.cascade.training import Training
from esncore.models.gaps import bridged, by_name, read_with_gaps, standardized
from esncore.models.reservoir import Reservoir
from esncore.models.rules import FLAG, NONE, SEED, Rule, number, one_of, positive, whole
from esncore.models.sequences import Sequences
from esncore.numerics.filters import bank_poles
from esncore.numerics.seeding import as_seed, stream

N_FOLDS = 4
_FILTERS_IN_ALL = 288
_N_SLOW, _N_SLOW_FOR_CORRECTIONS = 32, 16
# A layer may replace the linear filter, so the ridge on the filters is this much lighter, squared.
_FILTER_GAIN = 10.0
_AUTO = one_of("auto")
_RESERVOIR = Rule(lambda value: isinstance(value, Reservoir), "a Reservoir")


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
    n_lags, n_slow : int, int or "auto"
        The filter sees that many latest steps of a channel, and that many ever slower summaries of
        its past. "auto" is 32, or fewer in a layer that sees many channels at once.
    period : float or None
        The period in steps of an offset drift, to within about 10%. A last layer then follows the
        drift as a steady wave, and gives way where it is not one. It needs `channelwise`.
    channelwise : bool or "auto"
        Whether each input channel is a distorted copy of the output channel in its place. "auto"
        assumes so if they are equally many. The layers then treat each channel alone, also control
        its gain, and are followed by one that sees all channels.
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
        "n_slow": whole(0) | _AUTO,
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
        n_slow: int | Literal["auto"] = "auto",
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
        places = rows if times is None else read_with_gaps(times, "times").steps[rows, 0]
        memory = min(u.lengths.max() / 4, 1000) if self.memory == "auto" else self.memory
        self._fit_layers(training, _folds(u, rows, rows), _folds(u, rows, places), memory)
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
        """A filter cannot learn a series by heart, so its folds may share stretches."""
        n_inputs, each_alone = len(self.input_mean_), self.is_channelwise_
        all_together = n_inputs > 1 or not each_alone
        if each_alone:
            own = training.add_linear(self._poles(memory, 1), by_row, by_channel=True)
        if all_together:
            shared = training.add_linear(self._poles(memory, n_inputs), by_row, by_channel=False)
        self.n_linear_layers_ = len(training.layers)

        seeds, slow = stream(as_seed(self.random_state), "layers"), None
        pattern = self.reservoir or Reservoir(
            50, leak_rate=0.3, input_scale=1.0, bias_scale=0.5, fan_in=5
        )

        def states(batches: list[Signals]) -> States:
            reservoir = clone(pattern).set_params(random_state=int(seeds.integers(2**32)))
            return States.fit(reservoir, batches, of_residual=each_alone)

        for _ in range(self.n_layers if each_alone else 0):
            batches = training.current(by_channel=True)
            used: list[features.Features] = [FilteredInput(own, _FILTER_GAIN), states(batches)]
            if slow is None:
                slow = bank_poles(0, _N_SLOW_FOR_CORRECTIONS, memory)
                gain_control = features.GainControl.fit(slow, batches)
            else:
                used.append(features.FilteredCorrection(slow))
            training.add([*used, gain_control], by_time, by_channel=True)
        for _ in range(min(self.n_layers, all_together) if each_alone else self.n_layers):
            used = [FilteredInput(shared, _FILTER_GAIN), states(training.current())]
            training.add(used, by_time, by_channel=False)
        if self.period:
            drift = features.SteadyDrift(float(self.period), max(training.error(), 1e-12))
            training.add([drift], by_row, by_channel=True)

    def _poles(self, memory: float, n_channels: int) -> Array:
        if self.n_slow != "auto":
            return bank_poles(self.n_lags, self.n_slow, memory)
        room = max(_FILTERS_IN_ALL // n_channels, 1)
        n_lags = min(self.n_lags, -(-room // 4))
        return bank_poles(n_lags, min(_N_SLOW, room - n_lags), memory)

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
    folds = np.full(len(u.steps), -1)
    edges = np.sort(places)[np.arange(1, N_FOLDS) * len(places) // N_FOLDS]
    folds[rows] = np.searchsorted(edges, places, side="right")
    return _batches(u, folds)
