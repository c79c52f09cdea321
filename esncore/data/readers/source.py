"""Opens a path or a buffer for a reader, and puts the file's name on what the reader refuses."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

Source = str | os.PathLike[str] | BinaryIO
_PATH = (str, os.PathLike)
MAX_BYTES = 200 * 2**20
RECORDINGS = ("wav", "aiff", "aif", "flac", "mp3", "aac", "ogg", "opus", "m4a", "webm")
# FFmpeg's name for each container of sound, and how such a file starts.
CONTAINERS = {
    "wav": rb"RIF[FX]|RF64",
    "aiff": rb"FORM....AIF",
    "flac": rb"fLaC",
    "mp3,aac": rb"ID3[\0-\4]|\xff[\xe2-\xfb]",
    "ogg": rb"OggS",
    "mov": rb"\0...ftyp",
    "matroska": rb"\x1aE\xdf\xa3",
}


class UnreadableError(Exception):
    """The cause and the remedy, as the rest of a sentence that starts with the file's name."""


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    """The file at its start, also when a buffer was read before. A buffer is left open."""
    name = Path(source if isinstance(source, _PATH) else str(getattr(source, "name", ""))).name
    subject = repr(name) if name else "The file"
    try:
        with Path(source).open("rb") if isinstance(source, _PATH) else nullcontext(source) as file:
            if isinstance(file, io.TextIOBase):
                raise UnreadableError("is open as text; pass its path or open it with mode 'rb'")
            size = file.seek(0, os.SEEK_END)
            if size == 0:
                raise UnreadableError("is empty; choose a file with data in it")
            if size > MAX_BYTES:
                raise UnreadableError(f"is larger than {MAX_BYTES >> 20} MB; keep a part of it")
            file.seek(0)
            yield file
    except UnreadableError as error:
        raise ValueError(f"{subject} {error}.") from None
    except OSError as error:
        reason = error.strerror or error
        raise ValueError(f"{subject} cannot be opened ({reason}); check the path.") from None


def is_recording(source: Source) -> bool:
    with opened(source) as file:
        is_named = str(getattr(file, "name", "")).lower().rpartition(".")[2] in RECORDINGS
        return is_named or bool(re.match(b"|".join(CONTAINERS.values()), peek(file), re.DOTALL))


def peek(file: BinaryIO) -> bytes:
    """The first bytes, which tell a format better than the file's name does."""
    start = file.read(16)
    file.seek(0)
    return start
