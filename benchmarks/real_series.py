"""`signal`'s defaults against the linear filter, on real series.

Run `python -m benchmarks.real_series FOLDER [--seeds N] [--only tuned|reported] [NAME=VALUE ...]`.
The folder holds the public tables that docs/signal.md names. The series were split before the
cascade was designed, and its settings were chosen on the first group. The office's CO2 joined that
group when a fault that it showed was mended; docs/signal.md has the details.
"""

import argparse
from pathlib import Path

import numpy as np

from esncore.experiments import signal
from esncore.experiments.signal.experiment import input_error, outcome

AIR, BEIJING = "AirQuality_decimal_comma.csv", "beijing_pollution.csv"
GISS, OFFICE = "GLB.Ts+dSST.csv", "occupancy_datatest.txt"
GROUPS = {
    "tuned": {
        "ecg_e0103.csv": ["1"],
        "monthly-sunspots.csv": ["Sunspots"],
        "co2_trailing_comma.csv": ["interpolated"],
        BEIJING: ["pm2.5", "PRES"],
        AIR: ["T", "PT08.S1(CO)"],
        OFFICE: ["Temperature", "CO2"],
        GISS: ["DJF"],
    },
    "reported": {
        "santafelaser.csv": ["1"],
        "SN_m_tot_V2.0.csv": ["4"],
        BEIJING: ["TEMP", "DEWP", "Iws"],
        AIR: ["RH", "C6H6(GT)", "NOx(GT)"],
        OFFICE: ["Humidity", "Light"],
        GISS: ["J-D"],
    },
}


def errors(**settings):
    """Of the cascade, the linear filter and the input."""
    s = signal.Settings(missing="-200", **settings)
    return outcome(s).errors[-1], outcome(s).errors[0], input_error(s)


def geometric_mean(values, axis=None):
    return np.exp(np.log(values).mean(axis))


def report(folder, group, distortion, seeds, changes):
    """Geometric means over the seeds, and the worst ratio of any one run."""
    print(f"\n| {group}, {distortion} | Cascade | Linear | Input | Over linear | Worst |")
    print("|---" * 6 + "|")
    everything = []
    for file, columns in GROUPS[group].items():
        for column in columns:
            chosen = {"file": folder / file, "column": column, "distortion": distortion, **changes}
            everything.append([errors(**chosen, seed=seed) for seed in seeds])
            print(row(f"{file} {column}", everything[-1]), flush=True)
    print(row("All", np.concatenate(everything)))


def row(name, runs):
    ours, linear, given = np.transpose(runs)
    numbers = [*map(geometric_mean, (ours, linear, given, ours / linear)), max(ours / linear)]
    return " | ".join([f"| {name}", *(f"{number:.3f}" for number in numbers)]) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("changes", nargs="*", metavar="NAME=VALUE", help="other settings")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", choices=GROUPS)
    parser.add_argument("--distortions", nargs="+", default=["shift", "scale"])
    options = parser.parse_intermixed_args()
    changes = dict(change.split("=") for change in options.changes)
    for group in [options.only] if options.only else GROUPS:
        for distortion in options.distortions:
            report(options.folder, group, distortion, range(options.seeds), changes)


if __name__ == "__main__":
    main()
