"""CPU time and peak memory of `signal` and `apply` on large files, and the time to refuse one.

Run `python benchmarks/own_files.py [WORD ...]` on Linux. Words pick the files whose names have
them, or `apply`. Each file gets a fresh process.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from esncore.data import examples, read_audio, read_series  # noqa: F401  (not timed)
from esncore.experiments import signal
from esncore.experiments.signal import sources
from esncore.paths import ASSETS


def write_table(path: Path, n_steps: int, n_channels: int) -> None:
    beats = examples.heartbeat()["ECG (mV)"]
    channels = [np.resize(np.roll(beats, 61 * c), n_steps) for c in range(n_channels)]
    rows = np.column_stack([np.arange(n_steps) / 250, *channels])
    header = ",".join(["time", *(f"lead {c}" for c in range(n_channels))])
    np.savetxt(path, rows, fmt="%.3f", delimiter=",", header=header, comments="")


def write_recording(path: Path, minutes: float, gain: float = 1) -> None:
    voices = np.concatenate([read_audio(clip) for clip in sorted(ASSETS.glob("speech/*/*"))])
    minute = np.repeat(voices[: 60 * 16_000] * gain, 3)
    with soundfile.SoundFile(path, "w", 48_000, 2) as file:
        for start in np.arange(minutes):
            part = minute[: round(min(1, minutes - start) * len(minute))]
            file.write(np.column_stack([part, part]))


CASES = {
    "90,000 steps.csv": lambda path: write_table(path, 90_000, 1),
    "900,000 steps.csv": lambda path: write_table(path, 900_000, 1),
    "30,000 steps of 64 channels.csv": lambda path: write_table(path, 30_000, 64),
    "300,000 steps of 64 channels.csv": lambda path: write_table(path, 300_000, 64),
    "30 seconds.flac": lambda path: write_recording(path, 0.5),
    "5 minutes.flac": lambda path: write_recording(path, 5),
    "too many rows.csv": lambda path: path.write_text("0.123456789\n" * 15_000_000),
    "too many cells.csv": lambda path: path.write_text(("0.5," * 99 + "1\n") * 480_000),
    "an hour of silence.flac": lambda path: write_recording(path, 60, gain=0),
}


def measure(path: Path) -> str:
    signal.run(signal.Settings())  # imports and compilation
    settings, start = signal.Settings(file=path), time.process_time()
    try:
        sources.table(settings)
    except ValueError as error:
        return f"refused in {time.process_time() - start:.2f} s: {error}"
    read = time.process_time()
    nrmse = signal.run(settings).metrics["nrmse"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{path.name}: read {read - start:.2f} s, run {time.process_time() - read:.2f} s, "
        f"peak {peak:.0f} MB, NRMSE {nrmse:.2f}"
    )


def apply(folder: Path, experiment: str, columns: dict[str, np.ndarray]) -> str:
    """The whole command on a million rows, start-up included."""
    frame = pd.DataFrame({name: np.resize(v, 10**6).round(4) for name, v in columns.items()})
    frame.index = pd.date_range("2024", periods=len(frame), freq="s", name="date")
    frame.to_csv(file := folder / "million.csv")
    esncore = [sys.executable, "-m", "esncore"]
    run = ["run", experiment, "--no-figures", "--out", folder / experiment]
    subprocess.run([*esncore, *run], check=True, stdout=subprocess.DEVNULL)
    command = [*esncore, "apply", folder / experiment, file, "--out", folder / "out.csv"]
    *_, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    return f"apply, {experiment}: {seconds:.1f} s, peak {peak:.0f} MB"


def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in CASES if all(word in name for word in words)):
            for step in ("write", "measure"):
                subprocess.run([sys.executable, __file__, step, Path(folder, name)], check=True)
            Path(folder, name).unlink()
        if words in ([], ["apply"]):
            print(apply(Path(folder), "signal", {"ECG (mV)": examples.heartbeat()["ECG (mV)"]}))
            print(apply(Path(folder), "table", dict(list(examples.robot_arm().items())[:2])))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", path]:
            CASES[Path(path).name](Path(path))
        case ["measure", path]:
            print(measure(Path(path)))
        case words:
            main(words)
