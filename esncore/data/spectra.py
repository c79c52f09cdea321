"""Power spectra and MFCCs of 16 kHz speech, and the ways back. Frames run along the first axis.

librosa does the work, and is loaded on first use because that takes seconds.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from esncore import progress
from esncore.arrays import Array
from esncore.data.lazy_librosa import load_librosa

SAMPLE_RATE = 16_000
WINDOW = 400  # 25 ms
HOP = 160  # 10 ms
N_FFT = 512
N_MELS = 40
FREQUENCIES = fft.rfftfreq(N_FFT, 1 / SAMPLE_RATE)
LOUDNESS = 0.05  # the RMS that every recording is scaled to
POWER_FLOOR = 1e-6
GRIFFIN_LIM_ITERATIONS = 32
HANN = np.pad(np.hanning(WINDOW + 1)[:-1], (N_FFT - WINDOW) // 2).astype(np.float32)

_FRAMING = {"n_fft": N_FFT, "hop_length": HOP, "win_length": WINDOW}
_INVERSION_FRAMES = 1000  # librosa's solver reserves 1 MB for each frame that it is given at once
_SOLVER_TOLERANCE = 1e-5  # scipy's L-BFGS-B stops where the projected gradient is smaller


def warm_up() -> None:
    """Load and compile all of librosa that this module uses, so that no later call waits."""
    samples = np.ones(N_FFT, np.float32)
    power = fast_mfcc_to_power(power_to_mfcc(power_spectrum(samples)))
    griffin_lim(power, len(samples), n_iter=1)


def power_spectrum(samples: Array) -> Array:
    """(T,) -> (1 + T // HOP, 257); frame k is centred on sample k * HOP."""
    power: Array = np.abs(load_librosa().stft(samples, **_FRAMING).T) ** 2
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
    filters: Array = load_librosa().filters.mel(sr=SAMPLE_RATE, n_fft=N_FFT, n_mels=N_MELS)
    return filters


def power_to_mfcc(power: Array, n_mfcc: int = N_MELS) -> Array:
    """(frames, 257) of one recording -> (frames, n_mfcc). Bands stop 80 dB under its loudest."""
    librosa = load_librosa()
    bands = librosa.power_to_db(power @ mel_filters().T)
    return np.ascontiguousarray(librosa.feature.mfcc(S=bands.T, n_mfcc=n_mfcc).T)


def mfcc_to_power(mfcc: Array) -> Array:
    """The result of librosa's inversion, which undoes the DCT, the logarithm and the filters.

    Its solver takes a second for every 1000 frames just to set up. So it is called only where its
    starting point fails its own test for stopping, which is rare at our loudness.
    """
    powers = []
    for piece in np.array_split(mfcc, -(-len(mfcc) // _INVERSION_FRAMES)):
        progress.report("Inverting the MFCCs with librosa")
        bands, start = _bands_and_start(piece)
        gradient = (start @ mel_filters().T - bands) @ mel_filters() / bands.size
        stops = np.abs(np.minimum(gradient, start)).max() <= _SOLVER_TOLERANCE
        powers.append(start if stops else librosas_mfcc_to_power(piece))
    return np.concatenate(powers)


def librosas_mfcc_to_power(mfcc: Array) -> Array:
    """librosa's own calls, which undo the filters by non-negative least squares."""
    inverse = load_librosa().feature.inverse
    bands = inverse.mfcc_to_mel(mfcc.T, n_mels=N_MELS)
    return np.asarray(inverse.mel_to_stft(bands, sr=SAMPLE_RATE, n_fft=N_FFT).T ** 2)


def fast_mfcc_to_power(mfcc: Array) -> Array:
    """The starting point of librosa's solver, for drafts."""
    return _bands_and_start(mfcc)[1]


def _bands_and_start(mfcc: Array) -> tuple[Array, Array]:
    bands = load_librosa().feature.inverse.mfcc_to_mel(mfcc.T, n_mels=N_MELS).T
    return bands, np.maximum(bands @ _inverse_mel_filters(), 0)


@cache
def _inverse_mel_filters() -> Array:
    return np.linalg.pinv(mel_filters()).T


def match_mfcc(power: Array, mfcc: Array) -> Array:
    """Adjust the envelope of one recording's estimated `power` until it has the given MFCCs.

    The average gap stays: an estimate that is right in decibels is rightly a little low in power.
    """
    spread = mel_filters() / mel_filters().max(axis=1, keepdims=True)
    spread /= np.maximum(spread.sum(axis=0), 1e-9)
    for _ in range(2):
        gap = fft.idct(mfcc - power_to_mfcc(power, mfcc.shape[1]), n=N_MELS, norm="ortho")
        power = power * _from_db((gap - gap.mean()) @ spread)
    return power


def match_loudness(level: Array, reference: Array) -> Array:
    """Raise or lower each frame of `level` until it has the power of that frame of `reference`."""
    power = db_to_power(level)
    have, wanted = (x.sum(axis=1, keepdims=True) for x in (power, db_to_power(reference)))
    return power_to_db(power * wanted / (have + np.float32(POWER_FLOOR)))


def griffin_lim(power: Array, length: int, *, n_iter: int = GRIFFIN_LIM_ITERATIONS) -> Array:
    """A signal (length,) with about this spectrum, by librosa's Griffin-Lim from zero phase."""
    progress.report("Turning spectra into sound")
    magnitude = np.sqrt(power, dtype=np.float32).T
    samples: Array = load_librosa().griffinlim(
        magnitude, n_iter=n_iter, init=None, length=length, **_FRAMING
    )
    return samples


def fast_griffin_lim(power: Array, length: int, *, n_iter: int = GRIFFIN_LIM_ITERATIONS) -> Array:
    """`griffin_lim` at over twice the speed, for sound that has to follow a slider."""
    magnitude = np.sqrt(power, dtype=np.float32)
    weight = np.maximum(_overlap_add(np.broadcast_to(HANN**2, (len(power), N_FFT)), length), 1e-8)

    def synthesize(transform: Array) -> Array:
        samples: Array = _overlap_add(fft.irfft(transform) * HANN, length) / weight
        return samples

    transform, last = magnitude.astype(np.complex64), np.zeros(power.shape, np.complex64)
    for done in range(n_iter):
        progress.report("Turning spectra into sound", done / n_iter)
        frames = sliding_window_view(np.pad(synthesize(transform), N_FFT // 2), N_FFT)[::HOP]
        rebuilt = fft.rfft(frames * HANN)
        transform, last = rebuilt - np.float32(0.99 / 1.99) * last, rebuilt
        transform *= magnitude / (np.abs(transform) + np.float32(1e-20))
    return synthesize(transform)


def with_power_of(samples: Array, power: Array) -> Array:
    """`samples` at the loudness of the spectrum `power`, which too few iterations fall short of."""
    mean_square = 2 * float(power.sum(axis=1).mean()) / (N_FFT * float(HANN @ HANN))
    return np.asarray(samples * (mean_square / (float(samples.var()) or 1)) ** 0.5)


def _overlap_add(pieces: Array, length: int) -> Array:
    offsets = range(0, N_FFT, HOP)
    total = np.zeros((len(pieces) + len(offsets), HOP), np.float32)
    for row, offset in enumerate(offsets):
        part = pieces[:, offset : offset + HOP]
        total[row : row + len(pieces), : part.shape[1]] += part
    return total.ravel()[N_FFT // 2 :][:length]
