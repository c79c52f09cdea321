"""The clip that plays, through each decoder, and how intelligible the decoders are."""

from dataclasses import replace

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.speech.data import held_out
from esncore.experiments.speech.decoders import decode, distance, held_out_by_librosa
from esncore.experiments.speech.network import held_out_estimate
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage

VERSIONS = ("original", "true_spectrum", "classic", "resynthesized")


@stage
def clip_level(s: Settings, version: str) -> Array:
    """The spectrum (frames, 257) in dB of one version of the clip."""
    clip = held_out(s)[0]
    if version == "classic":
        return held_out_by_librosa(s)[0]
    if version != "resynthesized":
        return clip.level
    level = held_out_estimate(s, "spectrum")[: len(clip.level)]
    if not (s.pitch and s.pitch_shift):
        return level
    shifted = decode(s, replace(clip, pitch=clip.pitch * 2 ** (s.pitch_shift / 12)))
    # The network has learnt that a higher pitch comes with a louder voice.
    return spectra.match_loudness(shifted, level)


@stage
def clip_samples(s: Settings, version: str) -> Array:
    original = held_out(s)[0].samples
    if version == "original":
        return original
    # Only our version changes in a drag of g or of the pitch.
    to_samples = spectra.fast_griffin_lim if version == "resynthesized" else spectra.griffin_lim
    return to_samples(spectra.db_to_power(clip_level(s, version)), len(original))


def sounds(s: Settings) -> dict[str, Array]:
    """All at one gain, which the network cannot change. Only a diverged recall is turned down."""
    clips = {version: clip_samples(s, version) for version in VERSIONS}
    gain = min(2, 0.7 / max(float(np.abs(clips[version]).max()) for version in VERSIONS[:-1]))
    excess = float(clips["resynthesized"].std()) / (2 * spectra.LOUDNESS)
    clips["resynthesized"] = clips["resynthesized"] / max(1, excess)
    return {version: np.clip(gain * samples, -1, 1) for version, samples in clips.items()}


def intelligibility(original: Array, resynthesis: Array) -> float | None:
    """STOI, from 0 to 1, or None where there is under half a second of sound to judge.

    A long recording gets the mean over its minutes, since pystoi takes 2 MB for each second.
    """
    from pystoi import stoi  # slow to load

    n_parts = -(-len(original) // (60 * spectra.SAMPLE_RATE))
    parts = zip(*(np.array_split(x, n_parts) for x in (original, resynthesis)), strict=True)
    scores = [stoi(x, y, spectra.SAMPLE_RATE) for x, y in parts if _n_loud_frames(x) >= 50]
    return float(np.mean(scores)) if scores else None


def _n_loud_frames(samples: Array) -> int:
    """STOI drops the frames that are 40 dB under the loudest."""
    energy = spectra.power_spectrum(samples).sum(axis=1)
    return int(np.count_nonzero(energy > 1e-4 * energy.max()))


@stage
def clip_scores(s: Settings, version: str) -> tuple[float, float | None]:
    """The LSD of a version's spectrum, and the STOI of its sound."""
    clip = held_out(s)[0]
    lsd = distance([clip], [clip_level(s, version)])
    return lsd, intelligibility(clip.samples, clip_samples(s, version))
