"""The clip that plays, through each decoder, and how intelligible the decoders are."""

from dataclasses import replace
from functools import partial

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.drafts import is_draft
from esncore.experiments.speech.data import held_out
from esncore.experiments.speech.decoders import (
    decode,
    decode_with_librosa,
    distance,
    held_out_by_librosa,
    held_out_estimate,
)
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage
from esncore.numerics.parallel import side_by_side

VERSIONS = ("original", "true_spectrum", "classic", "resynthesized")
# A clip of up to so many frames follows a pitch shift exactly, even during a drag.
_SHORT_FRAMES = 600
# A draft's Griffin-Lim gets so many iterations times frames.
_DRAFT_WORK = 2600


@stage
def _others_are_drafts(s: Settings) -> bool:
    """Like `is_draft`, but once cached it never turns an exact frame into a draft."""
    return is_draft()


def _is_hurried(s: Settings) -> bool:
    return _others_are_drafts(s) or (len(held_out(s)[0].level) > _SHORT_FRAMES and is_draft())


@stage
def clip_level(s: Settings, version: str, stride: int) -> Array:
    """The spectrum (frames, 257) in dB of one version of the clip, at one frame in `stride`."""
    clip = held_out(s)[0].every(stride)
    if version == "classic":
        if is_draft():
            return decode_with_librosa(s, clip, hurried=True)
        return held_out_by_librosa(s)[0][::stride]
    if version != "resynthesized":
        return clip.level
    level = _unshifted_level(s, stride)
    if not (s.pitch and s.pitch_shift):
        return level
    higher = replace(clip, pitch=clip.pitch * 2 ** (s.pitch_shift / 12))
    # The network has learnt that a higher pitch comes with a louder voice.
    return spectra.match_loudness(decode(s, higher, hurried=_is_hurried(s)), level)


@stage
def _unshifted_level(s: Settings, stride: int) -> Array:
    clip = held_out(s)[0]
    if is_draft():
        return decode(s, clip.every(stride), hurried=True)
    return held_out_estimate(s, "spectrum")[: len(clip.level) : stride]


@stage
def clip_samples(s: Settings, version: str) -> Array:
    original = held_out(s)[0].samples
    if version == "original":
        return original
    power = spectra.db_to_power(clip_level(s, version, 1))
    if version != "true_spectrum" and _is_hurried(s):
        n_iter = min(_DRAFT_WORK // len(power), spectra.GRIFFIN_LIM_ITERATIONS)
        samples = spectra.fast_griffin_lim(power, len(original), n_iter=n_iter)
        return spectra.with_power_of(samples, power)
    # Only our version changes in a drag of g or of the pitch.
    to_samples = spectra.fast_griffin_lim if version == "resynthesized" else spectra.griffin_lim
    return to_samples(power, len(original))


def sound(s: Settings, version: str) -> Array:
    """At the one gain that the recording sets. Only a diverged recall is turned down."""
    gain = min(2, 0.6 / float(np.abs(held_out(s)[0].samples).max()))
    samples = clip_samples(s, version)
    excess = float(samples.std()) / (2 * spectra.LOUDNESS)
    return np.asarray(np.clip(samples * (gain / max(1, excess)), -1, 1))


def sounds(s: Settings) -> dict[str, Array]:
    made = side_by_side(*(partial(sound, s, version) for version in VERSIONS))
    return dict(zip(VERSIONS, made, strict=True))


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
    lsd = distance([clip], [clip_level(s, version, 1)])
    return lsd, intelligibility(clip.samples, clip_samples(s, version))
