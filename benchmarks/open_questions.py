"""The tables of docs/invariance.md: medians over seeds 0 to 4, on held-out data."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from esncore.experiments import digits, sine
from esncore.experiments.digits import recognition as digit_recognition
from esncore.experiments.sine import online as sine_online
from esncore.experiments.sine import warp as sine_warp


def show(title: str, measure: Callable[[int], dict[str, Any]], columns: list[Any]) -> None:
    runs = [measure(seed) for seed in range(5)]
    medians = {name: np.median([run[name] for run in runs], axis=0) for name in runs[0]}
    print(f"\n{title}\n{pd.DataFrame(medians, columns).T.round(3).to_string()}", flush=True)


def recognition(seed: int) -> dict[str, Any]:
    rows: dict[str, Any] = {}
    for reservoir, changes in (("tuned", digit_recognition.TUNED), ("paper", {})):
        found = digit_recognition.accuracies(digits.Settings(seed=seed, **changes))
        kept = np.isin(found["n_features"], [5, 20])
        rows |= {f"{n}, {reservoir}": row[kept] for n, row in found.items() if n != "n_features"}
    return rows


def warp(seed: int) -> dict[str, Any]:
    return {n: curve[[3, 7, -1]] for n, curve in sine_warp.errors(sine.Settings(seed=seed)).items()}


def online(seed: int) -> dict[str, Any]:
    return {
        f"{later}, half-life {half_life}": sine_online.learning(
            sine.Settings(seed=seed, test_distortion=later), half_life
        ).differences[[0, 9, -1]]
        for later in ("same", "scale")
        for half_life in (None, 300)
    }


def other_distortions(seed: int) -> dict[str, Any]:
    return {
        name: list(digits.run(digits.Settings(seed=seed, distortion=name)).metrics.values())
        for name in ("slant", "thickness", "scale", "noise")
    }


if __name__ == "__main__":
    show("Share of digits recognised, by feature count", recognition, [5, 20])
    show("NRMSE under a time warp, by feature count", warp, [4, 8, 50])
    show("The pair's difference online, by steps seen", online, [100, 1000, 5800])
    show("NRMSE on digits, 200 features", other_distortions, ["invariant", "pca", "raw", "all"])
