"""Reads speech: one recording, or a folder that has a folder for each speaker."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.audio import read_audio
from esncore.data.readers.source import RECORDINGS, Source
from esncore.data.spectra import LOUDNESS, SAMPLE_RATE

EXTENSIONS = RECORDINGS
MIN_SECONDS = 0.1
MAX_SPEAKERS = 200
MAX_SECONDS_IN_ALL = 900
MAX_SECONDS_EACH = 60

_OTHER_AUDIO = ("aac", "aif", "aiff", "au", "mp4", "oga", "sph", "wma")


@dataclass(frozen=True)
class Corpus:
    """Each speaker's recordings at one loudness, and a sentence on each file that was left out."""

    speakers: dict[str, list[Array]]
    left_out: list[str]


def read_speech(source: Source, name: str, max_seconds: float | None = None) -> Array:
    """A recording, or its start, at the RMS that the network is trained on."""
    samples = read_audio(source)[: max_seconds and int(max_seconds * SAMPLE_RATE)]
    if len(samples) < MIN_SECONDS * SAMPLE_RATE:
        milliseconds = 1000 * len(samples) / SAMPLE_RATE
        raise ValueError(f"{name!r} lasts only {milliseconds:.3g} ms; record a whole sentence.")
    if np.std(samples, dtype=np.float64) < 1e-6:
        raise ValueError(f"{name!r} is silent; check the microphone or choose another recording.")
    wide = samples - samples.mean(dtype=np.float64)  # a cheap microphone's offset is not loudness
    return np.asarray(wide * (LOUDNESS / np.sqrt(np.mean(wide**2))), np.float32)


def read_corpus(folder: Path) -> Corpus:
    """The speakers share 15 minutes equally; each gives their first recordings, by name."""
    files: dict[str, list[Path]] = {}
    left_out = []
    for file in sorted(folder.rglob("*")):
        speaker, *rest = parts = file.relative_to(folder).parts
        is_audio = file.suffix[1:].lower() in EXTENSIONS + _OTHER_AUDIO and not file.is_dir()
        if not is_audio or any(part.startswith(".") for part in parts):
            continue
        if rest:
            files.setdefault(speaker, []).append(file)
        else:
            left_out.append(f"{speaker!r} is in no speaker's folder; move it into one.")
    names = list(files)[:MAX_SPEAKERS]
    if len(files) > MAX_SPEAKERS:
        left_out.append(f"Only the first {MAX_SPEAKERS} speakers are used, up to {names[-1]!r}.")
    speakers: dict[str, list[Array]] = {}
    for done, speaker in enumerate(names):
        seconds = min(MAX_SECONDS_IN_ALL / len(names), MAX_SECONDS_EACH)
        for file in files[speaker]:
            if seconds < 1:
                break
            progress.report("Reading the speakers", done / len(names))
            try:
                samples = read_speech(file, file.name, seconds)
            except ValueError as error:
                left_out.append(f"In {file.parent.relative_to(folder).as_posix()!r}, {error}")
                continue
            speakers.setdefault(speaker, []).append(samples)
            seconds -= len(samples) / SAMPLE_RATE
    if len(speakers) < 2:
        raise ValueError(
            f"The corpus {str(folder)!r} needs at least 2 speaker folders with usable recordings, "
            f"and has {len(speakers)}. {' '.join(left_out[:3])}".strip()
        )
    return Corpus(speakers, left_out)
