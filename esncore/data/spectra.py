"""Power spectra and MFCCs of 16 kHz speech, and the ways back. Frames run along the first axis.

These are librosa's definitions, and the tests hold them to librosa's numbers. They are written out
because librosa compiles for seconds on first use, which no page can wait for.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from esncore import progress
from esncore.arrays import Array

SAMPLE_RATE = 16_000
WINDOW = 400  # 25 ms
HOP = 160  # 10 ms
N_FFT = 512
N_MELS = 40
FREQUENCIES = fft.rfftfreq(N_FFT, 1 / SAMPLE_RATE)
LOUDNESS = 0.05  # the RMS that every recording is scaled to
POWER_FLOOR = 1e-6

HANN = np.pad(np.hanning(WINDOW + 1)[:-1], (N_FFT - WINDOW) // 2).astype(np.float32)


def stft(samples: Array) -> Array:
    """(T,) -> (1 + T // HOP, 257); frame k is centred on sample k * HOP."""
    frames = sliding_window_view(np.pad(samples, N_FFT // 2), N_FFT)[::HOP]
    transform: Array = fft.rfft(frames * HANN)
    return transform


def power_spectrum(samples: Array) -> Array:
    """(T,) -> (frames, 257)."""
    power: Array = np.abs(stft(samples)) ** 2
    return power


def power_to_db(power: Array) -> Array:
    level: Array = 10 * np.log10(power + np.float32(POWER_FLOOR))
    return level


def _from_db(level: Array) -> Array:
    ratio: Array = np.exp(level * np.float32(np.log(10) / 10))
    return ratio


def db_to_power(level: Array) -> Array:
    """Levels beyond any recording's are cut, so that a diverged estimate stays finite."""
    power: Array = np.maximum(_from_db(np.minimum(level, 60)) - np.float32(POWER_FLOOR), 0)
    return power


def log_spectral_distance(level: Array, estimate: Array) -> float:
    """LSD: the mean over frames of the RMS difference between two spectra in dB."""
    return float(np.sqrt(np.mean(np.square(level - estimate), axis=1)).mean())


@cache
def mel_filters() -> Array:
    """(40, 257) triangles of equal area on Slaney's scale: linear to 1 kHz, logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, N_MELS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    triangles = [
        np.interp(FREQUENCIES, corners, [0, 2 / (corners[2] - corners[0]), 0])
        for corners in sliding_window_view(edges, 3)
    ]
    return np.array(triangles, np.float32)


def power_to_mfcc(power: Array, n_mfcc: int) -> Array:
    """(frames, 257) of one recording -> (frames, n_mfcc). Bands stop 80 dB under its loudest."""
    bands = 10 * np.log10(np.maximum(power @ mel_filters().T, 1e-10))
    mfcc: Array = fft.dct(np.maximum(bands, bands.max() - 80), norm="ortho")[:, :n_mfcc].copy()
    return mfcc


def mfcc_to_power(mfcc: Array) -> Array:
    """librosa's inversion: undo the DCT and the logarithm, then the filters by least squares.

    librosa goes on to polish this solution with L-BFGS, which at our loudness stops at once.
    """
    bands = _from_db(fft.idct(mfcc, n=N_MELS, norm="ortho"))
    power: Array = np.maximum(bands @ np.linalg.pinv(mel_filters()).T, 0)
    return power


def match_mfcc(power: Array, mfcc: Array) -> Array:
    """Bend the envelope of one recording's estimated `power` until it has the given MFCCs.

    The average gap stays: an estimate that is right in decibels is rightly a little low in power.
    """
    spread = mel_filters() / mel_filters().max(axis=1, keepdims=True)
    spread /= np.maximum(spread.sum(axis=0), 1e-9)
    for _ in range(2):
        gap = fft.idct(mfcc - power_to_mfcc(power, mfcc.shape[1]), n=N_MELS, norm="ortho")
        power = power * _from_db((gap - gap.mean()) @ spread)
    return power


def power_to_samples(power: Array, length: int, *, n_iter: int = 32) -> Array:
    """Griffin-Lim with momentum, from zero phase: a signal (length,) with about this spectrum."""
    magnitude = np.sqrt(power, dtype=np.float32)
    weight = np.maximum(_overlap_add(np.broadcast_to(HANN**2, (len(power), N_FFT)), length), 1e-8)

    def synthesize(transform: Array) -> Array:
        samples: Array = _overlap_add(fft.irfft(transform) * HANN, length) / weight
        return samples

    transform, last = magnitude.astype(np.complex64), np.zeros(power.shape, np.complex64)
    for done in range(n_iter):
        progress.report("Turning spectra into sound", done / n_iter)
        rebuilt = stft(synthesize(transform))
        transform, last = rebuilt - np.float32(0.99 / 1.99) * last, rebuilt
        transform *= magnitude / (np.abs(transform) + np.float32(1e-20))
    return synthesize(transform)


def _overlap_add(pieces: Array, length: int) -> Array:
    offsets = range(0, N_FFT, HOP)
    total = np.zeros((len(pieces) + len(offsets), HOP), np.float32)
    for row, offset in enumerate(offsets):
        part = pieces[:, offset : offset + HOP]
        total[row : row + len(pieces), : part.shape[1]] += part
    return total.ravel()[N_FFT // 2 :][:length]
