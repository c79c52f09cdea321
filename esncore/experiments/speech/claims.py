"""Emmerich et al.'s claims about speech spectra and their MFCCs (sections 4 and 5)."""

from dataclasses import replace

import numpy as np

from esncore.experiments.shared.association_checks import Errors
from esncore.experiments.speech.network import ASSOCIATION, recall_of
from esncore.experiments.speech.settings import VOICES, Settings
from esncore.experiments.speech_sound import listening_test
from esncore.scorecard import rules
from esncore.scorecard.association import (
    RECONSTRUCTED,
    REHEARSED,
    recall_numbers,
    robustness_claims,
    worst_rise,
)
from esncore.scorecard.measures import explained
from esncore.scorecard.rules import Incomparable
from esncore.scorecard.study import EMMERICH, Claim, Numbers, Study, Trial


def _settings(trial: Trial) -> Settings:
    voice = list(VOICES)[trial.split]
    settings: Settings = trial.settings(voice=voice, corpus=trial.corpus)
    return settings


def _errors(s: Settings) -> dict[str, Errors]:
    return ASSOCIATION.all_errors(s)


def table_1(trial: Trial) -> Numbers:
    return recall_numbers(_errors(_settings(trial)))


def same_voice(trial: Trial) -> Numbers:
    """The spread between networks must not take in that between single voices."""
    errors = _errors(_settings(replace(trial, split=0)))
    return {f"{name}-spread": each.held_out for name, each in errors.items()}


def figure_3(trial: Trial) -> Numbers:
    s = _settings(trial)
    truth, heard = ASSOCIATION.held_out(s), listening_test(s)
    (mfcc, mfcc_estimate), spectra = (
        (np.concatenate(truth[name]), recall_of(s, name).estimates[name])
        for name in ("mfcc", "spectrum")
    )
    return {
        "coefficients": explained(mfcc[:, 1:], mfcc_estimate[:, 1:]),
        "energy": explained(mfcc[:, :1], mfcc_estimate[:, :1]),
        "spectrum": explained(*spectra),
        "utterance": heard["stoi"],
        "competitive": heard["lsd_db"] / heard["lsd_db_classic"],
    }


def balancing(trial: Trial) -> Numbers:
    s = _settings(trial)
    return {"balancing": worst_rise(_errors(replace(s, balancing=False)), _errors(s))}


_TABLE_1 = (
    ("mfcc", "train", "MFCC error, training", "0.061 ± 0.0019"),
    ("mfcc", "test", "MFCC error, test", "0.070 ± 0.0028"),
    ("spectrum", "train", "Spectrum error, training", "5.84e−4 ± 9e−7"),
    ("spectrum", "test", "Spectrum error, test", "6.81e−4 ± 1e−6"),
)
_FIGURE_3 = (
    ("coefficients", "The 12 coefficients are extracted well", "“well approximated”"),
    ("energy", "The log-energy (our first MFCC) is extracted well", "“well approximated”"),
    ("spectrum", "The recalled spectrum follows the true one", "“qualitatively covering”"),
)
CLAIMS = (
    *(
        Claim(
            f"{name}-{part}",
            "Table 1",
            words,
            stated,
            "NMSE, at variance 1 on the training speakers.",
            Incomparable("The paper's scaling is undefined, and its recordings differ."),
            tab="errors",
        )
        for name, part, words, stated in _TABLE_1
    ),
    Claim(
        "competitive",
        "Table 1",
        "The errors are competitive",
        "“competitive”",
        "Our log-spectral distance over that of librosa's MFCC inversion.",
        Incomparable("The paper says this of errors on an undefined scale, and names no rival."),
        "×",
        "listen",
    ),
    *(
        Claim(
            name,
            "Fig. 3",
            words,
            stated,
            "The variance explained, on speakers never trained on.",
            rules.A_LOT,
            "%",
            "one-frame",
        )
        for name, words, stated in _FIGURE_3
    ),
    Claim(
        "utterance",
        "Fig. 3",
        "The rebuilt speech is like the original",
        "“very similar”",
        "Intelligibility (STOI) of the held-out speech, from 0 to 1.",
        rules.GOOD_SCORE,
        tab="listen",
    ),
    *robustness_claims(
        {"mfcc": ("MFCC", "4.0%"), "spectrum": ("spectrum", "0.15%")},
        "errors",
        ", on one voice or over a corpus's splits",
    ),
)
STUDY = Study(
    paper=EMMERICH,
    order=(2012, 2),
    title="Speech",
    experiment="speech",
    measures=(table_1, figure_3, balancing, same_voice),
    claims=CLAIMS,
    n_seeds=len(VOICES),
    n_splits=len(VOICES),
    paper_seeds=10,
    paper_splits=5,
    paper_adds=(
        RECONSTRUCTED,
        "biases in ±1 and readouts with an intercept",
        "input weights a fifth of the printed size",
        "spectra in dB and MFCCs, each scaled to variance 1",
        "other recordings, and Griffin-Lim for the phase",
    ),
    best_adds=(
        "the pitch as an extra input, which gives most of its gain",
        REHEARSED,
        "tuned settings, MFCC matching and training noise",
    ),
    printed={"bias_scale": 0, "input_scale": 1},
)
