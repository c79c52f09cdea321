"""The core against its peers: `python -m benchmarks.core [ROW ...]`. A row's prefix selects it.

Each time is the best of a few calls through the public API, after one that is not counted.
Everything may use all cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from benchmarks import peers
from benchmarks.table import Row, best_time, print_table, versus
from esncore import Forecaster, InvariantFeatures, Reservoir
from esncore.data import chaos, spectra
from esncore.experiments import speech
from esncore.experiments.speech import data as speech_data
from esncore.experiments.speech.decoders import decode
from esncore.models.readout import NestedReadout
from esncore.numerics.moments import cross_moments, summarise

DIGIT_STEPS, DIGIT_TEST_STEPS, DIGIT_ROWS = 16_000, 8000, 20


def noise(*shape: int, dtype: Any = np.float32) -> Any:
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(dtype)


def states(
    target: float, n_units: int, shape: tuple[int, ...], dtype: Any = np.float32, **more: Any
) -> Row:
    """`shape` is (T, D) or (B, T, D); with `ragged`, the lengths run from T / 10 to T."""
    u = noise(*shape, dtype=dtype)
    if more.pop("ragged", False):
        lengths = np.random.default_rng(0).integers(shape[1] // 10, shape[1], shape[0])
        u = [part[:length] for part, length in zip(u, lengths, strict=True)]
    ours = Reservoir(n_units, input_scale=0.1, **more).fit(u)
    work = f"{n_units} units, {' × '.join(map(str, shape))}, {np.dtype(dtype).name}"
    seconds = best_time(partial(ours.transform, u))
    times = {name: best_time(mode) for name, mode in peers.modes(ours, u).items()}
    note = ""
    if not isinstance(u, list) and u.ndim == 3:
        note = f"{best_time(peers.jax_vmap(ours, u)) / seconds:.1f}× JAX under our own vmap"
    return versus(work, seconds, times, target, note)


def digit_fit() -> Row:
    pair = noise(2, DIGIT_STEPS, DIGIT_ROWS)
    ours = Reservoir(500, input_scale=0.1).fit(pair)
    seconds = best_time(lambda: InvariantFeatures(200).fit(*ours.transform(pair)))

    def with_pca(run: peers.Work) -> None:
        PCA(200, svd_solver="covariance_eigh").fit(np.concatenate(np.asarray(run())))

    modes = {name: run for name, run in peers.modes(ours, pair).items() if "reservoirpy" in name}
    times = {f"{name} + PCA": best_time(partial(with_pca, run)) for name, run in modes.items()}
    on_numpy = min(took for name, took in times.items() if "JAX" not in name)
    note = f"{on_numpy / seconds:.1f}× reservoirpy on numpy + PCA"
    return versus("states and 200 features, 2 × 16000 steps, 500 units", seconds, times, 4, note)


def error_curve() -> Row:
    u, held_out = noise(2, DIGIT_STEPS, DIGIT_ROWS), noise(DIGIT_TEST_STEPS, DIGIT_ROWS)
    reservoir = Reservoir(500, input_scale=0.1).fit(u)
    pair, x_test = reservoir.transform(u), reservoir.transform(held_out)
    both, targets = np.concatenate(pair), np.concatenate([u[0], u[0]])

    def curve() -> None:
        directions = InvariantFeatures().fit(*pair).components_
        NestedReadout.fit(directions, cross_moments(u[0], *pair)).errors(
            *summarise([(x_test, held_out)])
        )

    ours = best_time(curve)
    one = best_time(lambda: Ridge(1e-2).fit(both, targets).score(x_test, held_out))
    work, peer = "features and held-out errors for K = 1 to 500", f"{one * 1e3:.0f} ms, one Ridge"
    cost = f"{ours / one:.2f} of its cost"
    return Row(work, f"{ours * 1e3:.0f} ms", peer, cost, "at most 2", ours <= 2 * one)


def closed_loop(n_units: int, n_steps: int = 10_000) -> Row:
    series = chaos.lorenz(5000)
    settings = {"spectral_radius": 0.9, "leak_rate": 0.5, "input_scale": 0.5, "ridge": 1e-6}
    ours = Forecaster(n_units, **settings).fit(series)
    theirs = peers.closed_loop(ours, series, n_steps)
    seconds = best_time(partial(ours.forecast, n_steps))
    work = f"{n_steps} steps of Lorenz on its own output, {n_units} units, float64"
    return versus(work, seconds, {"reservoirpy": best_time(theirs)}, 10)


def speech_decoding() -> Row:
    from librosa.feature.inverse import mel_to_stft, mfcc_to_mel

    settings = speech.EXPERIMENT.settings("best")
    clip = speech_data.held_out(settings)[0]
    mfcc = clip.mfcc[:, : settings.n_mfcc].T

    def inversion() -> None:
        bands = mfcc_to_mel(mfcc, n_mels=spectra.N_MELS)
        mel_to_stft(bands, sr=spectra.SAMPLE_RATE, n_fft=spectra.N_FFT)

    work = f"MFCCs to spectrum, preset best, {len(clip.mfcc)} frames"
    ours = best_time(lambda: decode(settings, clip))
    return versus(work, ours, {"librosa": best_time(inversion)}, 10)


def build(fan_in: int | None) -> Row:
    times = []
    for seed in range(100, 105):
        start = time.perf_counter()
        Reservoir(2000, fan_in=fan_in, random_state=seed).fit([0.0])
        times.append(time.perf_counter() - start)
    work = "2000 units, the slowest of 5 new draws"
    return Row(work, f"{max(times):.2f} s", "", "", "under 1 s", max(times) < 1)


def in_new_process(script: str, **environment: str) -> list[float]:
    command = [sys.executable, "-c", script]
    return list(map(float, subprocess.check_output(command, env=os.environ | environment).split()))


_MILLION_STEPS = """
import time, numpy as np
from esncore import InvariantFeatures, Reservoir
rng, last = np.random.default_rng(0), None
reservoir, features = Reservoir(500, input_scale=0.1).fit(np.zeros((1, 20))), InvariantFeatures(200)
reservoir.transform(np.zeros((2, 5000, 20), "f"))
start = time.perf_counter()
for chunk in range(1, 201):
    x = reservoir.transform(rng.random((2, 5000, 20), "f"), initial_state=last)
    features.partial_fit(*x)
    last = x[:, -1].copy()
    if chunk in (50, 200):
        print(time.perf_counter() - start)
features.components_
print([line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line][0])
"""


def million_steps() -> Row:
    quarter, whole, kilobytes = in_new_process(_MILLION_STEPS)
    megabytes, growth = kilobytes * 1.024e-3, whole / quarter
    return Row(
        "1,000,000 paired steps on 500 units, in chunks of 5000",
        f"{whole:.1f} s, {megabytes:.0f} MB at the peak",
        "",
        f"4 times the steps take {growth:.1f} times as long",
        "under 500 MB; linear",
        megabytes < 500 and growth < 5,
    )


_FIRST_CALL = """
import time, numpy as np
from esncore import Reservoir
start = time.perf_counter()
Reservoir(50).fit_transform(np.ones(3000))
print(time.perf_counter() - start)
"""


def first_call() -> Row:
    with tempfile.TemporaryDirectory() as cache:
        (cold,), (warm,) = (in_new_process(_FIRST_CALL, NUMBA_CACHE_DIR=cache) for _ in range(2))
    return Row("a process's first run", f"{cold:.2f} s compiling, {warm:.2f} s ever after")


ROWS: dict[str, Callable[[], Row]] = {
    "batch-200": partial(states, 10, 200, (200, 200, 20)),
    "batch-500": partial(states, 10, 500, (64, 625, 20)),
    "batch-2000": partial(states, 10, 2000, (32, 400, 20)),
    "batch-odd": partial(states, 10, 503, (37, 541, 7)),
    "batch-ragged": partial(states, 10, 701, (45, 900, 3), ragged=True),
    **{
        f"long-{n_units}-{np.dtype(dtype).name}": partial(states, 3, n_units, (steps, 1), dtype)
        for n_units, steps in ((50, 50_000), (500, 20_000), (2000, 10_000))
        for dtype in (np.float32, np.float64)
    },
    "long-uncut-float32": partial(states, 3, 500, (20_000, 1), spectral_radius=1.3),
    "long-uncut-float64": partial(states, 3, 500, (20_000, 1), np.float64, spectral_radius=1.3),
    "dense-500": partial(states, 3, 500, (32, 200, 20), fan_in=None),
    "dense-odd": partial(states, 3, 333, (37, 201, 7), fan_in=None),
    "closed-loop-300": partial(closed_loop, 300),
    "closed-loop-1000": partial(closed_loop, 1000),
    "digit-fit": digit_fit,
    "error-curve": error_curve,
    "speech-decoding": speech_decoding,
    "build-sparse": partial(build, 10),
    "build-dense": partial(build, None),
    "million-steps": million_steps,
    "first-call": first_call,
}


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.core", description=__doc__)
    parser.add_argument("rows", nargs="*", default=[""], help=", ".join(ROWS))
    prefixes = tuple(parser.parse_args(argv).rows)
    if not (names := [name for name in ROWS if name.startswith(prefixes)]):
        parser.error(f"no such row; choose from {', '.join(ROWS)}")
    print_table((name, ROWS[name]()) for name in names)


if __name__ == "__main__":
    main(sys.argv[1:])
