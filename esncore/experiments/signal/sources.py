"""Where a series comes from: an example, or the user's file."""

import numpy as np

from esncore import data
from esncore.data import examples
from esncore.experiments.shared.own_table import Table, sheet_names
from esncore.experiments.shared.series_files import mel_bands, read_steps
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.paths import ASSETS


@stage
def table(s: Settings) -> Table:
    if s.file:
        return read_steps(s.file, s, s.sheet, time_order=s.time_order)
    if s.example == "voice":
        clips = sorted((ASSETS / "speech" / "allison").glob("*.flac"))
        return mel_bands("The voice", np.concatenate([data.read_audio(clip) for clip in clips]))
    if s.example == "lorenz":
        return Table.of("The Lorenz system", examples.lorenz())
    return Table.of("The simulated heartbeat", examples.heartbeat())


@stage
def second_table(s: Settings) -> Table | None:
    if s.pair and not s.file:
        raise ValueError("A second recording needs a first; add the series that it belongs to.")
    if not s.pair:
        return None
    sheet = s.sheet if s.sheet and s.sheet in sheet_names(s.pair) else ""
    return read_steps(s.pair, s, sheet, time_order=s.time_order)
