"""What every association experiment does: fit, recall each modality, score it, and diagnose."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from copy import copy
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from esncore.arrays import Array
from esncore.experiments.drafts import exact_or_draft, is_draft
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import association_checks as checks
from esncore.experiments.shared.association_advice import Advice, Controls
from esncore.experiments.shared.association_checks import Errors
from esncore.experiments.shared.diagnoses import saturated_share
from esncore.experiments.stages import stage
from esncore.metrics import nmse
from esncore.models.association import HiddenStateAssociator, Recall
from esncore.numerics.parallel import side_by_side

S = TypeVar("S", bound=BaseSettings)
Modalities = Mapping[str, Any]  # each is an array of rows, or a list of sequences


_DRAFT_SAMPLE_ROWS = 40
_DRAFT_TOLERANCE = 0.004


def _n_units(s: Any) -> int:
    return int(s.n_units)


def _rows(values: Any) -> Array:
    return np.concatenate(values) if isinstance(values, list) else np.asarray(values)


def _n_rows(data: Modalities) -> int:
    values = next(iter(data.values()))
    return sum(map(len, values)) if isinstance(values, list) else len(values)


def _scaled(ridge: Any, factor: float) -> Any:
    """One ridge, or one for each modality. None stays, to be cross-validated."""
    if isinstance(ridge, Mapping):
        return {name: value * factor for name, value in ridge.items()}
    return ridge and ridge * factor


class DraftSize(NamedTuple):
    """The most that a draft uses. It keeps the ridge for each unit and row, and so the dynamics."""

    units: int
    training_rows: int
    held_out_rows: int
    passes: int


class Association(ABC, Generic[S]):
    """A subclass supplies the data and the parameters, and its one instance runs the stages.

    The input weights are a stage of their own, so a change of g or α refits only the readouts.
    Rehearsals give each cue readouts of its own, and those are fitted only when they are needed.
    """

    # The two modalities that are recalled from each other, and what a sentence calls them.
    recalled: ClassVar[Mapping[str, str]]
    controls: ClassVar[Controls]

    def __init__(self) -> None:
        self._has_rehearsals = stage(self._uses_rehearsals)
        self._inputs = stage(self._fit_inputs)
        self._readouts = stage(self._fit_readouts)
        self.held_out_recall = stage(self._recall_held_out)
        self._training_error = stage(self._score_training_sample)
        self.errors = stage(self._errors)
        self.all_errors = stage(self._recall_everything)
        self.diagnose = stage(self._diagnose)

    @abstractmethod
    def training(self, s: S) -> Modalities: ...

    @abstractmethod
    def training_sample(self, s: S) -> Modalities:
        """The part of the training data that gives the training error."""

    @abstractmethod
    def held_out(self, s: S) -> Modalities: ...

    @abstractmethod
    def unfitted(self, s: S) -> HiddenStateAssociator:
        """The associator with the parameters that its input weights depend on, but for its size."""

    @abstractmethod
    def readout_parameters(self, s: S) -> dict[str, Any]:
        """Its other parameters."""

    @abstractmethod
    def draft_size(self, s: S) -> DraftSize: ...

    def thinned(self, s: S, data: Modalities, most: int) -> Modalities:
        """At most about so many rows, for a draft."""
        stride = -(-_n_rows(data) // most)
        return {name: values[::stride] for name, values in data.items()}

    def cue(self, s: S, wanted: str) -> Collection[str]:
        """The modalities that `wanted` is recalled from."""
        return [name for name in self.recalled if name != wanted]

    def network(self, s: S, cue: Collection[str] = ()) -> HiddenStateAssociator:
        """The fitted network. If it is only for one `cue`, it may lack the others' readouts."""
        return self._readouts(s, tuple(sorted(cue)) if self._has_rehearsals(s) else ())

    def network_for(self, s: S, wanted: str) -> HiddenStateAssociator:
        return self.network(s, self.cue(s, wanted))

    def hurried(self, s: S, wanted: str) -> HiddenStateAssociator:
        """`network_for`, set to stop a draft's recall early."""
        network = copy(self.network_for(s, wanted))
        network.max_iter, network.tol = self.draft_size(s).passes, _DRAFT_TOLERANCE
        return network

    def scored(self, s: S) -> Modalities:
        """The held-out data that `held_out_recall` is about. Call this inside a stage."""
        data = self.held_out(s)
        return self.thinned(s, data, self.draft_size(s).held_out_rows) if is_draft() else data

    def recall(self, network: HiddenStateAssociator, cue: Modalities, wanted: str) -> Recall:
        return network.recall(cue, keep_path=False)

    def error(self, s: S, name: str, truth: Array, estimate: Array) -> float:
        return nmse(truth, estimate)

    def training_mean(self, s: S, name: str) -> Array:
        return self.network_for(s, name).scalings_[name].mean

    def _recall_everything(self, s: S) -> dict[str, Errors]:
        # The second modality is the wider, so its recalls start first.
        names = list(self.recalled)[::-1]
        if self._has_rehearsals(s):
            side_by_side(*(partial(self.held_out_recall, s, name) for name in names))
        else:
            self.network(s)
        steps = [
            partial(step, s, name)
            for name in names
            for step in (self.held_out_recall, self._training_error)
        ]
        side_by_side(*steps)
        return {name: self.errors(s, name) for name in self.recalled}

    def _diagnose(self, s: S) -> tuple[Diagnosis, ...]:
        network, seen = self.network_for(s, next(iter(self.recalled))), self.training_sample(s)
        rows = {name: _rows(values) for name, values in seen.items()}
        saturation = saturated_share(_rows(network.transform(seen)))
        advice = Advice(s, network, self.recalled, self.controls, rows, saturation)
        faults = list(advice.causes())
        for name, what in self.recalled.items():
            errors, recall = self.errors(s, name), self.held_out_recall(s, name)
            faults += checks.recall_faults(errors, recall, what, partial(advice.remedy, name))
        return checks.gravest_first(*faults)

    def _uses_rehearsals(self, s: S) -> bool:
        return bool(self.readout_parameters(s)["rehearsals"])

    def _fitting_data(self, s: S, times: int = 1) -> tuple[Modalities, float]:
        """The rows to fit on, and their share of the training data."""
        data = self.training(s)
        part = (
            self.thinned(s, data, times * self.draft_size(s).training_rows) if is_draft() else data
        )
        return part, _n_rows(part) / _n_rows(data)

    def _fit_inputs(self, s: S) -> HiddenStateAssociator:
        """A draft's are independent of the number of units, so that dragging that is quick."""
        # Balancing a wide modality overfits sooner than a readout does.
        network, (data, share) = self.unfitted(s), self._fitting_data(s, times=2)
        network.n_units = self.draft_size(s).units if is_draft() else _n_units(s)
        network.beta = _scaled(network.beta, share)
        return network.fit_inputs(data, warn=False)  # a run speaks through its notes

    def _fit_readouts(self, s: S, cue: tuple[str, ...]) -> HiddenStateAssociator:
        (data, share), parameters = self._fitting_data(s), self.readout_parameters(s)
        if is_draft():
            inputs, _ = exact_or_draft(partial(self._inputs, s))
            network = inputs.with_fewer_units(min(_n_units(s), self.draft_size(s).units))
            share *= network.n_units / _n_units(s)
        else:
            network = copy(self._inputs(s))
        network.set_params(**parameters | {"alpha": _scaled(parameters["alpha"], share)})
        return network.fit_readouts(data, cue=cue)

    def _recall(self, s: S, data: Modalities, wanted: str) -> Recall:
        cue = {name: data[name] for name in self.cue(s, wanted)}
        return self.recall(
            self.hurried(s, wanted) if is_draft() else self.network_for(s, wanted), cue, wanted
        )

    def _recall_held_out(self, s: S, wanted: str) -> Recall:
        return self._recall(s, self.scored(s), wanted)

    def _score_training_sample(self, s: S, name: str) -> float:
        seen = self.training_sample(s)
        if is_draft():
            seen = self.thinned(s, seen, _DRAFT_SAMPLE_ROWS)
        return self.error(s, name, _rows(seen[name]), self._recall(s, seen, name).estimates[name])

    def _errors(self, s: S, name: str) -> Errors:
        truth, recall = _rows(self.scored(s)[name]), self.held_out_recall(s, name)
        return Errors(
            self.error(s, name, truth, recall.estimates[name]),
            self.error(s, name, truth, recall.first_estimates[name]),
            self._training_error(s, name),
            self.error(s, name, truth, np.broadcast_to(self.training_mean(s, name), truth.shape)),
        )
