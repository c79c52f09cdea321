"""The network that associates a digit's image with its position and, optionally, its label."""

from typing import Any, ClassVar

from esncore.experiments.embedding.data import HELD_OUT, TRAINING, TRAINING_SAMPLE, modalities
from esncore.experiments.embedding.settings import Settings
from esncore.experiments.shared.association_advice import Controls
from esncore.experiments.shared.association_parameters import shares_of_remainder
from esncore.experiments.shared.association_pipeline import Association, DraftSize, Modalities
from esncore.models.association import HiddenStateAssociator

_GRID_SIDE = 20
_CODE_DIRECTIONS = 60  # of its 400; they recall as well as all of them, and sooner


def _by_modality(s: Settings, setting: str) -> dict[str, float]:
    return {name: getattr(s, setting.format(name)) for name in modalities(s, slice(0))}


class EmbeddingAssociation(Association[Settings]):
    recalled: ClassVar = {"position": "position", "image": "image"}
    controls = Controls(
        ("g_image", "label_share"), {n: f"{n}_scale" for n in ("image", "position", "label")}
    )

    def training(self, s: Settings) -> Modalities:
        return modalities(s, TRAINING)

    def training_sample(self, s: Settings) -> Modalities:
        return modalities(s, TRAINING_SAMPLE)

    def held_out(self, s: Settings) -> Modalities:
        return modalities(s, HELD_OUT)

    def unfitted(self, s: Settings) -> HiddenStateAssociator:
        return HiddenStateAssociator(
            balancing=s.balancing,
            beta=_by_modality(s, "beta_{}"),
            input_scale=_by_modality(s, "{}_scale"),
            bias_scale=s.bias_scale,
            standardize=s.standardize,
            n_directions={"image": s.n_directions, "position": _CODE_DIRECTIONS},
            population_code={"position": _GRID_SIDE if s.population_code else None},
            random_state=s.seed,
        )

    def draft_size(self, s: Settings) -> DraftSize:
        if s.population_code:
            return DraftSize(200, 900, 200, 6)
        return DraftSize(400, 1500, 200, 20) if s.rehearsals else DraftSize(150, 900, 200, 20)

    def thinned(self, s: Settings, data: Modalities, most: int) -> Modalities:
        """The images are in random order, and the pictures show the first ones."""
        return {name: rows[:most] for name, rows in data.items()}

    def readout_parameters(self, s: Settings) -> dict[str, Any]:
        label = {"label": s.label_share} if s.label else {}
        is_steadied = s.matters("steady_label") and s.steady_label
        return {
            "balance": shares_of_remainder("position", image=s.g_image, **label),
            "alpha": _by_modality(s, "alpha_{}"),
            "rehearsals": 2 if is_steadied else s.rehearsals,
            "feedback_gain": 0.1 if is_steadied else s.feedback_gain,
            "clip": s.clip,
        }


ASSOCIATION = EmbeddingAssociation()
network = ASSOCIATION.network
recall_of = ASSOCIATION.held_out_recall
