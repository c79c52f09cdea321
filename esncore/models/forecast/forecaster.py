"""The estimator that continues a series."""

import warnings
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from esncore.arrays import Array
from esncore.models.base import Estimator
from esncore.models.forecast import selection
from esncore.models.forecast.loop import Driven, Loop, training_steps
from esncore.models.forecast.scaling import Scaling, filled
from esncore.models.forecast.validation import Trial, Validation, usual_horizon
from esncore.models.rules import SEED, Rule, number, one_of, positive, whole
from esncore.models.sequences import Sequences, read_sequences
from esncore.numerics.seeding import as_seed

MIN_STEPS = 10
MAX_CHANNELS = 256
# Nothing before this many last steps is learnt from.
MAX_STEPS = 30_000
# Over so many first rows, the row before predicts better than loops that have just started.
WARM_UP_STEPS = 20
_MAX_VALUES = 10**8
_MOST_REFILLS = 24
_STABILITY_STEPS = 2000
_ESSENTIAL = ("n_units", "spectral_radius", "leak_rate", "input_scale", "ridge")
_AUTO = one_of("auto")
Auto = Literal["auto"]


class Forecasts(NamedTuple):
    """(B, n_steps, D) `values`, and for how many steps each of the B stayed within bounds."""

    values: Array
    n_bounded: Array


class Forecaster(Estimator):
    """û(t+1) = W_out [x(t), u(t), u(t-1), ...] + c, with û(t+1) as the reservoir's next input.

    The readout learns to predict one step ahead while the truth drives the reservoir (teacher
    forcing). A forecast then closes the loop. Each channel is standardized first.

    What is left on "auto" is chosen by forecasting later stretches of the training series in
    closed loop. Linear and seasonal autoregressions compete too. On a noisy series the forecast
    is the interquartile mean of up to twelve of the best loops, blended with a plain
    autoregression. With `n_units`, `spectral_radius`, `leak_rate`, `input_scale` and `ridge` all
    given, there is no search and one plain loop.

    Parameters
    ----------
    n_units, spectral_radius, leak_rate, input_scale, bias_scale : number or "auto"
        As in `Reservoir`, for standardized input. With no search, the bias scale is 1.
    ridge : float or "auto"
        The penalty on the squared weights, against the sum of squared errors. On clean data it
        can usefully be as small as 1e-29.
    n_lags : int or "auto"
        How many of the last values the reservoir and the readout read. With no search, 1.
    horizon : int or "auto"
        How many steps ahead the search looks. "auto" is a season, but from 40 to 200 steps.
    random_state : int, numpy generator or None
        The seed of the reservoirs' weights.

    Attributes
    ----------
    loops_ : list of Loop
        From the best down. Each has its `network`, `readout` and `ridge`.
    autoregression_ : Loop or None
    linear_share_ : float
        The share of the forecast that comes from `autoregression_`.
    scaling_ : Scaling
    history_ : (T, D) ndarray
        The end of the training series, from which a forecast starts.
    n_steps_seen_, n_features_in_ : int
        The training series' length and width.
    is_flat_ : bool
        Whether the training series had no channel axis.
    """

    # Only a search sets these.
    autoregression_: Loop | None = None
    linear_share_ = 0.0

    _rules: ClassVar[dict[str, Rule]] = {
        "n_units": whole() | _AUTO,
        "spectral_radius": number() | _AUTO,
        "leak_rate": positive(1) | _AUTO,
        "input_scale": number() | _AUTO,
        "bias_scale": number() | _AUTO,
        "ridge": number() | _AUTO,
        "n_lags": whole() | _AUTO,
        "horizon": whole() | _AUTO,
        "random_state": SEED,
    }

    def __init__(
        self,
        n_units: int | Auto = "auto",
        *,
        spectral_radius: float | Auto = "auto",
        leak_rate: float | Auto = "auto",
        input_scale: float | Auto = "auto",
        bias_scale: float | Auto = "auto",
        ridge: float | Auto = "auto",
        n_lags: int | Auto = "auto",
        horizon: int | Auto = "auto",
        random_state: int | np.random.Generator | np.random.RandomState | None = 0,
    ) -> None:
        self.n_units = n_units
        self.spectral_radius = spectral_radius
        self.leak_rate = leak_rate
        self.input_scale = input_scale
        self.bias_scale = bias_scale
        self.ridge = ridge
        self.n_lags = n_lags
        self.horizon = horizon
        self.random_state = random_state

    def fit(self, series: Any, y: Any = None) -> Self:
        """Learn from a (T,) or (T, D) series of evenly spaced steps, with NaN at any gaps."""
        self._check_parameters()
        given = _read(series, "The series")
        values = given.steps[-MAX_STEPS:].astype(np.float64)
        known = np.asarray(~np.isnan(values).any(axis=1))
        if (n_usable := int(np.sum(known[1:] & known[:-1])) + 1) < MIN_STEPS:
            raise ValueError(
                f"The series has only {n_usable} sample(s) in unbroken stretches; give at least "
                f"{MIN_STEPS}, one step a row, or leave out the columns with the most gaps."
            )
        if given.width > MAX_CHANNELS:
            raise ValueError(
                f"The series has {given.width} channels; give at most {MAX_CHANNELS}, with time "
                "as the first axis."
            )
        self.scaling_ = Scaling.of(values)
        self.n_steps_seen_, self.n_features_in_ = len(values), given.width
        self.is_flat_ = given.is_flat
        self._train(filled(self.scaling_.standardized(values)), known)
        end = _end_of_complete_rows(values)
        values[:end] = filled(values[:end])
        self.history_ = values[max(0, end - self._context(1e-16)) :].copy()
        self._mark_fitted(given.columns)
        return self

    def forecast(self, n_steps: int, history: Any = None) -> Array:
        """The `n_steps` after the training series, or after `history`: (n_steps,) or (n_steps, D).

        A loop that runs away is held at its bounds, with a RuntimeWarning.
        """
        self._check_fitted()
        values, is_flat = self.history_, self.is_flat_
        if history is not None:
            values, is_flat = self._read_like_training(history, "The history")
            if len(values) < (needed := min(self._context(1e-3), self.n_steps_seen_)):
                message = f"The history has {len(values)} steps; give {needed} for a good forecast."
                warnings.warn(message, RuntimeWarning, stacklevel=2)
        (path,), (n_bounded,) = self.past_the_end(values, n_steps)
        if n_bounded < n_steps:
            warnings.warn(
                f"The forecast runs away after {n_bounded} steps, and is held at its bounds from "
                "there; forecast fewer steps, or raise the ridge.",
                RuntimeWarning,
                stacklevel=2,
            )
        return np.asarray(path[:, 0] if is_flat else path)

    def past_the_end(self, series: Any, n_steps: int) -> Forecasts:
        """`forecast` in the form that `backtest` gives, and with no warnings.

        Channels that end early are forecast up to the end, while the others still drive the loops.
        """
        values, _ = self._read_like_training(series, "The series")
        whole(0).check("n_steps", n_steps)
        n_empty = _n_trailing_gaps(values)
        end, first = len(values) - n_empty, _end_of_complete_rows(values)
        values, size = values[:end].copy(), max(1, -(-(end - first) // _MOST_REFILLS))
        for start in range(first, end, size):
            rows = values[start : start + size]
            guess = self.backtest(values, [start], len(rows)).values[0]
            np.copyto(rows, guess, where=np.isnan(rows))
        paths, n_bounded = self.backtest(values, [end], n_empty + n_steps)
        return Forecasts(paths[:, n_empty:], np.maximum(n_bounded - n_empty, 0))

    def backtest(self, series: Any, starts: Any, n_steps: int) -> Forecasts:
        """For each start, the forecast of `series[start:start + n_steps]` from `series[:start]`."""
        values, _ = self._read_like_training(series, "The series")
        whole(0).check("n_steps", n_steps)
        starts = np.atleast_1d(starts)
        is_whole = starts.dtype.kind in "iu" and starts.ndim == 1 and len(starts) > 0
        if not (is_whole and 0 < starts.min() <= starts.max() <= len(values)):
            raise ValueError(f"starts must be whole numbers from 1 to {len(values)}.")
        if len(starts) * n_steps * values.shape[1] * len(self.loops_) > _MAX_VALUES:
            raise ValueError("That is too many values to hold at once; forecast fewer steps.")
        first = max(0, int(starts.min()) - self._context(1e-16))
        standardized = self.scaling_.standardized(filled(values)[first : starts.max()])
        starts = starts.astype(np.intp) - first
        runs = [
            self._bounded(Driven(loop.network, standardized), loop, starts, n_steps)
            for loop in self.loops_
        ]
        paths, n_bounded = (np.sort(each, axis=0) for each in zip(*runs, strict=True))
        n_trimmed = (len(runs) + 1) // 4
        middle = paths[n_trimmed : len(runs) - n_trimmed].mean(axis=0)
        n_bounded = n_bounded[n_trimmed]
        if loop := self.autoregression_:
            linear = self._bounded(Driven(loop.network, standardized), loop, starts, n_steps)
            middle += self.linear_share_ * (linear.values - middle)
            n_bounded = np.minimum(n_bounded, linear.n_bounded)
        return Forecasts(self.scaling_.restored(middle), n_bounded)

    def predict(self, series: Any) -> Array:
        """Each row as predicted from the true rows before it, in the shape of `series`.

        The first 20 rows, in which the loops warm up, get the row before, and the very first the
        training mean. Empty rows at the end get the forecast.
        """
        values, is_flat = self._read_like_training(series, "The series")
        end = len(values) - _n_trailing_gaps(values)
        ahead = self.forecast(len(values) - end, values) if end < len(values) else values[:0]
        values = filled(values[:end])
        found = np.vstack([self.scaling_.restored(np.zeros(values.shape[1])), values[:-1]])
        for first in range(WARM_UP_STEPS, len(values), MAX_STEPS):
            rows = np.arange(first, min(first + MAX_STEPS, len(values)))
            found[rows] = self.backtest(values, rows, 1).values[:, 0]
        found = np.vstack([found, ahead])
        return found[:, 0] if is_flat else found

    def _train(self, series: Array, known: Array) -> None:
        given = {k: v for k, v in self.get_params().items() if not isinstance(v, str)}
        seed, horizon = as_seed(given.pop("random_state")), given.pop("horizon", None)
        for name in ("autoregression_", "linear_share_"):
            self.__dict__.pop(name, None)
        if all(name in given for name in _ESSENTIAL):
            ridge = given.pop("ridge")
            network = selection.Design(**given).network(series.shape[1], seed)
            self.loops_ = Driven(network, series).fit(training_steps(network, known), [ridge])
            return

        def trained(trial: Trial) -> tuple[Loop, bool]:
            """On the whole series, and whether it then stays within bounds for long."""
            driven, n_steps = Driven(trial.network, series), min(len(series), _STABILITY_STEPS)
            (loop,) = driven.fit(training_steps(trial.network, known), [trial.ridge])
            run = self._bounded(driven, loop, np.array([len(series)]), n_steps)
            return loop, run.n_bounded[0] == n_steps

        validation = Validation(series, known, min(horizon or usual_horizon(series), len(series)))
        search = selection.Search(validation, given, seed)
        trials = selection.shortlist(validation, search.run())
        stable, unstable = list[Loop](), list[Loop]()
        for trial in trials:
            loop, lasts = trained(trial)
            (stable if lasts else unstable).append(loop)
            # Averaged paths leave the attractor once they part, so a precise loop runs alone.
            if lasts and selection.is_precise(trial):
                break
        self.loops_ = stable or unstable[: 1 if selection.is_precise(trials[0]) else None]
        if share := selection.linear_share(search.autoregression, trials[0]):
            loop, lasts = trained(search.autoregression)
            if lasts:
                self.autoregression_, self.linear_share_ = loop, share

    def _bounded(self, driven: Driven, loop: Loop, starts: Array, n_steps: int) -> Forecasts:
        """The bounds lie the range of the values so far beyond it, and widen to allow a trend."""
        paths = driven.run(loop.readout, starts, n_steps)
        low = np.minimum(self.scaling_.low, np.minimum.accumulate(driven.series)[starts - 1])
        high = np.maximum(self.scaling_.high, np.maximum.accumulate(driven.series)[starts - 1])
        room = (high - low)[:, None] * (1 + 3 * np.arange(n_steps) / self.n_steps_seen_)[:, None]
        held = np.clip(np.nan_to_num(paths), low[:, None] - room, high[:, None] + room)
        is_out = ((held != paths) & (room > 0)).any(axis=2)
        n_bounded = np.sum(~np.logical_or.accumulate(is_out, axis=1), axis=1)
        steps = np.minimum(np.arange(n_steps), n_bounded[:, None])
        return Forecasts(held[np.arange(len(starts))[:, None], steps], n_bounded)

    def _context(self, tolerance: float) -> int:
        """How many last steps a forecast depends on, to within `tolerance`."""
        networks = [loop.network for loop in (*self.loops_, self.autoregression_) if loop]
        return max(each.memory + each.washout(tolerance) for each in networks)

    def _read_like_training(self, series: Any, name: str) -> tuple[Array, bool]:
        self._check_fitted()
        given = _read(series, name)
        columns = getattr(self, "feature_names_in_", None)
        given.check_columns(self.n_features_in_, columns, type(self).__name__)
        return given.steps.astype(np.float64, copy=False), given.is_flat

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _read(series: Any, name: str) -> Sequences:
    given = read_sequences(series, name, check_finite=False)
    if given.form != "one":
        raise ValueError(
            f"{name} holds several sequences; give one array, with a row for each step."
        )
    index: Any = getattr(series, "index", None)
    if hasattr(index, "year") and not index.dropna().is_monotonic_increasing:
        raise ValueError(f"{name} is not in the order of its dates; call sort_index() on it.")
    if np.isinf(given.steps).any():
        raise ValueError(f"{name} has an infinite value; replace it with NaN, which marks a gap.")
    if (is_empty := np.isnan(given.steps[-MAX_STEPS:]).all(axis=0)).any():
        raise ValueError(f"{name} has only NaN in column {is_empty.argmax()}; give it values.")
    return given


def _n_trailing_gaps(values: Array) -> int:
    """Empty rows at the end are forecast through."""
    return int(np.isnan(values[::-1]).all(axis=1).argmin())


def _end_of_complete_rows(values: Array) -> int:
    """Past the last row that has no gap, or if there is none, past the last that is not empty."""
    complete = np.flatnonzero(~np.isnan(values).any(axis=1))
    return int(complete[-1]) + 1 if len(complete) else len(values) - _n_trailing_gaps(values)
