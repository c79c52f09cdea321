"""Our own signal processing against librosa's: `python -m benchmarks.speech`.

A step is ours only if it runs while a slider is dragged, and has at least twice librosa's speed.
"""

from collections.abc import Iterator

from benchmarks.table import Row, best_time, print_table, versus
from esncore.data import spectra
from esncore.experiments.speech import Settings
from esncore.experiments.speech.data import held_out


def rows() -> Iterator[tuple[str, Row]]:
    samples = held_out(Settings())[0].samples
    power = spectra.power_spectrum(samples)
    ours = best_time(lambda: spectra.fast_griffin_lim(power, len(samples)), seconds=2)
    theirs = best_time(lambda: spectra.griffin_lim(power, len(samples)), seconds=2)
    work = f"{spectra.GRIFFIN_LIM_ITERATIONS} iterations on {len(power)} frames"
    yield "griffin-lim", versus(work, ours, {"librosa": theirs}, 2)
    mfcc = spectra.power_to_mfcc(power, 13)
    ours = best_time(lambda: spectra.mfcc_to_power(mfcc), seconds=2)
    theirs = best_time(lambda: spectra.librosas_mfcc_to_power(mfcc), seconds=2)
    yield "mfcc-inversion", versus(f"13 MFCCs of {len(mfcc)} frames", ours, {"librosa": theirs}, 2)


if __name__ == "__main__":
    print_table(rows())
