"""The two ways from an utterance's MFCCs back to its spectrum in dB: ours and librosa's."""

from collections.abc import Sequence

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.drafts import is_draft
from esncore.experiments.speech.data import (
    Utterance,
    held_out,
    in_use,
    raw_modalities,
    training_set,
)
from esncore.experiments.speech.network import ASSOCIATION, model, recall_of
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage

_DRAFT_FRAMES = 1000  # that judge librosa's inversion


def decode(s: Settings, utterance: Utterance, *, hurried: bool = False) -> Array:
    network = ASSOCIATION.hurried if hurried else ASSOCIATION.network_for
    cue = {"mfcc": utterance.mfcc[:, : s.n_mfcc], "pitch": utterance.pitch}
    return model(s, network(s, "spectrum")).predict(cue)["spectrum"]


def decode_with_librosa(s: Settings, utterance: Utterance, *, hurried: bool = False) -> Array:
    to_power = spectra.fast_mfcc_to_power if hurried else spectra.mfcc_to_power
    return spectra.power_to_db(to_power(utterance.mfcc[:, : s.n_mfcc]))


@stage
def held_out_estimate(s: Settings, wanted: str) -> Array:
    """What the saved model predicts, from the recall that the errors share. Not for a draft."""
    whole = model(s, ASSOCIATION.network_for(s, wanted))
    return whole.estimate(wanted, recall_of(s, wanted), in_use(s, raw_modalities(held_out(s))))


@stage
def held_out_by_librosa(s: Settings) -> list[Array]:
    """Not for a draft."""
    return [decode_with_librosa(s, utterance) for utterance in held_out(s)]


@stage
def our_distance(s: Settings) -> float:
    if not is_draft():
        return distance(held_out(s), [held_out_estimate(s, "spectrum")])
    trained = training_set(s)
    raw = {
        name: [x * trained.scale[name] + trained.mean[name] for x in values]
        for name, values in ASSOCIATION.scored(s).items()
    }
    whole = model(s, ASSOCIATION.network_for(s, "spectrum"))
    level = whole.estimate("spectrum", recall_of(s, "spectrum"), raw)
    return spectra.log_spectral_distance(np.concatenate(raw["spectrum"]), level)


@stage
def librosas_distance(s: Settings) -> float:
    if not is_draft():
        return distance(held_out(s), held_out_by_librosa(s))
    stride = -(-sum(len(each.level) for each in held_out(s)) // _DRAFT_FRAMES)
    thinned = [each.every(stride) for each in held_out(s)]
    return distance(thinned, [decode_with_librosa(s, each, hurried=True) for each in thinned])


def distance(utterances: Sequence[Utterance], levels: Sequence[Array]) -> float:
    """The LSD in dB over all frames."""
    truth = np.concatenate([utterance.level for utterance in utterances])
    return spectra.log_spectral_distance(truth, np.concatenate(levels))
