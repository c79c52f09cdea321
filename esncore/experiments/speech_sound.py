"""Scores the speech experiment's decoder and librosa's on a whole corpus."""

from pathlib import Path

import numpy as np

from esncore.data import spectra
from esncore.data.corpus import read_corpus
from esncore.experiments.speech.data import Utterance, held_out
from esncore.experiments.speech.network import (
    decode,
    decode_classically,
    distance,
)
from esncore.experiments.speech.settings import Settings
from esncore.experiments.speech.sound import intelligibility


def listening_test(s: Settings, strangers: Path | None = None) -> dict[str, float]:
    """Mean STOI and LSD, ours and librosa's, on the held-out speech or on another whole corpus."""
    utterances = held_out(s)
    if strangers:
        speakers = read_corpus(strangers).speakers.values()
        utterances = [Utterance.of(samples) for clips in speakers for samples in clips]
    scores = {}
    for suffix, decoder in (("", decode), ("_classic", decode_classically)):
        powers = [decoder(s, [utterance])[0] for utterance in utterances]
        heard = [
            intelligibility(each.samples, spectra.power_to_samples(power, len(each.samples)))
            for each, power in zip(utterances, powers, strict=True)
        ]
        if not any(heard):
            raise ValueError("The speech is too short for STOI; use whole sentences.")
        scores[f"stoi{suffix}"] = float(np.mean([score for score in heard if score is not None]))
        scores[f"lsd_db{suffix}"] = distance(utterances, powers)
    return scores
