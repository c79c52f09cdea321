"""A map of sine against a reservoirpy and scikit-learn loop: `python -m benchmarks.sweep`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from reservoirpy.nodes import Reservoir
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from benchmarks.table import Row, print_table, versus
from esncore.experiments import sine
from esncore.experiments.sine import data as sine_data
from esncore.experiments.sine import network as sine_network
from esncore.experiments.stages import clear_cache
from esncore.sweep import Sweep, in_background, parse_axis, write_csv

AXES = ("spectral-radius=0.1:1.5:20", "leak-rate=0.05:1:20")
WORK = "20 × 20 on sine"


def plan(seed: int = 0, axes: tuple[str, ...] = AXES) -> Sweep:
    parsed = tuple(parse_axis(sine.EXPERIMENT, text) for text in axes)
    return Sweep("sine", sine.EXPERIMENT.settings(seed=seed), parsed)


def peer_cell(radius: float, leak: float, train: sine_data.Pair, test: sine_data.Pair) -> float:
    """The same three runs, but only the principal components' error of our four."""
    node = Reservoir(
        50, sr=radius, lr=leak, input_scaling=0.5, input_connectivity=1, rc_connectivity=0.2, seed=0
    )
    runs = node.run([train.first.values, train.second.values, test.first.values])
    first, second, held_out = (x[sine_network.WASHOUT :] for x in runs)
    pca = PCA(4, svd_solver="covariance_eigh")
    features = pca.fit_transform(np.vstack([first, second]))
    readout = LinearRegression().fit(
        features, np.vstack([train.driver[sine_network.WASHOUT :]] * 2)
    )
    return (
        float(1 - readout.score(pca.transform(held_out), test.driver[sine_network.WASHOUT :]))
        ** 0.5
    )


def peer_map(sweep: Sweep) -> None:
    pairs = sine_data.training_pair(sweep.settings, 0), sine_data.held_out_pair(sweep.settings)
    radii, leaks = (axis.values for axis in sweep.axes)
    joblib.Parallel(-1)(joblib.delayed(peer_cell)(r, a, *pairs) for r in radii for a in leaks)


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    clear_cache()
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def rows(folder: Path) -> Iterator[tuple[str, Row]]:
    # Libraries, kernels and workers are loaded on both sides before the clock starts.
    warm_up = plan(1, tuple(text.replace(":20", ":4") for text in AXES))
    write_csv(warm_up, folder / "warm.csv", show_progress=False)
    list(in_background(warm_up))
    peer_map(warm_up)

    ours = timed(write_csv, plan(), folder / "map.csv", show_progress=False)
    peer = {"reservoirpy + scikit-learn on joblib": timed(peer_map, plan())}
    yield "write_csv", versus(WORK, ours, peer, 5)

    command = [sys.executable, "-m", "esncore", "sweep", "sine", f"--out={folder / 'cli.csv'}"]
    command += [f"--vary={text}" for text in AXES]
    for name, work, seconds in (
        ("page", "in the background worker", timed(list, in_background(plan()))),
        (
            "command",
            "with start-up",
            timed(subprocess.run, command, check=True, capture_output=True),
        ),
    ):
        yield name, Row(f"{WORK}, {work}", f"{seconds:.1f} s", target="5 s", is_met=seconds <= 5)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(rows(Path(folder)))


if __name__ == "__main__":
    main()
