"""The echo state network's reservoir."""

import math
from typing import Any, ClassVar, Literal, Self

import numpy as np

from esncore.arrays import Array
from esncore.models.base import Transformer
from esncore.models.rules import NONE, SEED, Rule, number, one_of, positive, whole
from esncore.models.sequences import Sequences, read_sequences
from esncore.numerics.kernel.layout import Layout
from esncore.numerics.kernel.run import run
from esncore.numerics.seeding import as_seed, stream
from esncore.numerics.weights import recurrent_weights

AUTO_DRIVE = 0.5


class Reservoir(Transformer):
    """x(t) = (1 - λ) x(t-1) + λ tanh(W_in u(t) + W x(t-1) + b), from x(-1) = 0.

    This is Eq. 1 of Šakėnas (2010). The bias b is an addition, and the paper gives no density.

    Parameters
    ----------
    n_units : int
        N, the number of units.
    spectral_radius : float
        The largest magnitude of an eigenvalue of W. Another value gives the same W, rescaled.
    leak_rate : float in (0, 1]
        λ, the share of its state that a unit replaces at each step.
    input_scale : float or "auto"
        A number draws W_in uniformly within ± that number. "auto" fits data of any scale: it
        folds each channel's standard deviation into W_in, and its mean into b.
    bias_scale : float
        b is drawn uniformly within ± this.
    fan_in : int or None
        How many units each unit listens to (all, if there are fewer). None makes W dense.
    random_state : int, numpy generator or None
        W, W_in and b each have their own stream from this seed.
    n_jobs : int or None
        The most threads to use. None follows the BLAS thread limit, which by default is all
        cores; -1 is all cores.

    Attributes
    ----------
    weights_ : (N, N) scipy sparse array, or ndarray if `fan_in` is None
    input_weights_ : (N, D) ndarray
    bias_ : (N,) ndarray
    input_offset_ : (D,) ndarray
        The channel means that "auto" has folded into `bias_`; otherwise zeros.
    n_features_in_ : int
        D, the number of input channels.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_units": whole(),
        "spectral_radius": number(),
        "leak_rate": positive(1),
        "input_scale": number() | one_of("auto"),
        "bias_scale": number(),
        "fan_in": whole() | NONE,
        "random_state": SEED,
        "n_jobs": whole() | one_of(-1) | NONE,
    }
    _unused_by_fit = ("n_jobs",)

    def __init__(
        self,
        n_units: int = 500,
        *,
        spectral_radius: float = 0.9,
        leak_rate: float = 0.7,
        input_scale: float | Literal["auto"] = "auto",
        bias_scale: float = 0.0,
        fan_in: int | None = 10,
        random_state: int | np.random.Generator | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_units = n_units
        self.spectral_radius = spectral_radius
        self.leak_rate = leak_rate
        self.input_scale = input_scale
        self.bias_scale = bias_scale
        self.fan_in = fan_in
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, u: Any, y: Any = None) -> Self:
        """Draw the weights for input like `u`, which has any form that `transform` takes."""
        self._check_parameters()
        sequences = read_sequences(u)
        seed, n_channels = as_seed(self.random_state), sequences.width
        n_units, fan_in = int(self.n_units), self.fan_in and int(self.fan_in)
        input_draw = stream(seed, "input weights").uniform(-1, 1, (n_channels, n_units)).T
        self.weights_ = recurrent_weights(n_units, fan_in, float(self.spectral_radius), seed)
        self.bias_ = self.bias_scale * stream(seed, "bias").uniform(-1, 1, n_units)
        if self.input_scale == "auto":
            self.input_offset_, gains = _standardiser(sequences.steps)
        else:
            self.input_offset_, gains = np.zeros(n_channels), np.full(n_channels, self.input_scale)
        self.input_weights_ = np.ascontiguousarray(input_draw * gains)
        self.bias_ -= self.input_weights_ @ self.input_offset_
        self.n_features_in_ = n_channels
        self._mark_fitted(sequences.columns)
        return self

    def transform(self, u: Any, initial_state: Array | None = None) -> Any:
        """The states: (T,) or (T, D) -> (T, N); (B, T, D) -> (B, T, N); a list -> a list.

        Each sequence starts from zero, or from `initial_state`: (N,) for all or (B, N) for each.
        float32 stays float32; all else becomes float64.
        """
        sequences = self._read(u)
        starts = self._start_states(initial_state, len(sequences))
        layout, steps = self._centred(sequences)
        states = run(layout, steps, sequences.bounds, starts, self.spectral_radius, self.n_jobs)
        return self._output(sequences, states.astype(sequences.steps.dtype, copy=False))

    @property
    def _n_features_out(self) -> int:
        return len(self.bias_)

    def _centred(self, sequences: Sequences) -> tuple[Layout, Array]:
        """The same update on input less its offset, which would otherwise swamp the digits."""
        steps, input_weights = sequences.steps, np.asarray(self.input_weights_)
        if input_weights.shape[1] != sequences.width:  # the kernel checks no bounds
            raise ValueError(
                f"input_weights_ {input_weights.shape} does not fit {sequences.width} channels; "
                "fit again on input of its width."
            )
        gains = np.abs(input_weights).max(axis=0)
        peak = sequences.peak + float(np.abs(self.input_offset_).max())
        if peak * float(gains.sum()) == math.inf:
            raise ValueError(
                f"Input as large as {peak:.0e} overflows; scale it down or lower input_scale."
            )
        if max(peak, gains.max(), self.spectral_radius, self.bias_scale) > 1e18:
            steps = steps.astype(np.float64, copy=False)
        offset = self.input_offset_.astype(steps.dtype)
        bias = self.bias_ + input_weights @ offset
        layout = Layout(self.weights_, input_weights, bias, float(self.leak_rate), steps.dtype)
        return layout, steps - offset

    def _start_states(self, initial_state: Array | None, n_sequences: int) -> Array:
        shape = (n_sequences, len(self.bias_))
        state = np.zeros(shape[1]) if initial_state is None else np.asarray(initial_state, float)
        if state.shape not in (shape, shape[1:]):
            raise ValueError(
                f"initial_state has shape {state.shape}; give it shape {shape[1:]} or {shape}."
            )
        if not (np.abs(state) < 1e18).all():
            raise ValueError("initial_state holds NaN or a huge value; give states from -1 to 1.")
        return np.broadcast_to(state, shape)


def _standardiser(steps: Array) -> tuple[Array, Array]:
    """Each channel's mean, and the gains that give a unit's drive a spread of `AUTO_DRIVE`."""
    # Divided by its peak, no channel's variance can overflow or vanish.
    peak = np.abs(steps).max(axis=0).astype(np.float64)
    peak[peak < 1e-290] = 1
    scaled = steps / peak
    spread = scaled.std(axis=0)
    spread[spread < 1e-13] = 1
    return scaled.mean(axis=0) * peak, AUTO_DRIVE * math.sqrt(3 / len(peak)) / (spread * peak)
