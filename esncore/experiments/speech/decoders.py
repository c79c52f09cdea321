"""The two ways from an utterance's MFCCs back to its spectrum in dB: ours and librosa's."""

from collections.abc import Sequence

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.speech.data import Utterance, held_out
from esncore.experiments.speech.network import model
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage


def decode(s: Settings, utterance: Utterance) -> Array:
    cue = {"mfcc": utterance.mfcc[:, : s.n_mfcc], "pitch": utterance.pitch}
    return model(s).predict(cue)["spectrum"]


def decode_with_librosa(s: Settings, utterance: Utterance) -> Array:
    return spectra.power_to_db(spectra.mfcc_to_power(utterance.mfcc[:, : s.n_mfcc]))


@stage
def held_out_by_librosa(s: Settings) -> list[Array]:
    return [decode_with_librosa(s, utterance) for utterance in held_out(s)]


def distance(utterances: Sequence[Utterance], levels: Sequence[Array]) -> float:
    """The LSD in dB over all frames."""
    truth = np.concatenate([utterance.level for utterance in utterances])
    return spectra.log_spectral_distance(truth, np.concatenate(levels))
