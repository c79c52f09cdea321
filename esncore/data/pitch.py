"""Pitch, one number a frame, and the comb of harmonics that stands for it in a spectrum."""

from functools import cache

import numpy as np
from scipy import fft

from esncore.arrays import Array
from esncore.data.spectra import FREQUENCIES, HANN, SAMPLE_RATE

CANDIDATES = np.geomspace(60, 500, 256)
COMB_BINS = 96  # up to 3 kHz; higher harmonics smear within a frame
_VOICED_FROM = 0.4  # the correlation of a frame with its best comb

_BINS = FREQUENCIES[:COMB_BINS]


@cache
def _combs() -> Array:
    """(candidates, COMB_BINS) log spectra of equally loud harmonics, each with mean 0."""
    lobe = np.abs(fft.rfft(HANN, SAMPLE_RATE) / HANN.sum()) ** 2  # by distance in Hz
    power = [
        lobe[np.abs(_BINS[:, None] - np.arange(f0, 3300, f0)).round().astype(int)].sum(axis=1)
        for f0 in CANDIDATES
    ]
    combs = np.log10(np.array(power) + 0.02)
    return np.asarray(combs - combs[:, 20:].mean(axis=1, keepdims=True), np.float32)


def _ripple(level: Array) -> Array:
    """Each spectrum without its envelope, weighted towards the low harmonics, at length 1."""
    blur = np.exp(-0.5 * ((_BINS[:, None] - _BINS) / 190) ** 2)
    sharpen = (np.eye(COMB_BINS) - blur / blur.sum(axis=0)) * np.exp(-0.5 * (_BINS / 1000) ** 2)
    ripple = level[:, :COMB_BINS] @ sharpen.astype(np.float32)
    unit: Array = ripple / (np.linalg.norm(ripple, axis=1, keepdims=True) + 1e-2)
    return unit


def level_to_pitch(level: Array) -> Array:
    """(frames, 257) spectra in dB -> (frames,) Hz: the comb that fits best, or 0 if none does.

    Under about 100 Hz the harmonics merge in a 25 ms window, and some frames come out wrong.
    """
    fit = _ripple(level) @ _ripple(_combs()).T
    padded = np.pad(fit, ((1, 1), (0, 0)), mode="edge")
    fit = (padded[:-2] + 2 * fit + padded[2:]) / 4  # a voice holds its pitch; noise does not
    return np.where(fit.max(axis=1) > _VOICED_FROM, CANDIDATES[fit.argmax(axis=1)], 0)


def pitch_to_comb(pitch: Array) -> Array:
    """(frames,) Hz -> (frames, COMB_BINS), fading upwards. An unvoiced frame is flat."""
    nearest = np.interp(pitch, CANDIDATES, np.arange(len(CANDIDATES))).round().astype(int)
    fade = np.exp(-((_BINS / 1500) ** 2)).astype(np.float32)
    comb: Array = _combs()[nearest] * fade * (pitch > 0)[:, None]
    return comb
