"""The settings of the experiment `embedding`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import association_parameters as common

WITH_LABEL = {"label": (True,)}
_STEADIED = {**WITH_LABEL, "steady_label": (True,), "rehearsals": (0,)}


class _UnlessSteadied(Number):
    """A setting that steady recall overrides, so it matters only when its `needs` are not met."""

    def matters(self, value_of: Callable[[str], Any]) -> bool:
        return not super().matters(value_of)


def _unless_steadied(setting: Any) -> Number:
    return _UnlessSteadied(**vars(shared.varied(setting, needs=_STEADIED)))


@dataclass(frozen=True)
class Settings(BaseSettings):
    g_image: Annotated[
        float,
        common.share(
            "Image share", "The image's share of the activation. The others get the rest.", "g"
        ),
    ] = 0.5
    label: Annotated[
        bool, Switch("Add the label", "Also tell it which digit this is.", group="Network")
    ] = False
    label_share: Annotated[
        float,
        common.share(
            "Label share",
            "The label's part of what the image leaves. The position gets the rest.",
            needs=WITH_LABEL,
        ),
    ] = 0.25
    steady_label: Annotated[
        bool,
        Switch(
            "Steady recall",
            "With the label the paper's readouts diverge. This sets 2 rehearsals and gain 0.1.",
            group="Network",
            needs={**WITH_LABEL, "rehearsals": (0,)},
        ),
    ] = True
    balancing: common.Balancing = True
    n_units: shared.Units = 400
    image_scale: Annotated[float, common.input_scale("Image scale", "image")] = 1.0
    position_scale: Annotated[float, common.input_scale("Position scale", "position")] = 8.0
    label_scale: Annotated[float, common.input_scale("Label scale", "label", WITH_LABEL)] = 8.0
    bias_scale: shared.BiasScale = 0.4
    alpha_image: Annotated[float, common.alpha("image")] = 0.1
    alpha_position: Annotated[float, common.alpha("position")] = 0.1
    alpha_label: Annotated[float, common.alpha("label", WITH_LABEL)] = 0.1
    beta_image: Annotated[float, common.beta("image")] = 0.1
    beta_position: Annotated[float, common.beta("position")] = 0.01
    beta_label: Annotated[float, common.beta("label", WITH_LABEL)] = 0.1
    population_code: Annotated[
        bool,
        Switch(
            "Population code",
            "Give the position as a patch of active cells on a grid, not as two numbers.",
            group="Improvements",
        ),
    ] = False
    standardize: Annotated[
        bool,
        Switch("Standardize", "Centre each modality and give all one size.", group="Improvements"),
    ] = False
    n_directions: Annotated[
        int,
        Number(
            "Image directions",
            "Let the random weights see only this many of the images' principal directions.",
            1,
            784,
            log=True,
            integer=True,
            group="Improvements",
        ),
    ] = 784
    rehearsals: Annotated[int, _unless_steadied(common.Rehearsals)] = 0
    feedback_gain: Annotated[float, _unless_steadied(common.FeedbackGain)] = 1.0
    clip: Annotated[
        bool,
        Switch("Clip", "Keep estimates within the training data's range.", group="Improvements"),
    ] = False
    seed: shared.Seed = 0
