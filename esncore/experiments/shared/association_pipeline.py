"""What every association experiment does: fit, recall each modality, score it, and diagnose."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import association_checks as checks
from esncore.experiments.shared.association_checks import Errors, Remedy
from esncore.experiments.shared.diagnoses import saturated, saturated_share
from esncore.experiments.stages import stage
from esncore.metrics import nmse
from esncore.models.association import HiddenStateAssociator, Recall

S = TypeVar("S", bound=BaseSettings)
Modalities = Mapping[str, Any]  # each is an array of rows, or a list of sequences


def _rows(values: Any) -> Array:
    return np.concatenate(values) if isinstance(values, list) else np.asarray(values)


class Association(ABC, Generic[S]):
    """A subclass supplies the data and the parameters, and its one instance runs the stages.

    The input weights are a stage of their own, so a change of g or α refits only the readouts.
    """

    # The two modalities that are recalled from each other, and what a sentence calls them.
    recalled: ClassVar[Mapping[str, str]]
    # The settings to move when a modality is drowned out, and when the units saturate.
    share_setting: ClassVar[str]
    scale_setting: ClassVar[str] = "input_scale"

    def __init__(self) -> None:
        self.input_weights = stage(self._fit_inputs)
        self.network = stage(self._fit_readouts)
        self.held_out_recall = stage(self._recall_held_out)
        self.errors = stage(self._errors)

    @abstractmethod
    def training(self, s: S) -> Modalities: ...

    @abstractmethod
    def training_sample(self, s: S) -> Modalities:
        """The part of the training data that gives the training error."""

    @abstractmethod
    def held_out(self, s: S) -> Modalities: ...

    @abstractmethod
    def unfitted(self, s: S) -> HiddenStateAssociator:
        """The associator with the parameters that its input weights depend on."""

    @abstractmethod
    def readout_parameters(self, s: S) -> dict[str, Any]:
        """Its other parameters."""

    def recall(self, s: S, data: Modalities, wanted: str) -> Recall:
        """Recall `wanted` from the other of the two modalities."""
        cue = {name: data[name] for name in self.recalled if name != wanted}
        return self.network(s).recall(cue, keep_path=False)

    def error(self, s: S, name: str, truth: Array, estimate: Array) -> float:
        return nmse(truth, estimate)

    def training_mean(self, s: S, name: str) -> Array:
        return self.network(s).scalings_[name].mean

    def ridge_remedy(self, name: str) -> Remedy:
        return Remedy(f"alpha_{name}", f"raise α of the {self.recalled[name]}")

    def no_fit_remedy(self) -> Remedy:
        """What to try when not even the training data is recalled well."""
        return Remedy("balancing", "balance the modalities evenly")

    def all_errors(self, s: S) -> dict[str, Errors]:
        return {name: self.errors(s, name) for name in self.recalled}

    def diagnose(self, s: S) -> tuple[Diagnosis, ...]:
        network, faults = self.network(s), list[Diagnosis]()
        for name, what in self.recalled.items():
            errors, recall = self.errors(s, name), self.held_out_recall(s, name)
            remedies = self.ridge_remedy(name), self.no_fit_remedy()
            faults += checks.recall_faults(errors, recall, what, *remedies)
        states = _rows(network.transform(self.training_sample(s)))
        return checks.gravest_first(
            checks.drowned_out(network, self.recalled, self.share_setting),
            *faults,
            saturated(saturated_share(states), self.scale_setting),
        )

    def _fit_inputs(self, s: S) -> HiddenStateAssociator:
        return self.unfitted(s).fit_inputs(self.training(s))

    def _fit_readouts(self, s: S) -> HiddenStateAssociator:
        network: HiddenStateAssociator = copy(self.input_weights(s))
        network.set_params(**self.readout_parameters(s))
        return network.fit_readouts(self.training(s))

    def _recall_held_out(self, s: S, wanted: str) -> Recall:
        return self.recall(s, self.held_out(s), wanted)

    def _errors(self, s: S, name: str) -> Errors:
        truth, recall = _rows(self.held_out(s)[name]), self.held_out_recall(s, name)
        seen, mean = self.training_sample(s), self.training_mean(s, name)
        return Errors(
            self.error(s, name, truth, recall.estimates[name]),
            self.error(s, name, truth, recall.first_estimates[name]),
            self.error(s, name, _rows(seen[name]), self.recall(s, seen, name).estimates[name]),
            self.error(s, name, truth, np.broadcast_to(mean, truth.shape)),
        )
