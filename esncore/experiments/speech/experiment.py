"""Speech spectra and their MFCCs in one network (Emmerich et al. 2012, Fig. 3 and Table 1).

The paper does not define its "normalized power spectrum". Ours is 257 bins in dB, scaled like the
MFCCs to variance 1 on the training speakers, so the NMSE cannot be compared with the paper's.
At that scale the preset `paper` needs a fifth of the printed input weights, and has biases in ±1.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import association_checks as checks
from esncore.experiments.shared.diagnoses import saturated, saturated_share
from esncore.experiments.speech import sound
from esncore.experiments.speech.data import corpus, held_out, modalities, training_set
from esncore.experiments.speech.network import (
    decode_classically,
    distance,
    held_out_recall,
    network,
    recall,
    to_power,
)
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage
from esncore.metrics import nmse

RECALLED = {"mfcc": "MFCCs", "spectrum": "spectrum"}
_SCORED_UTTERANCES, _SCORED_FRAMES = 10, slice(60)


def _training_sample(s: Settings) -> dict[str, list[Array]]:
    """The starts of some training utterances: enough for a training error, and quick."""
    data = training_set(s).modalities
    stride = -(-len(data["mfcc"]) // _SCORED_UTTERANCES)
    return {name: [x[_SCORED_FRAMES] for x in data[name][::stride]] for name in data}


@stage
def errors(s: Settings, wanted: str) -> checks.Errors:
    truth, recalled = np.concatenate(modalities(s, held_out(s))[wanted]), held_out_recall(s, wanted)
    seen = _training_sample(s)
    return checks.Errors(
        nmse(truth, recalled.estimates[wanted]),
        nmse(truth, recalled.first_estimates[wanted]),
        nmse(np.concatenate(seen[wanted]), recall(s, seen, wanted).estimates[wanted]),
        nmse(truth, np.zeros_like(truth)),
    )


@stage
def learned_distance(s: Settings) -> float:
    return distance(held_out(s), to_power(s, held_out(s), held_out_recall(s, "spectrum")))


@stage
def classic_distance(s: Settings) -> float:
    return distance(held_out(s), decode_classically(s, held_out(s)))


def arrays(s: Settings) -> dict[str, Array]:
    """Every held-out frame: the spectrum in dB, the MFCCs, and the pitch in Hz."""
    utterances = held_out(s)
    restore = training_set(s).restore
    return {
        "spectrum": np.concatenate([each.level for each in utterances]),
        "mfcc": np.concatenate([each.mfcc[:, : s.n_mfcc] for each in utterances]),
        "pitch": np.concatenate([each.pitch for each in utterances]),
        **{f"{n}_estimate": restore(n, held_out_recall(s, n).estimates[n]) for n in RECALLED},
    }


def features(s: Settings) -> dict[str, Array]:
    """The hidden states of the clip that plays."""
    clip = modalities(s, held_out(s)[:1])
    return {"states": network(s).transform(clip)[0]}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    recalls = {name: held_out_recall(s, name) for name in RECALLED}
    return {f"recall_of_{name}": checks.residual_table(each) for name, each in recalls.items()}


def models(s: Settings) -> dict[str, Any]:
    return {"associator": network(s)}


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    states = np.concatenate(network(s).transform(_training_sample(s)))
    return checks.gravest_first(
        checks.unbalanced(network(s), "g_spectrum"),
        *(
            checks.recall_fault(errors(s, name), held_out_recall(s, name), what, f"alpha_{name}")
            for name, what in RECALLED.items()
        ),
        saturated(saturated_share(states)),
        *(Diagnosis("left_out", sentence, "corpus") for sentence in corpus(s).left_out),
    )


def measure(s: Settings) -> dict[str, float]:
    held_out(s)  # a bad clip is refused before any training
    metrics = {"lsd_db": learned_distance(s), "lsd_db_classic": classic_distance(s)}
    for name in RECALLED:
        metrics |= errors(s, name).metrics(f"{name}_nmse")
    return metrics


METRICS = {
    "lsd_db": Metric(
        "Our error, dB", "How far our spectrum is from the true one (log-spectral distance, LSD)."
    ),
    "lsd_db_classic": Metric("librosa's, dB", "The same for the classic method, from librosa."),
    **checks.error_metrics("mfcc_nmse", "MFCC", "Mean squared error of the normalised MFCCs"),
    **checks.error_metrics(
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
    "One network squeezes speech into a few numbers a frame, and turns them back into sound.",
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
)
