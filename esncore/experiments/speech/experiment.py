"""Speech spectra and their MFCCs in one network (Emmerich et al. 2012, Fig. 3 and Table 1).

The paper does not define its "normalized power spectrum". Ours is 257 bins in dB, scaled like the
MFCCs to variance 1 on the training speakers, so the NMSE cannot be compared with the paper's.
At that scale the preset `paper` needs a fifth of the printed input weights, and has biases in ±1.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared.association_checks import error_metrics, residual_table
from esncore.experiments.speech import sound
from esncore.experiments.speech.data import corpus, held_out
from esncore.experiments.speech.decoders import held_out_estimate, librosas_distance, our_distance
from esncore.experiments.speech.network import (
    ASSOCIATION,
    model,
    network,
    recall_of,
)
from esncore.experiments.speech.settings import Settings


def measure(s: Settings) -> dict[str, float]:
    held_out(s)  # first, so that a bad clip is refused before any training
    all_errors = ASSOCIATION.all_errors(s)
    metrics = {"lsd_db": our_distance(s), "lsd_db_classic": librosas_distance(s)}
    for name, errors in all_errors.items():
        metrics |= errors.metrics(f"{name}_nmse")
    return metrics


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    left_out = (Diagnosis("left_out", sentence, "corpus") for sentence in corpus(s).left_out)
    return (*ASSOCIATION.diagnose(s), *left_out)


def arrays(s: Settings) -> dict[str, Array]:
    """Every held-out frame: its spectrum in dB, its MFCCs, its pitch in Hz and its utterance."""
    utterances = held_out(s)
    return {
        "spectrum": np.concatenate([each.level for each in utterances]),
        "mfcc": np.concatenate([each.mfcc[:, : s.n_mfcc] for each in utterances]),
        "pitch": np.concatenate([each.pitch for each in utterances]),
        "utterance": np.repeat(range(len(utterances)), [len(each.level) for each in utterances]),
        **{f"{name}_estimate": held_out_estimate(s, name) for name in ASSOCIATION.recalled},
    }


def features(s: Settings) -> dict[str, Array]:
    """The hidden states of the clip that plays."""
    clip = {name: values[:1] for name, values in ASSOCIATION.held_out(s).items()}
    return {"states": ASSOCIATION.network_for(s, "mfcc").transform(clip)[0]}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    return {f"recall_of_{n}": residual_table(recall_of(s, n)) for n in ASSOCIATION.recalled}


def models(s: Settings) -> dict[str, Any]:
    return {"model": model(s, network(s)), "associator": network(s)}


def warm_up() -> None:
    """librosa takes seconds to load, and the opening page needs the spectra of all voices."""
    spectra.warm_up()
    measure(Settings())


METRICS = {
    "lsd_db": Metric(
        "Our error, dB",
        "How far our sentences are from the true ones on average, in decibels (LSD): 0 is perfect.",
    ),
    "lsd_db_classic": Metric(
        "librosa, dB", "The same for the classic method, from the audio library librosa."
    ),
    **error_metrics("mfcc_nmse", "MFCC", "Mean squared error of the normalised MFCCs"),
    **error_metrics(
        "spectrum_nmse", "Spectrum", "Mean squared error of the normalised log spectrum"
    ),
}
# Chosen on every fifth speaker of 58 from LibriSpeech, after training on the shipped voices.
BEST = {
    "pitch": True,
    "g_spectrum": 0.33,
    "input_scale": 2.0,
    "pitch_scale": 8.0,
    "alpha_spectrum": 5.0,
    "alpha_mfcc": 1.0,
    "rehearsals": 2,
    "feedback_gain": 0.1,
    "match_mfcc": True,
    "training_noise": 0.02,
}
EXPERIMENT = Experiment(
    "speech",
    "One network squeezes speech into a few numbers, and turns them back into sound.",
    Settings,
    measure,
    METRICS,
    BEST,
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    sounds=sound.sounds,
    models=models,
    warm_up=warm_up,
)
