"""The network that associates a frame's spectrum with its MFCCs and, optionally, its pitch."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np

from esncore.arrays import Array
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared.association_advice import Controls
from esncore.experiments.shared.association_parameters import shares_of_remainder
from esncore.experiments.shared.association_pipeline import Association, DraftSize, Modalities
from esncore.experiments.speech.data import held_out_inputs, training_set
from esncore.experiments.speech.model import SpeechModel, recall_in_pieces
from esncore.experiments.speech.settings import Settings
from esncore.models.association import RECURRENCE, HiddenStateAssociator, Recall

MAX_PASSES = 100
MAX_STATES = 40_000_000  # frames times units
MAX_RECURRENT_UNITS = 1000  # with more, a recall that does not settle takes minutes
_SAMPLE_UTTERANCES, _SAMPLE_FRAMES = 10, 60


def _refuse_too_much(s: Settings, utterances: Sequence[Array], what: str) -> None:
    if s.recurrent and s.n_units > MAX_RECURRENT_UNITS:
        raise SettingError(
            f"{s.n_units} units are too many with recurrence; use at most {MAX_RECURRENT_UNITS}."
        )
    n_frames = sum(map(len, utterances))
    if n_frames * s.n_units > MAX_STATES:
        raise SettingError(
            f"{s.n_units} units are too many for the {n_frames // 100} s of {what}; "
            f"use at most {MAX_STATES // n_frames}."
        )


def _middle(frames: Array, n_parts: int) -> Array:
    length = -(-len(frames) // n_parts)
    return frames[(len(frames) - length) // 2 :][:length]


class SpeechAssociation(Association[Settings]):
    """Its modalities are normalised, and so are its errors."""

    recalled: ClassVar = {"mfcc": "MFCCs", "spectrum": "spectrum"}
    controls = Controls(
        ("g_spectrum", "pitch_share"),
        {"spectrum": "input_scale", "mfcc": "input_scale", "pitch": "pitch_scale"},
    )

    def training(self, s: Settings) -> Modalities:
        return training_set(s).modalities

    def training_sample(self, s: Settings) -> Modalities:
        data = self.training(s)
        stride = -(-len(data["mfcc"]) // _SAMPLE_UTTERANCES)
        return {name: [x[:_SAMPLE_FRAMES] for x in data[name][::stride]] for name in data}

    def held_out(self, s: Settings) -> Modalities:
        return held_out_inputs(s)

    def unfitted(self, s: Settings) -> HiddenStateAssociator:
        data = self.training(s)
        associator = HiddenStateAssociator(
            balancing=s.balancing,
            beta={name: getattr(s, f"beta_{name}") for name in [*data, RECURRENCE]},
            input_scale={name: getattr(s, self.controls.scales[name]) for name in data},
            bias_scale=s.bias_scale,
            standardize=False,
            clip=False,
            max_iter=MAX_PASSES,
            random_state=s.seed,
        )
        if s.recurrent:  # any g(0) above 0 gives the same weights
            associator.set_params(
                recurrence=0.5, spectral_radius=s.spectral_radius, leak_rate=s.leak_rate
            )
        return associator

    def readout_parameters(self, s: Settings) -> dict[str, Any]:
        _refuse_too_much(s, self.training(s)["mfcc"], "training speech")
        pitch = {"pitch": s.pitch_share} if s.pitch else {}
        return {
            "balance": shares_of_remainder("mfcc", spectrum=s.g_spectrum, **pitch),
            "recurrence": s.g_recurrence if s.recurrent else 0.0,
            "alpha": {name: getattr(s, f"alpha_{name}") for name in self.training(s)},
            "rehearsals": s.rehearsals,
            "feedback_gain": s.feedback_gain,
        }

    def draft_size(self, s: Settings) -> DraftSize:
        # A part of a recurrent network is no likeness of the whole.
        units = s.n_units if s.recurrent else 250 if s.rehearsals else 128
        return DraftSize(units, 1200, 200, 30)

    def thinned(self, s: Settings, data: Modalities, most: int) -> Modalities:
        """Frames from all over or, for recurrence, the middle of each utterance."""
        stride = -(-sum(map(len, data["mfcc"])) // most)
        if s.recurrent:
            return {name: [_middle(x, stride) for x in xs] for name, xs in data.items()}
        return {name: [np.concatenate([x[::stride] for x in xs])] for name, xs in data.items()}

    def cue(self, s: Settings, wanted: str) -> Collection[str]:
        return [*super().cue(s, wanted), *["pitch"] * s.pitch]

    def scored(self, s: Settings) -> Modalities:
        _refuse_too_much(s, self.held_out(s)["mfcc"], "this speech")
        return super().scored(s)

    def recall(self, network: HiddenStateAssociator, cue: Modalities, wanted: str) -> Recall:
        return recall_in_pieces(network, cue, wanted)

    def training_mean(self, s: Settings, name: str) -> Array:
        """That of the clean recordings, which training noise does not move."""
        return np.zeros(1)


ASSOCIATION = SpeechAssociation()
network = ASSOCIATION.network
recall_of = ASSOCIATION.held_out_recall


def model(s: Settings, associator: HiddenStateAssociator) -> SpeechModel:
    trained = training_set(s)
    return SpeechModel(associator, trained.mean, trained.scale, s.match_mfcc)
