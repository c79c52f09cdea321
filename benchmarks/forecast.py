"""Forecasting accuracy: `python -m benchmarks.forecast [examples] [systems] [FOLDER]`.

`examples` runs both presets on five seeds, and `systems` runs `Forecaster()` on chaotic systems
that it was not tuned on. A folder gives the real series of docs/forecast.md, or else the first
measured column of each of its files.
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks import systems
from esncore import Forecaster
from esncore.experiments import forecast
from esncore.experiments.forecast import data
from esncore.experiments.forecast.runs import VALID_ERROR
from esncore.models.forecast.loop import stretches

# For each file, its columns and its marker for a missing value.
REAL_SERIES = {
    "AirQuality_decimal_comma.csv": (("T", "CO(GT)", "NOx(GT)"), "-200"),
    "GLB.Ts+dSST.csv": (("J-D",), ""),
    "SN_m_tot_V2.0.csv": (("4",), ""),
    "beijing_pollution.csv": (("pm2.5", "TEMP"), ""),
    "co2_trailing_comma.csv": (("interpolated",), ""),
    "ecg_e0103.csv": (("1",), ""),
    "monthly-shampoo-sales.csv": (("Sales",), ""),
    "monthly-sunspots.csv": (("Sunspots",), ""),
    "occupancy_datatest.txt": (("Temperature", "CO2"), ""),
    "santafelaser.csv": (("1",), ""),
}


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def header(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def examples():
    header("Example", "Preset", "Valid time", "Its range", "log10 NRMSE at 84 steps", "Its range")
    for example in ("lorenz", "mackey-glass"):
        for preset in ("paper", "best"):
            settings = [
                forecast.EXPERIMENT.settings(preset, example=example, seed=s) for s in range(5)
            ]
            metrics = [forecast.run(each).metrics for each in settings]
            cells = []
            for values in (
                [m["valid_time"] for m in metrics],
                np.log10([m["nrmse"] for m in metrics]),
            ):
                cells += [f"{np.median(values):.1f}", f"{min(values):.1f} to {max(values):.1f}"]
            row(example, preset, *cells)


def unseen_systems():
    header("System", "Exponent for each step", "Valid time", "Seconds to fit")
    starts = data.N_TRAINING + 250 * np.arange(data.N_STARTS)
    for name, system in systems.REPORTED_ON.items():
        series, exponent = systems.simulate(system, 25_000)
        n_steps, began = min(round(40 / exponent), 10_000), time.process_time()
        model = Forecaster().fit(series[: data.N_TRAINING])
        seconds = time.process_time() - began
        errors = model.backtest(series, starts, n_steps).values - stretches(series, starts, n_steps)
        is_lost = np.sqrt(np.square(errors / series.std(axis=0)).mean(axis=2)) > VALID_ERROR
        valid = np.sum(~np.logical_or.accumulate(is_lost, axis=1), axis=1)
        row(name, exponent, float(np.median(valid) * exponent), f"{seconds:.0f}")


def real_series(folder):
    header("Series", "Steps ahead", "NRMSE", "Linear", "Repeating", "Over the better")
    ratios = []
    for path in sorted(folder.iterdir()):
        columns, missing = REAL_SERIES.get(path.name, ((), ""))
        try:
            for column in columns or data.table(forecast.Settings(file=path)).measurements()[:1]:
                settings = forecast.Settings(file=path, column=column, missing=missing)
                metrics = forecast.run(settings).metrics
                ours, *others = (metrics[f"nrmse{n}"] for n in ("", "_linear", "_seasonal"))
                ratios.append(ours / min(others))
                row(f"{path.stem}, {column}", data.horizon(settings), ours, *others, ratios[-1])
        except ValueError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    row(f"Geometric mean of {len(ratios)}", *[""] * 4, f"{np.exp(np.mean(np.log(ratios))):.3f}")


if __name__ == "__main__":
    for word in sys.argv[1:] or ("examples", "systems"):
        parts = {"examples": examples, "systems": unseen_systems}
        parts[word]() if word in parts else real_series(Path(word))
