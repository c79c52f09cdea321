"""One network that recalls any of several modalities from the others."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from esncore import progress
from esncore.arrays import Array
from esncore.models.association.inputs import draw_weights, fit_scaling, refit_weights
from esncore.models.association.layer import RECURRENCE, Layer, previous
from esncore.models.association.options import (
    check_number,
    listed,
    normalized_balance,
    per_modality,
)
from esncore.models.association.recall import Network, Recall
from esncore.models.association.samples import Samples, read_samples
from esncore.models.association.training import fit_readouts
from esncore.models.columns import column_names, refuse_moved_columns, remember_columns
from esncore.numerics.seeding import as_seed, stream
from esncore.numerics.weights import recurrent_weights

FAN_IN = 10

Modalities = Mapping[str, Any]
PerModality = float | Mapping[str, float] | None


class HiddenStateAssociator(BaseEstimator):
    """h = tanh(Σ W(m) x(m) + bias), with one ridge readout x̂(m) = V(m) h + c(m) per modality.

    Hidden state association (Emmerich, Reinhart and Steil 2012), reconstructed without the
    paper's section 2. Random weights give activations A. Balancing refits each modality's
    weights, W(m)ᵀ = g(m) (XᵀX + β(m) I)⁻¹ XᵀA. Recall clamps the given modalities and feeds
    back the estimates of the others, from their training means, until they settle.

    A modality is (n, D) or (n,), or a list of such sequences. Classes need one-hot columns.
    `alpha`, `beta`, `input_scale` and `n_directions` take one value or a dict by modality.
    The paper's form is `standardize=False, rehearsals=0, feedback_gain=1, clip=False`. It
    mentions no bias and no intercept; without a bias the network is an odd function.

    Parameters
    ----------
    n_units : N, the size of the hidden layer.
    balance : g by modality, scaled to sum to 1 with `recurrence`. None gives equal shares.
    balancing : False keeps the random weights.
    alpha : the readouts' ridge. None chooses it by cross-validation on the training data.
    beta : the ridge of balancing.
    input_scale : the drive's standard deviation before balancing or, without `standardize`,
        the bound of the random weights in units of 1/D.
    bias_scale : biases are uniform in ± this.
    standardize : centre and scale each modality, so that its units do not matter.
    n_directions : draw the weights within this many principal directions. None uses all.
    rehearsals : train readouts for each cue (the modalities given) on this many passes of
        recall. With 0 a readout sees its own modality, copies it, and can amplify its errors.
    feedback_gain : the share of an estimate's distance from the mean that is fed back.
    clip : keep the returned estimates within the range of the training data.
    recurrence : g(0), the share of the previous state. Above 0, rows are steps in time.
    spectral_radius, leak_rate : of the recurrence; the radius is that before balancing.
    max_iter, tol : recall stops after so many passes, or when its residual is under `tol`.
    random_state : the seed of the weights.

    Attributes
    ----------
    balance_ : g by modality. With recurrence, g(0) is under "recurrence".
    shares_ : likewise, the measured share in the standard deviation of the activations.
    alpha_ : the ridge that each readout got, by cue and modality.
    scalings_, network_ : each modality's scaling, and the weights that act on scaled values.
    """

    def __init__(
        self,
        n_units: int = 400,
        *,
        balance: Mapping[str, float] | None = None,
        balancing: bool = True,
        alpha: PerModality = None,
        beta: PerModality = 1.0,
        input_scale: PerModality = 1.0,
        bias_scale: float = 1.0,
        standardize: bool = True,
        n_directions: int | Mapping[str, int | None] | None = None,
        rehearsals: int = 2,
        feedback_gain: float = 0.3,
        clip: bool = True,
        recurrence: float = 0.0,
        spectral_radius: float = 0.9,
        leak_rate: float = 1.0,
        max_iter: int = 200,
        tol: float = 1e-3,
        random_state: int | np.random.Generator | np.random.RandomState | None = None,
    ) -> None:
        self.n_units = n_units
        self.balance = balance
        self.balancing = balancing
        self.alpha = alpha
        self.beta = beta
        self.input_scale = input_scale
        self.bias_scale = bias_scale
        self.standardize = standardize
        self.n_directions = n_directions
        self.rehearsals = rehearsals
        self.feedback_gain = feedback_gain
        self.clip = clip
        self.recurrence = recurrence
        self.spectral_radius = spectral_radius
        self.leak_rate = leak_rate
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Modalities, y: None = None) -> Self:
        """Learn from two or more modalities of the same samples."""
        return self.fit_inputs(X).fit_readouts(X)

    def fit_inputs(self, X: Modalities) -> Self:
        """The first half of `fit`: all that g, alpha and the rehearsals do not touch."""
        self._check_parameters()
        samples = read_samples(X, recurrent=self.recurrence > 0)
        names = list(samples.values)
        if len(names) < 2 or len(samples) < 2:
            raise ValueError("There is nothing to associate; give at least 2 modalities and rows.")
        if RECURRENCE in names:
            raise ValueError(f"The name {RECURRENCE!r} is taken; rename that modality.")
        scales = per_modality("input_scale", self.input_scale, names, 1.0)
        directions = per_modality("n_directions", self.n_directions, names, None, whole=True)
        betas = per_modality("beta", self.beta, [*names, RECURRENCE], 1.0)
        self.__dict__.pop("network_", None)
        source = self.random_state
        source = as_seed(source) % 2**32 if isinstance(source, np.random.Generator) else source
        self.seed_ = int(check_random_state(source).randint(2**31))
        columns = {name: found for name in names if (found := column_names(X[name])) is not None}
        remember_columns(self, columns or None)
        self.scalings_ = {
            name: fit_scaling(
                values,
                standardize=self.standardize,
                one_dimensional=name in samples.one_dimensional,
            )
            for name, values in samples.values.items()
        }
        dtype = np.result_type(*samples.values.values())
        bias = stream(self.seed_, "bias").uniform(-1, 1, self.n_units) * self.bias_scale
        self.bias_ = bias.astype(dtype)
        inputs, weights = self._encode(samples), {}
        for index, name in enumerate(names):
            bound = scales[name] * (3**0.5 if self.standardize else 1 / inputs[name].shape[1])
            rng = stream(self.seed_, f"input {index}")
            weights[name] = draw_weights(inputs[name], self.n_units, bound, directions[name], rng)
            inputs[name] += self.scalings_[name].origin
        activations = np.asarray(sum(inputs[name] @ weights[name] for name in names))
        if self.recurrence > 0:
            drawn = recurrent_weights(self.n_units, FAN_IN, self.spectral_radius, self.seed_)
            weights[RECURRENCE] = csr_array(drawn).toarray().T.astype(dtype)
            layer = Layer(self.bias_, weights[RECURRENCE], self.leak_rate)
            states = layer.states(activations, samples.lengths)
            inputs[RECURRENCE] = previous(states - layer.rest, samples.lengths)
            activations += inputs[RECURRENCE] @ weights[RECURRENCE]
        for name, values in inputs.items():
            progress.report("Balancing the modalities")
            if self.balancing:
                weights[name] = refit_weights(values, activations, betas[name])
        self.unit_weights_ = weights
        self.unit_spreads_ = {
            name: float(np.sqrt(np.var(inputs[name] @ weights[name], axis=0).mean()))
            for name in weights
        }
        return self

    def fit_readouts(self, X: Modalities) -> Self:
        """The second half of `fit`. Repeat it on the same data after changing g or alpha."""
        check_is_fitted(self, "unit_weights_")
        names, samples = list(self.scalings_), self._samples(X, recurrent=self.recurrence > 0)
        encoded = self._encode(samples)
        if len(encoded) < len(names) or (self.recurrence > 0) != (RECURRENCE in self.unit_weights_):
            raise ValueError("The modalities or the recurrence have changed; call fit instead.")
        alphas = per_modality("alpha", self.alpha, names, None)
        self.balance_ = normalized_balance(self.balance, names, 1 - self.recurrence)
        if self.recurrence > 0:
            self.balance_[RECURRENCE] = float(self.recurrence)
        gains = self.balance_ if self.balancing else dict.fromkeys(self.balance_, 1.0)
        weights = {name: g * self.unit_weights_[name] for name, g in gains.items()}
        spreads = {name: g * self.unit_spreads_[name] for name, g in gains.items()}
        self.shares_ = {name: s / (sum(spreads.values()) or 1) for name, s in spreads.items()}
        bias = self.bias_ + sum(self.scalings_[name].origin @ weights[name] for name in names)
        layer = Layer(bias.astype(self.bias_.dtype), weights.pop(RECURRENCE, None), self.leak_rate)
        self.network_, self.alpha_ = fit_readouts(
            Network(layer, weights, spreads, float(self.feedback_gain)),
            encoded,
            samples.lengths,
            alphas,
            self.rehearsals,
            stream(self.seed_, "cues"),
        )
        return self

    def transform(self, X: Modalities) -> Any:
        """The hidden states (n, N) without feedback; a missing modality counts as its mean."""
        samples = self._read(X)
        drive = self.network_.drive(self._encode(samples))
        return samples.cut(self.network_.layer.states(drive, samples.lengths))

    def predict(self, X: Modalities) -> dict[str, Any]:
        """The estimate of every modality that `X` leaves out."""
        return self.recall(X, keep_path=False).estimates

    def recall(self, X: Modalities, *, keep_path: bool = True) -> Recall:
        """Like `predict`, with the path that the estimates took and whether they settled."""
        samples = self._read(X)
        given = self._encode(samples)
        if len(given) == len(self.scalings_):
            raise ValueError("Every modality is given; leave out those that you want recalled.")
        visited: list[Array] = []
        history = []
        passes = self.network_.passes(given, samples.lengths, self.max_iter, self.tol)
        for states, residuals in passes:
            progress.report("Recalling")
            history.append(residuals.copy())
            if keep_path or not visited:
                visited.append(states.copy())
        if not keep_path:
            visited.append(states)
        path = {
            name: self.scalings_[name].decode(np.stack([*map(readout, visited)]), clip=self.clip)
            for name, readout in self.network_.readouts_for(given).items()
        }
        settled = history[-1] < self.tol
        return Recall(
            {name: samples.cut(steps[-1]) for name, steps in path.items()},
            {name: samples.cut(steps[0]) for name, steps in path.items()},
            {name: samples.cut(steps, axis=1) for name, steps in path.items() if keep_path},
            np.stack(history),
            bool(settled.all()),
            settled,
        )

    def _read(self, X: Modalities) -> Samples:
        check_is_fitted(self, "network_")
        return self._samples(X, recurrent=self.network_.layer.recurrent is not None)

    def _samples(self, X: Modalities, *, recurrent: bool) -> Samples:
        self._check_parameters()
        samples = read_samples(X, recurrent=recurrent)
        for name, fitted in getattr(self, "feature_names_in_", {}).items():
            refuse_moved_columns(fitted, X.get(name))
        return samples

    def _encode(self, samples: Samples) -> dict[str, Array]:
        for name, values in samples.values.items():
            if name not in self.scalings_:
                raise ValueError(f"There is no modality {name!r}; use {listed([*self.scalings_])}.")
            if values.shape[1] != len(self.scalings_[name].mean):
                raise ValueError(
                    f"{name!r} has {values.shape[1]} columns but was fitted with "
                    f"{len(self.scalings_[name].mean)}; give one row for each sample."
                )
        return {
            name: scaling.encode(samples.values[name], self.bias_.dtype)
            for name, scaling in self.scalings_.items()
            if name in samples.values
        }

    def _check_parameters(self) -> None:
        check_number("n_units", self.n_units, 1, whole=True)
        check_number("rehearsals", self.rehearsals, 0, whole=True)
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_number("recurrence", self.recurrence, 0, 0.99)
        check_number("feedback_gain", self.feedback_gain, 0, 1)
        check_number("leak_rate", self.leak_rate, 0.001, 1)
        for name in ("bias_scale", "spectral_radius", "tol"):
            check_number(name, getattr(self, name), 0)
