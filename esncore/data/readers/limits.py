"""How much a user's file may hold."""

from esncore.data.readers.source import UnreadableError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 20_000_000
MAX_WORKBOOK_BYTES = 150 * 2**20  # unpacked
MAX_SECONDS = 600
MAX_AUDIO_SAMPLES = 250_000_000  # as recorded, over all channels


def check_table_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS:
        raise UnreadableError(f"has more than {MAX_ROWS:,} rows; keep a part or thin it out")
    if n_columns > MAX_COLUMNS:
        raise UnreadableError(
            f"has more than {MAX_COLUMNS:,} columns; save one step a row and one channel a column"
        )
    if n_rows * n_columns > MAX_CELLS:
        raise UnreadableError(f"has more than {MAX_CELLS:,} cells; keep fewer rows or columns")


def check_audio_size(seconds: float, samples_per_second: int) -> None:
    if seconds > MAX_SECONDS + 1:  # encoders pad
        raise UnreadableError(f"lasts more than {MAX_SECONDS // 60} minutes; trim it")
    if seconds * samples_per_second > MAX_AUDIO_SAMPLES:
        raise UnreadableError(
            f"has more than {MAX_AUDIO_SAMPLES:,} samples; trim it or save it as mono"
        )
