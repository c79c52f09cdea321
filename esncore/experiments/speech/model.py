"""A speech run's whole model: raw modalities in, the missing one out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data import spectra
from esncore.data.pitch import level_to_pitch, pitch_to_comb
from esncore.models.association import HiddenStateAssociator, Recall
from esncore.numerics.parallel import side_by_side

PIECE_FRAMES = 2000  # longer recordings are recalled in pieces, each from a fresh state
PIECES_AT_ONCE = 8
_FRAMES_AT_ONCE = 600  # few enough for the processor's cache, and to share among cores

Utterances = Mapping[str, Sequence[Array]]  # for each modality, an array for each utterance


def with_pitch_comb(raw: Utterances) -> dict[str, list[Array]]:
    """The pitch enters the network as the comb of its harmonics."""
    return {
        name: [pitch_to_comb(x) if name == "pitch" else x for x in values]
        for name, values in raw.items()
    }


def network_inputs(
    raw: Utterances, mean: Mapping[str, Array], scale: Mapping[str, Array]
) -> dict[str, list[Array]]:
    return {
        name: [(x - mean[name]) / scale[name] for x in values]
        for name, values in with_pitch_comb(raw).items()
    }


def recall_in_pieces(associator: HiddenStateAssociator, inputs: Utterances, wanted: str) -> Recall:
    """Recall `wanted` from all the other modalities. The utterances' frames come back joined."""
    pieces = {
        name: [x[at : at + PIECE_FRAMES] for x in values for at in range(0, len(x), PIECE_FRAMES)]
        for name, values in inputs.items()
        if name != wanted
    }
    lengths = [len(x) for x in next(iter(pieces.values()))]
    at_once = max(1, _FRAMES_AT_ONCE * len(lengths) // sum(lengths))
    if associator.recurrence:  # each step is then one product for all the pieces
        at_once = PIECES_AT_ONCE

    def recall(start: int) -> Recall:
        progress.report("Recalling", start / len(lengths))
        cue = {name: values[start : start + at_once] for name, values in pieces.items()}
        return associator.recall(cue, keep_path=False)

    parts = side_by_side(*(partial(recall, start) for start in range(0, len(lengths), at_once)))
    passes = np.arange(max(len(part.residuals) for part in parts))
    return Recall(
        {wanted: np.concatenate([x for part in parts for x in part.estimates[wanted]])},
        {wanted: np.concatenate([x for part in parts for x in part.first_estimates[wanted]])},
        {},
        np.hstack([part.residuals.take(passes, axis=0, mode="clip") for part in parts]),
        all(part.settled for part in parts),
        np.concatenate([part.sample_settled for part in parts]),
    )


@dataclass(frozen=True)
class SpeechModel:
    """Gives the spectrum for MFCCs, or the MFCCs for a spectrum, of speech at RMS 0.05.

    associator : the network, which works on normalised modalities.
    mean, scale : each modality's normalisation, from the training speakers.
    match_mfcc : whether a recalled spectrum is adjusted until it has the given MFCCs.
    """

    associator: HiddenStateAssociator
    mean: dict[str, Array]
    scale: dict[str, Array]
    match_mfcc: bool

    def predict(self, X: Mapping[str, Array]) -> dict[str, Array]:
        """The estimate of whichever of "mfcc" and "spectrum" `X` leaves out.

        `X` holds one of "mfcc" (frames, n_mfcc) and "spectrum" (frames, 257) in dB. A model that
        was trained with the pitch takes "pitch" (frames,) in Hz, or else finds it in the spectrum.
        "utterance" (frames,) numbers each frame's utterance; without it they are all one.
        """
        raw = self._utterances(X)
        wanted = "spectrum" if "mfcc" in raw else "mfcc"
        inputs = network_inputs(raw, self.mean, self.scale)
        recall = recall_in_pieces(self.associator, inputs, wanted)
        return {wanted: self.estimate(wanted, recall, raw)}

    def estimate(self, wanted: str, recall: Recall, raw: Utterances) -> Array:
        """The last step of `predict`: from the network's recall back to the user's units."""
        values: Array = recall.estimates[wanted] * self.scale[wanted] + self.mean[wanted]
        if wanted == "mfcc":
            return values
        power = spectra.db_to_power(values)
        if self.match_mfcc:
            powers = np.split(power, np.cumsum([len(x) for x in raw["mfcc"]])[:-1])
            power = np.concatenate([*map(spectra.match_mfcc, powers, raw["mfcc"])])
        return spectra.power_to_db(power)

    def _utterances(self, X: Mapping[str, Array]) -> dict[str, list[Array]]:
        """The modalities that the network takes, checked and cut into utterances."""
        cues = [name for name in ("mfcc", "spectrum") if name in X]
        if len(cues) != 1 or set(X) - {*cues, "pitch", "utterance"}:
            raise ValueError(
                "Give a dict with either 'mfcc' or 'spectrum', and at most 'pitch' and "
                "'utterance' beside it."
            )
        (cue,), given = cues, {name: np.asarray(X[name]) for name in X}
        frames, width = given[cue].shape[:1], len(self.mean[cue])
        for name, values in given.items():
            shape = (*frames, width) if name == cue else frames
            if values.shape != shape or not values.size or not np.isfinite(values).all():
                needs = f"a row of {width} finite numbers" if name == cue else "one finite number"
                raise ValueError(f"{name!r} has shape {values.shape}; give {needs} for each frame.")
        starts = np.flatnonzero(np.diff(given.get("utterance", [0]))) + 1
        raw = {name: np.split(given[name], starts) for name in given if name in self.mean}
        if "pitch" in self.mean and "pitch" not in raw:
            if cue == "mfcc":
                raise ValueError("This model was trained with the pitch; give 'pitch' in Hz too.")
            raw["pitch"] = [level_to_pitch(level) for level in raw["spectrum"]]
        return raw
