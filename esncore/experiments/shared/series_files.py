"""A user's file as a series: a table in the order of its times, or a recording as mel bands."""

from dataclasses import replace

import numpy as np

from esncore import data
from esncore.arrays import Array
from esncore.data import spectra
from esncore.data.readers.audio import audio_notes
from esncore.data.readers.source import is_recording
from esncore.experiments.shared.own_table import FileSettings, Table, title_of
from esncore.experiments.user_file import UserFile

MIN_STEPS = 100
N_BANDS = 20


def read_steps(file: UserFile, s: FileSettings, sheet: str, *, time_order: bool) -> Table:
    from esncore.experiments.shared.timeline import in_time_order  # the examples need no pandas

    found = read_rows(file, s, sheet)
    if len(found) < 3 and len(found.columns) >= MIN_STEPS:
        raise ValueError(
            f"{found.title} has its {len(found.columns)} values side by side in a row; "
            "transpose it, so that each step has a row."
        )
    return in_time_order(found) if time_order else found


def read_rows(file: UserFile, s: FileSettings, sheet: str) -> Table:
    """In the file's order."""
    if not is_recording(file.source()):
        return Table.read(file, s, sheet)
    bands = mel_bands(title_of(file), data.read_audio(file.source()))
    return replace(bands, notes=(*audio_notes(file.source()), *bands.notes))


def mel_bands(title: str, samples: Array) -> Table:
    """Levels in dB every 10 ms, of the recording at a standard loudness."""
    if len(samples) < MIN_STEPS * spectra.HOP:
        raise ValueError(f"{title} lasts under a second; use a longer recording.")
    if (spread := float(samples.std(dtype=np.float64))) < 1e-6:
        raise ValueError(f"{title} is silent; use a recording with sound in it.")
    filters = spectra.mel_filters().reshape(N_BANDS, -1, len(spectra.FREQUENCIES)).mean(axis=1)
    power = spectra.power_spectrum(
        (samples - samples.mean()) * np.float32(spectra.LOUDNESS / spread)
    )
    levels = spectra.power_to_db(power @ filters.T).astype(np.float64)
    centres = filters @ spectra.FREQUENCIES / filters.sum(axis=1)
    # The end is held out, so it must have sound in it.
    end = int(np.flatnonzero(levels.max(axis=1) > levels.max() - 50)[-1]) + 1
    bands = {f"{hz:.0f} Hz": level[:end] for hz, level in zip(centres, levels.T, strict=True)}
    cut = f"; {(len(levels) - end) / 100:g} s of final silence is cut" if end < len(levels) else ""
    note = f"Each channel is a mel band's level in dB, every 10 ms{cut}."
    return Table(title, bands, notes=(note,))
