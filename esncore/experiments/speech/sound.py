"""The clip that plays, through each decoder, and how intelligible the decoders are."""

from dataclasses import replace

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.experiments.speech.data import held_out
from esncore.experiments.speech.network import (
    decode,
    decode_classically,
    distance,
    held_out_recall,
    to_power,
)
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage

ROUTES = ("original", "true_spectrum", "classic", "resynthesized")


@stage
def clip_power(s: Settings, route: str) -> Array:
    """The spectrum (frames, 257) that a route has for the clip."""
    clip = held_out(s)[0]
    if route == "classic":
        return decode_classically(s, [clip])[0]
    if route != "resynthesized":
        return spectra.db_to_power(clip.level)
    if s.pitch and s.pitch_shift:
        return decode(s, [replace(clip, pitch=clip.pitch * 2 ** (s.pitch_shift / 12))])[0]
    return to_power(s, held_out(s), held_out_recall(s, "spectrum"))[0].copy()


@stage
def clip_samples(s: Settings, route: str) -> Array:
    original = held_out(s)[0].samples
    if route == "original":
        return original
    return spectra.power_to_samples(clip_power(s, route), len(original))


def sounds(s: Settings) -> dict[str, Array]:
    """All at one gain, which the network cannot change. Only a diverged recall is turned down."""
    clips = {route: clip_samples(s, route) for route in ROUTES}
    gain = min(2, 0.7 / max(float(np.abs(clips[route]).max()) for route in ROUTES[:-1]))
    excess = float(clips["resynthesized"].std()) / (2 * spectra.LOUDNESS)
    clips["resynthesized"] = clips["resynthesized"] / max(1, excess)
    return {route: np.clip(gain * samples, -1, 1) for route, samples in clips.items()}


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
def clip_scores(s: Settings, route: str) -> tuple[float, float | None]:
    """The LSD of the route's spectrum, and the STOI of its sound."""
    clip = held_out(s)[0]
    lsd = distance([clip], [clip_power(s, route)])
    return lsd, intelligibility(clip.samples, clip_samples(s, route))
