"""The speech experiment's network, and recall over recordings of any length."""

from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared.association_parameters import shares_of_remainder
from esncore.experiments.speech.data import Utterance, held_out, modalities, training_set
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.association import RECURRENCE, HiddenStateAssociator, Recall

MAX_PASSES = 100
MAX_STATES = 40_000_000  # frames times units
MAX_RECURRENT_UNITS = 1000  # with more, a recall that does not settle takes minutes
PIECE_FRAMES = 2000  # longer recordings are recalled in pieces, each from a fresh state
PIECES_AT_ONCE = 8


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


@stage
def input_weights(s: Settings) -> HiddenStateAssociator:
    data = training_set(s).modalities
    _refuse_too_much(s, data["mfcc"], "training speech")
    associator = HiddenStateAssociator(
        s.n_units,
        balancing=s.balancing,
        beta={name: getattr(s, f"beta_{name}") for name in [*data, RECURRENCE]},
        input_scale={name: s.pitch_scale if name == "pitch" else s.input_scale for name in data},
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
    return associator.fit_inputs(data)


@stage
def network(s: Settings) -> HiddenStateAssociator:
    data = training_set(s).modalities
    pitch = {"pitch": s.pitch_share} if s.pitch else {}
    associator: HiddenStateAssociator = copy(input_weights(s)).set_params(
        balance=shares_of_remainder("mfcc", spectrum=s.g_spectrum, **pitch),
        recurrence=s.g_recurrence if s.recurrent else 0.0,
        alpha={name: getattr(s, f"alpha_{name}") for name in data},
        rehearsals=s.rehearsals,
        feedback_gain=s.feedback_gain,
    )
    return associator.fit_readouts(data)


def recall(s: Settings, data: Mapping[str, Sequence[Array]], wanted: str) -> Recall:
    """`wanted` from all the other modalities, with the utterances' frames in one array."""
    _refuse_too_much(s, data["mfcc"], "this speech")
    pieces = {
        name: [
            x[at : at + PIECE_FRAMES] for x in data[name] for at in range(0, len(x), PIECE_FRAMES)
        ]
        for name in data
        if name != wanted
    }
    n_pieces, parts = len(next(iter(pieces.values()))), []
    for start in range(0, n_pieces, PIECES_AT_ONCE):
        progress.report("Recalling", start / n_pieces)
        cue = {name: values[start : start + PIECES_AT_ONCE] for name, values in pieces.items()}
        parts.append(network(s).recall(cue, keep_path=False))
    passes = np.arange(max(len(part.residuals) for part in parts))
    return Recall(
        {wanted: np.concatenate([x for part in parts for x in part.estimates[wanted]])},
        {wanted: np.concatenate([x for part in parts for x in part.first_estimates[wanted]])},
        {},
        np.hstack([part.residuals.take(passes, axis=0, mode="clip") for part in parts]),
        all(part.settled for part in parts),
        np.concatenate([part.sample_settled for part in parts]),
    )


@stage
def held_out_recall(s: Settings, wanted: str) -> Recall:
    return recall(s, modalities(s, held_out(s)), wanted)


def to_power(s: Settings, utterances: Sequence[Utterance], recalled: Recall) -> list[Array]:
    """The recalled spectrum as each utterance's power."""
    level = training_set(s).restore("spectrum", recalled.estimates["spectrum"])
    ends = np.cumsum([len(utterance.level) for utterance in utterances])
    powers = np.split(spectra.db_to_power(level), ends[:-1])
    if not s.match_mfcc:
        return powers
    pairs = zip(powers, utterances, strict=True)
    return [spectra.match_mfcc(power, each.mfcc[:, : s.n_mfcc]) for power, each in pairs]


def decode(s: Settings, utterances: Sequence[Utterance]) -> list[Array]:
    """Our decoder: each utterance's power spectrum from its MFCCs and, if that is on, its pitch."""
    return to_power(s, utterances, recall(s, modalities(s, utterances), "spectrum"))


def decode_classically(s: Settings, utterances: Sequence[Utterance]) -> list[Array]:
    return [spectra.mfcc_to_power(each.mfcc[:, : s.n_mfcc]) for each in utterances]


def distance(utterances: Sequence[Utterance], powers: Sequence[Array]) -> float:
    """The LSD in dB over all frames."""
    truth = np.concatenate([utterance.level for utterance in utterances])
    return spectra.log_spectral_distance(truth, spectra.power_to_db(np.concatenate(powers)))
