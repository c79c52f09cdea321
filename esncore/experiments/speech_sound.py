"""Scores the speech experiment's decoder and librosa's on a whole corpus."""

from pathlib import Path

import numpy as np

from esncore.data import spectra
from esncore.data.corpus import read_corpus
from esncore.experiments.speech.data import Utterance, held_out
from esncore.experiments.speech.decoders import decode, decode_with_librosa, distance
from esncore.experiments.speech.settings import Settings
from esncore.experiments.speech.sound import intelligibility


def listening_test(s: Settings, strangers: Path | None = None) -> dict[str, float]:
    """Mean STOI and LSD, ours and librosa's, on the held-out speech or on another whole corpus."""
    utterances = held_out(s)
    if strangers:
        speakers = read_corpus(strangers).speakers.values()
        utterances = [Utterance.of(samples) for clips in speakers for samples in clips]
    scores = {}
    for suffix, decoder, to_samples in (
        ("", decode, spectra.fast_griffin_lim),
        ("_classic", decode_with_librosa, spectra.griffin_lim),
    ):
        levels = [decoder(s, utterance) for utterance in utterances]
        heard = [
            intelligibility(each.samples, to_samples(spectra.db_to_power(level), len(each.samples)))
            for each, level in zip(utterances, levels, strict=True)
        ]
        if not any(heard):
            raise ValueError("The speech is too short for STOI; use whole sentences.")
        scores[f"stoi{suffix}"] = float(np.mean([score for score in heard if score is not None]))
        scores[f"lsd_db{suffix}"] = distance(utterances, levels)
    return scores
