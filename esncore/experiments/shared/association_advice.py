"""Traces a fault of an associator's recall to the setting that causes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.shared import association_checks as checks
from esncore.experiments.shared.association_checks import Remedy
from esncore.experiments.shared.diagnoses import found, saturated
from esncore.models.association import HiddenStateAssociator

# Trained on its own value, a modality with this share mostly copies its last estimate.
_SLOW_SHARE = 0.7


class Controls(NamedTuple):
    """The settings that divide the activation, and each modality's input scale and ridge.

    `no_fit` is for an estimate that is useless for no reason that lies in the network.
    """

    shares: tuple[str, ...]
    scales: Mapping[str, str]
    ridge: str = "alpha_{}"
    no_fit: Remedy | None = None


@dataclass(frozen=True)
class Advice:
    """`words` names modalities in a sentence, and `saturation` is that of the rows `seen`."""

    settings: Any
    network: HiddenStateAssociator
    words: Mapping[str, str]
    controls: Controls
    seen: Mapping[str, Array]
    saturation: float

    def causes(self) -> tuple[Diagnosis, ...]:
        drowned = None
        if weakest := checks.weakest_modality(self.network):
            what, share = self.words.get(weakest, weakest), self.network.shares_[weakest]
            drowned = checks.drowned_out(what, share, self._strengthen(weakest))
        return found(drowned, saturated(self.saturation, self._largest_scale()))

    def remedy(self, name: str, code: str) -> Remedy:
        """For the diagnosis `code` of the recall of `name`. A ridge would only mask most causes."""
        network, ridge = self.network, self.controls.ridge.format(name)
        if code == "overfitting":
            return Remedy(ridge, f"raise {self._label(ridge)}")
        if self._has("feedback_gain") and network.rehearsals and network.feedback_gain > 0.3:
            return Remedy("feedback_gain", "lower Feedback gain to 0.1")
        if self._has("steady_label") and not self.settings.steady_label:
            return Remedy("steady_label", "switch Steady recall on")
        # A modality whose weights were turned up runs away with or without balancing.
        scale = self.controls.scales[name]
        is_turned_up = getattr(self.settings, scale) > getattr(type(self.settings), scale)
        if not (network.balancing or is_turned_up):
            return self._strengthen(name)
        if code != "diverging" and network.balancing:
            if weakest := checks.weakest_modality(network):
                return self._strengthen(weakest)
            if network.rehearsals and saturated(self.saturation):
                return self._lower(self._largest_scale())
            if not network.rehearsals and network.shares_[name] > _SLOW_SHARE:
                return self._strengthen(min(self.seen, key=network.shares_.__getitem__))
        if code == "worse_than_mean" and self.controls.no_fit:
            return self.controls.no_fit
        if code == "worse_than_mean" and self._has("rehearsals") and not network.rehearsals:
            return Remedy("rehearsals", "raise Rehearsals to 2")
        return Remedy(ridge, f"raise {self._label(ridge)} a hundredfold or more")

    def _strengthen(self, name: str) -> Remedy:
        if not self.network.balancing:
            return Remedy("balancing", "switch balancing on")
        falls_short = self.network.shares_[name] < 0.6 * self.network.balance_[name]
        if falls_short and self._has(beta := f"beta_{name}"):
            return self._lower(beta)
        return self._even_out()

    def _even_out(self) -> Remedy:
        shares = filter(self._has, self.controls.shares)
        control = max(shares, key=lambda name: abs(getattr(self.settings, name) - 0.5))
        return Remedy(control, f"move {self._label(control)} towards 0.5")

    def _lower(self, setting: str) -> Remedy:
        return Remedy(setting, f"lower {self._label(setting)}")

    def _largest_scale(self) -> str:
        """That of the modality whose random weights drive the units most."""

        def drive(name: str) -> float:
            rows, scale = self.seen[name], getattr(self.settings, self.controls.scales[name])
            size = np.sqrt(np.mean(np.square(rows)) / rows.shape[1])
            return float(scale if self.network.standardize else scale * size)

        return self.controls.scales[max(self.seen, key=drive)]

    def _has(self, setting: str) -> bool:
        return setting in self.settings.parameters() and self.settings.matters(setting)

    def _label(self, setting: str) -> str:
        return str(self.settings.parameters()[setting].label)
