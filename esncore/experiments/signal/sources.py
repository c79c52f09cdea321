"""Where a series comes from: an example, a table, or a recording as log-mel channels."""

import re

import numpy as np

from esncore import data
from esncore.arrays import Array
from esncore.data import examples, spectra
from esncore.data.readers.source import opened, peek
from esncore.experiments.shared.own_table import Table, title_of
from esncore.experiments.signal.settings import RECORDINGS, Settings
from esncore.experiments.stages import stage
from esncore.experiments.user_file import UserFile
from esncore.paths import ASSETS

MIN_STEPS = 100
N_BANDS = 20
_RECORDING = re.compile(
    rb"RIF[FX]|RF64|fLaC|OggS|ID3[\0-\4]|\xff[\xe2-\xfb]|\x1aE\xdf\xa3|\0...ftyp", re.DOTALL
)


@stage
def table(s: Settings) -> Table:
    if s.file:
        return _read(s, s.file)
    if s.example == "voice":
        clips = sorted((ASSETS / "speech" / "allison").glob("*.flac"))
        return _mel_bands("The voice", np.concatenate([data.read_audio(clip) for clip in clips]))
    if s.example == "lorenz":
        return Table.of("The Lorenz system", examples.lorenz())
    return Table.of("The simulated heartbeat", examples.heartbeat())


@stage
def second_table(s: Settings) -> Table | None:
    if s.pair and not s.file:
        raise ValueError("A second recording needs a first; add the series that it belongs to.")
    return _read(s, s.pair) if s.pair else None


def _read(s: Settings, file: UserFile) -> Table:
    with opened(file.source()) as content:
        has_sound = _RECORDING.match(peek(content))
    if has_sound or file.name.lower().rpartition(".")[2] in RECORDINGS:
        return _mel_bands(title_of(file), data.read_audio(file.source()))
    return Table.read(file, s.missing, s.decimal)


def _mel_bands(title: str, samples: Array) -> Table:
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
