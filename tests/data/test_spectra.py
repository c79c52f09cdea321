import os
import subprocess
import sys

import librosa
import numpy as np
import pytest

from esncore.data import spectra
from esncore.data.corpus import read_speech
from esncore.data.pitch import level_to_pitch, pitch_to_comb
from esncore.paths import ASSETS

FRAMING = {"n_fft": 512, "hop_length": 160, "win_length": 400}


@pytest.fixture(scope="module")
def samples():
    return read_speech(ASSETS / "speech" / "june" / "conf-invalid.flac", "june")


def lsd(power, other):
    return spectra.log_spectral_distance(spectra.power_to_db(power), spectra.power_to_db(other))


def test_spectra_and_mfccs_are_librosas(samples):
    power = spectra.power_spectrum(samples)
    assert lsd(power, np.abs(librosa.stft(samples, **FRAMING)).T ** 2) < 0.001
    expected = librosa.feature.mfcc(y=samples, sr=16000, n_mfcc=13, n_mels=40, **FRAMING)
    np.testing.assert_allclose(spectra.power_to_mfcc(power, 13), expected.T, atol=0.01)


@pytest.mark.parametrize(
    ("n_mfcc", "gain", "is_searched"),
    [(1, 1, False), (13, 1, False), (40, 1, False), (30, 40, True)],
)
def test_the_classic_inversion_is_librosas(samples, n_mfcc, gain, is_searched):
    mfcc = spectra.power_to_mfcc(spectra.power_spectrum(gain * samples[:16000]), n_mfcc)
    bands = librosa.feature.inverse.mfcc_to_mel(mfcc.T, n_mels=40)
    expected = librosa.feature.inverse.mel_to_stft(bands, sr=16000, n_fft=512).T ** 2
    assert lsd(spectra.mfcc_to_power(mfcc), expected) < 0.001
    assert (lsd(spectra.fast_mfcc_to_power(mfcc), expected) > 0.001) == is_searched


def test_a_long_recording_is_inverted_in_pieces_to_the_same_spectrum(samples, monkeypatch):
    mfcc = spectra.power_to_mfcc(spectra.power_spectrum(samples), 13)
    whole = spectra.mfcc_to_power(mfcc)
    monkeypatch.setattr(spectra, "_INVERSION_FRAMES", 200)
    assert lsd(spectra.mfcc_to_power(mfcc), whole) < 0.01


def python(code, **env):
    subprocess.run([sys.executable, "-c", code], env=os.environ | env, check=True)


def test_only_the_warm_up_loads_librosa_and_it_leaves_nothing_to_load_or_compile():
    python("""
import sys
from numba.core import event
from esncore.data import spectra
from esncore.experiments import signal, sine, speech
from esncore.experiments.speech import figures
assert "librosa" not in sys.modules
spectra.warm_up()
loaded = set(sys.modules)
with event.install_recorder("numba:compiler_lock") as compiling:
    speech.run(speech.Settings(n_units=5, voice="cards", match_mfcc=True)).sounds()
assert not [name for name in set(sys.modules) - loaded if name.startswith("librosa")]
assert not compiling.buffer
""")


def test_importing_librosa_compiles_nothing_and_leaves_numba_and_librosa_whole(tmp_path):
    code = """
import numba, numpy as np
from numba.core import event
from esncore.data.lazy_librosa import load_librosa
before = numba.guvectorize, numba.vectorize
with event.install_recorder("numba:compile") as compiling:
    librosa = load_librosa()
    librosa.stft, librosa.feature.mfcc, librosa.feature.inverse.mel_to_stft
assert not compiling.buffer
assert (numba.guvectorize, numba.vectorize) == before
assert librosa.util.abs2(np.array([3 + 4j])) == 25
"""
    python(code, NUMBA_CACHE_DIR=str(tmp_path))


def test_librosa_loads_where_numba_finds_no_cache_folder():
    # With this locator alone, numba tries neither the install nor the home folder.
    python(
        "from esncore.data.lazy_librosa import load_librosa; assert load_librosa().hz_to_mel(9)",
        NUMBA_CACHE_DIR="",
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
    )


def test_both_griffin_lims_give_librosas_sound(samples):
    power = spectra.power_spectrum(samples)
    expected = librosa.griffinlim(
        np.sqrt(power).T, n_iter=4, init=None, length=len(samples), **FRAMING
    )
    np.testing.assert_array_equal(spectra.griffin_lim(power, len(samples), n_iter=4), expected)
    ours = spectra.fast_griffin_lim(power, len(samples), n_iter=4)
    assert np.std(ours - expected) < 0.02 * np.std(expected)


@pytest.mark.parametrize("length", [1601, 3200, 3359])
@pytest.mark.parametrize("to_samples", [spectra.griffin_lim, spectra.fast_griffin_lim])
def test_resynthesis_keeps_the_length_and_survives_silence(samples, length, to_samples):
    clip = samples[:length] * (np.arange(length) > 1000)
    again = to_samples(spectra.power_spectrum(clip), length)
    assert again.shape == (length,)
    assert np.isfinite(again).all()


def test_lsd_is_the_mean_over_frames_of_the_rms_over_bins():
    gaps = np.array([[3.0, -3.0], [0.0, 0.0]])
    assert spectra.log_spectral_distance(np.zeros((2, 2)), gaps) == 1.5


def test_matching_restores_the_mfccs(samples):
    power = spectra.power_spectrum(samples)
    mfcc = spectra.power_to_mfcc(power, 13)
    tilted = power * 10 ** np.linspace(-1, 1, 257)

    def gap(estimate):
        return np.abs(spectra.power_to_mfcc(estimate, 13) - mfcc)[:, 1:].mean()

    assert gap(spectra.match_mfcc(tilted, mfcc)) < 0.1 * gap(tilted)


def pitch_of(samples):
    return level_to_pitch(spectra.power_to_db(spectra.power_spectrum(samples)))


@pytest.mark.parametrize(("f0", "share"), [(95, 0.85), (110, 1), (140, 1), (220, 1), (330, 1)])
def test_a_planted_pitch_is_found(f0, share):
    t, harmonics = np.arange(8000) / 16000, np.arange(1, 20)[:, None]
    tone = 0.05 * (np.sin(2 * np.pi * f0 * harmonics * t + harmonics**2) / harmonics).sum(axis=0)
    assert np.isclose(pitch_of(tone)[3:-3], f0, rtol=0.02).mean() >= share
    comb = pitch_to_comb(np.array([f0, 0]))
    assert comb[0, round(2 * f0 / 31.25)] > comb[0, round(2.5 * f0 / 31.25)]
    assert not comb[1].any()


def test_silence_and_most_noise_have_no_pitch():
    assert not pitch_of(np.zeros(4000, np.float32)).any()
    assert np.mean(pitch_of(0.05 * np.random.default_rng(0).normal(size=32000)) > 0) < 0.15
