"""One network that recalls any of several modalities from the others."""

import warnings
from collections.abc import Collection, Mapping
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from esncore import progress
from esncore.arrays import Array
from esncore.models.association.inputs import draw_weights, fit_scaling, refit_weights, thin_factors
from esncore.models.association.layer import RECURRENCE, Layer, previous
from esncore.models.association.modalities import (
    by_modality,
    listed,
    normalized_balance,
    read_modalities,
)
from esncore.models.association.outliers import ordinary_range, replace_outliers
from esncore.models.association.population import fit_code
from esncore.models.association.recall import Network, Recall
from esncore.models.association.training import fit_readouts
from esncore.models.base import Estimator
from esncore.models.rules import FLAG, SEED, Rule, number, per_modality, whole
from esncore.models.sequences import Sequences, named_columns
from esncore.numerics.seeding import as_seed, stream
from esncore.numerics.weights import as_dense, recurrent_weights

FAN_IN = 10
_READOUT_PARAMETERS = ("balance", "alpha", "rehearsals", "feedback_gain", "recurrence")

Modalities = Mapping[str, Any]
PerModality = float | Mapping[str, float] | None


class HiddenStateAssociator(Estimator):
    """h = tanh(Σ W(m) x(m) + bias), with one ridge readout x̂(m) = V(m) h + c(m) per modality.

    Hidden state association (Emmerich, Reinhart and Steil 2012), reconstructed without the
    paper's section 2. Random weights give activations A. Balancing refits each modality's
    weights, W(m)ᵀ = g(m) (XᵀX + β(m) I)⁻¹ XᵀA. Recall clamps the given modalities and feeds
    back the estimates of the others, from their training means, until they settle.

    A modality is (n, D) or (n,), or a list or batch of sequences. Classes need one-hot columns.
    `alpha`, `beta`, `input_scale`, `n_directions` and `population_code` take one value or a dict
    by modality.
    The paper's form is `standardize=False, rehearsals=0, feedback_gain=1`. It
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
    standardize : centre and scale each modality, so that its units do not matter. A lone
        outlier in the training data is replaced by its column's mean, with a warning.
    n_directions : draw the weights within this many principal directions. None uses all.
    population_code : represent a modality of few columns by a grid with this many cells along
        each, as in {"position": 20}. Where two answers are likely, the estimate is then near one
        of them and not between them. None keeps the plain values.
    rehearsals : rounds of training on the network's own fed-back estimates (dataset aggregation,
        as in DAgger), with readouts for each cue, which is the set of modalities given. 0 is
        teacher forcing: a readout sees its own modality, copies it, and can amplify its errors.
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
    scalings_, codes_ : each modality's scaling, and the population codes of the scaled values.
    network_ : the weights that act on those.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_units": whole(),
        "balance": per_modality(number()),
        "balancing": FLAG,
        "alpha": per_modality(number()),
        "beta": per_modality(number()),
        "input_scale": per_modality(number()),
        "bias_scale": number(),
        "standardize": FLAG,
        "n_directions": per_modality(whole()),
        "population_code": per_modality(whole(2)),
        "rehearsals": whole(0),
        "feedback_gain": number(0, 1),
        "clip": FLAG,
        "recurrence": number(0, 0.99),
        "spectral_radius": number(),
        "leak_rate": number(0.001, 1),
        "max_iter": whole(),
        "tol": number(),
        "random_state": SEED,
    }
    _unused_by_fit = ("clip", "max_iter", "tol")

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
        population_code: int | Mapping[str, int | None] | None = None,
        rehearsals: int = 2,
        feedback_gain: float = 0.3,
        clip: bool = False,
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
        self.population_code = population_code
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

    def fit_inputs(self, X: Modalities, *, warn: bool = True) -> Self:
        """The first half of `fit`: the scalings and the balanced input weights.

        Without `warn`, outliers are replaced in silence.
        """
        self._check_parameters()
        data = read_modalities(X)
        names, lengths = list(data), next(iter(data.values())).lengths
        if len(names) < 2 or lengths.sum() < 2:
            raise ValueError(
                "One modality or one sample has nothing to associate; give at least two of each."
            )
        if RECURRENCE in names:
            raise ValueError(f"The name {RECURRENCE!r} is taken; rename that modality.")
        scales = by_modality("input_scale", self.input_scale, names, 1.0)
        directions = by_modality("n_directions", self.n_directions, names, None)
        n_cells = by_modality("population_code", self.population_code, names, None)
        betas = by_modality("beta", self.beta, [*names, RECURRENCE], 1.0)
        self.__dict__.pop("network_", None)
        source = self.random_state
        source = as_seed(source) % 2**32 if isinstance(source, np.random.Generator) else source
        self.seed_ = int(check_random_state(source).randint(2**31))
        values = {name: self._without_outliers(name, data[name].steps, warn) for name in names}
        self.scalings_ = {
            name: fit_scaling(
                values[name], standardize=self.standardize, one_dimensional=data[name].is_flat
            )
            for name in names
        }
        dtype = np.result_type(*values.values())
        bias = stream(self.seed_, "bias").uniform(-1, 1, self.n_units) * self.bias_scale
        self.bias_ = bias.astype(dtype)
        self.codes_ = {
            name: fit_code(name, scaling.encode(values[name], dtype), n_cells[name])
            for name, scaling in self.scalings_.items()
            if n_cells[name]
        }
        inputs, weights = self._encode(values), {}
        for index, name in enumerate(names):
            bound = scales[name] * (3**0.5 if self.standardize else 1 / values[name].shape[1])
            rng = stream(self.seed_, f"input {index}")
            weights[name] = draw_weights(inputs[name], self.n_units, bound, directions[name], rng)
            if name not in self.codes_:
                inputs[name] += self.scalings_[name].origin
        activations = np.asarray(sum(inputs[name] @ weights[name] for name in names))
        if self.recurrence > 0:
            drawn = recurrent_weights(self.n_units, FAN_IN, self.spectral_radius, self.seed_)
            weights[RECURRENCE] = as_dense(drawn).T.astype(dtype)
            layer = Layer(self.bias_, weights[RECURRENCE], self.leak_rate)
            states = layer.states(activations, lengths)
            inputs[RECURRENCE] = previous(states - layer.rest, lengths)
            activations += inputs[RECURRENCE] @ weights[RECURRENCE]
        for name, encoded in inputs.items():
            progress.report("Balancing the modalities")
            if self.balancing:
                weights[name] = refit_weights(encoded, activations, betas[name])
        self.unit_weights_ = weights
        # Balancing only mixes the directions that were drawn.
        rank = sum(min(directions.get(n) or len(w), len(w)) for n, w in weights.items())
        self.unit_factors_ = {n: f for n in names if (f := thin_factors(weights[n], rank))}
        self.unit_spreads_ = {
            name: float(np.sqrt(np.var(inputs[name] @ weights[name], axis=0).mean()))
            for name in weights
        }
        self._mark_fitted(named_columns(data))
        return self

    def fit_readouts(self, X: Modalities, *, cue: Collection[str] | None = None) -> Self:
        """The second half of `fit`, on the same data.

        Repeat it after changing `balance`, `alpha`, `rehearsals`, `feedback_gain`, or a
        `recurrence` that stays above 0. With the names of a `cue`, it fits only what a recall from
        those modalities needs, which is quicker and gives the same estimates.
        """
        self._check_fitted(may_differ=_READOUT_PARAMETERS)
        names, (values, form) = list(self.scalings_), self._read(X)
        if len(values) < len(names) or (self.recurrence > 0) != (RECURRENCE in self.unit_weights_):
            raise ValueError("The modalities or the recurrence have changed; call fit instead.")
        if self.standardize:
            scalings = self.scalings_.items()
            values = {name: replace_outliers(values[name], s.low, s.high) for name, s in scalings}
        alphas = by_modality("alpha", self.alpha, names, None)
        self.balance_ = normalized_balance(self.balance, names, 1 - self.recurrence)
        if self.recurrence > 0:
            self.balance_[RECURRENCE] = float(self.recurrence)
        gains = self.balance_ if self.balancing else dict.fromkeys(self.balance_, 1.0)
        weights = {name: g * self.unit_weights_[name] for name, g in gains.items()}
        factors = {name: (gains[name] * u, v) for name, (u, v) in self.unit_factors_.items()}
        spreads = {name: g * self.unit_spreads_[name] for name, g in gains.items()}
        self.shares_ = {name: s / (sum(spreads.values()) or 1) for name, s in spreads.items()}
        plain = [name for name in names if name not in self.codes_]
        bias = self.bias_ + sum(self.scalings_[name].origin @ weights[name] for name in plain)
        layer = Layer(bias.astype(self.bias_.dtype), weights.pop(RECURRENCE, None), self.leak_rate)
        self.network_, self.alpha_ = fit_readouts(
            Network(layer, weights, spreads, float(self.feedback_gain), {}, self.codes_, factors),
            self._encode(values),
            form.lengths,
            alphas,
            self.rehearsals,
            stream(self.seed_, "cues"),
            tuple(name for name in names if name in cue) if cue else None,
        )
        self._mark_fitted(getattr(self, "feature_names_in_", None))
        return self

    def with_fewer_units(self, n_units: int) -> Self:
        """A copy as `fit_inputs` would leave it with fewer units, if it has no recurrence."""
        fewer = copy(self)
        fewer.n_units, fewer.bias_ = n_units, self.bias_[:n_units]
        fewer.unit_weights_ = {name: w[:, :n_units] for name, w in self.unit_weights_.items()}
        fewer.unit_factors_ = {n: (u, v[:, :n_units]) for n, (u, v) in self.unit_factors_.items()}
        fewer.fitted_params_ = self.fitted_params_ | {"n_units": n_units}
        return fewer

    def transform(self, X: Modalities) -> Any:
        """The hidden states (n, N) without feedback; a missing modality counts as its mean."""
        given, form = self._read_cue(X)
        return form.restore(self.network_.layer.states(self.network_.drive(given), form.lengths))

    def predict(self, X: Modalities) -> dict[str, Any]:
        """The estimate of every modality that `X` leaves out."""
        return self.recall(X, keep_path=False).estimates

    def recall(self, X: Modalities, *, keep_path: bool = True) -> Recall:
        """Like `predict`, with the path that the estimates took and whether they settled."""
        given, form = self._read_cue(X)
        if len(given) == len(self.scalings_):
            raise ValueError("Every modality is given; leave out those that you want recalled.")
        visited: list[Array] = []
        history = []
        passes = self.network_.passes(given, form.lengths, self.max_iter, self.tol)
        for states, residuals in passes:
            progress.report("Recalling")
            history.append(residuals.copy())
            if keep_path or not visited:
                visited.append(states.copy())
        if not keep_path:
            visited.append(states)
        path, beliefs = {}, {}
        for name, readout in self.network_.readouts_for(given).items():
            steps = np.stack([*map(readout, visited)])
            if code := self.codes_.get(name):
                if keep_path:
                    beliefs[name] = form.restore(code.belief(steps), axis=1)
                steps = code.decode(steps)
            path[name] = self.scalings_[name].decode(steps, clip=self.clip)
        settled = history[-1] < self.tol
        return Recall(
            {name: form.restore(steps[-1]) for name, steps in path.items()},
            {name: form.restore(steps[0]) for name, steps in path.items()},
            {name: form.restore(steps, axis=1) for name, steps in path.items() if keep_path},
            np.stack(history),
            bool(settled.all()),
            settled,
            np.stack(visited) if keep_path else None,
            beliefs,
        )

    def _without_outliers(self, name: str, values: Array, warn: bool) -> Array:
        if not self.standardize:
            return values
        cleaned = replace_outliers(values, *ordinary_range(values))
        if warn and cleaned is not values:
            (row, column), *others = np.argwhere(cleaned != values)
            more = f" ({len(others) + 1} outliers in all)" if others else ""
            warnings.warn(
                f"{name!r} has the outlier {values[row, column]:g} at row {row}, column {column}, "
                f"which was replaced by the column's mean{more}; correct it or leave that row out.",
                stacklevel=3,
            )
        return cleaned

    def _read(self, X: Modalities) -> tuple[dict[str, Array], Sequences]:
        """Each modality's (n, D) values, and one of the modalities to stand for their form."""
        data, columns = read_modalities(X), getattr(self, "feature_names_in_", {})
        for name, sequences in data.items():
            if name not in self.scalings_:
                raise ValueError(f"There is no modality {name!r}; use {listed(self.scalings_)}.")
            width = len(self.scalings_[name].mean)
            sequences.check_columns(width, columns.get(name), "HiddenStateAssociator", repr(name))
        return {name: sequences.steps for name, sequences in data.items()}, sequences

    def _read_cue(self, X: Modalities) -> tuple[dict[str, Array], Sequences]:
        check_is_fitted(self)
        self._check_fitted()
        values, form = self._read(X)
        return self._encode(values), form

    def _encode(self, values: Mapping[str, Array]) -> dict[str, Array]:
        scaled = {
            name: scaling.encode(values[name], self.bias_.dtype)
            for name, scaling in self.scalings_.items()
            if name in values
        }
        return scaled | {
            n: code.encode(scaled[n]) for n, code in self.codes_.items() if n in values
        }

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")
