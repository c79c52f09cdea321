"""Reads a recording as mono at 16 kHz."""

import io
import os
import warnings
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any, BinaryIO

import av
import numpy as np
import soundfile
from av.container import InputContainer

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.limits import check_audio_size
from esncore.data.readers.source import CONTAINERS, Source, UnreadableError, opened, peek
from esncore.data.spectra import SAMPLE_RATE

# FFmpeg also reads playlists, which name other files and addresses. It gets these containers only,
# and no protocol with which to open anything.
_CONTAINERS_ONLY = {"format_whitelist": ",".join(CONTAINERS), "protocol_whitelist": "-"}
# Before version 19, PyAV must be told not to fail on tags that are not UTF-8.
_ANY_TAGS: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
_DAMAGED = "is damaged or cut short; export or copy it again"


def read_audio(source: Source) -> Array:
    """A WAV, AIFF, FLAC, MP3, AAC, OGG, Opus, m4a or webm file as float32 samples (T,) at 16 kHz.

    `source` is a path or a binary buffer. Full scale is 1. The channels are averaged, unless they
    cancel each other: then the first is used. Each of the `audio_notes` is given as a warning.
    """
    for note in audio_notes(source):
        warnings.warn(note, stacklevel=2)
    with opened(source) as file:
        try:
            with _open(file) as container, np.errstate(all="ignore"):
                blocks = list(_mean_and_first_channel(_frames(container)))
        except (av.FFmpegError, soundfile.SoundFileError):
            raise UnreadableError(_DAMAGED) from None
        if not blocks:
            raise UnreadableError("has no samples; choose a recording with sound in it")
        mean, first = map(np.concatenate, zip(*blocks, strict=True))
        if not np.isfinite(mean).all():
            raise UnreadableError("has samples that are infinite or NaN; export it again")
        return np.asarray(first if np.ptp(mean) < 0.05 * np.ptp(first) else mean)


def audio_notes(source: Source) -> list[str]:
    """A sentence if a WAV or AIFF is cut short. Such a file is read as far as it goes."""
    with opened(source) as file:
        start, size = peek(file), file.seek(0, os.SEEK_END)
    stated = int.from_bytes(start[4:8], "little" if start.startswith(b"RIFF") else "big")
    # A file written to a stream cannot know its length, and states 2 GB or more.
    if start.startswith((b"RIF", b"FORM")) and size / 0.99 < stated < 0x7F000000:
        return [f"The file is cut short, to {size / stated:.0%} of its stated length."]
    return []


def _open(file: BinaryIO) -> InputContainer:
    if peek(file).startswith(b"RIFX"):  # FFmpeg takes big-endian WAV for little-endian
        samples, rate = soundfile.read(file, dtype="float32")
        soundfile.write(file := io.BytesIO(), samples, rate, "FLOAT", format="WAV")
        file.seek(0)
    try:
        container: InputContainer = av.open(
            file, "r", container_options=_CONTAINERS_ONLY, **_ANY_TAGS
        )
    except (av.FFmpegError, OSError, ValueError):
        raise UnreadableError(
            "is not a whole WAV, AIFF, FLAC, MP3, AAC, OGG, Opus, m4a or webm file; save it as one"
        ) from None
    return container


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    track = next(iter(container.streams.audio), None)
    if not track or not (codec := track.codec_context) or not codec.sample_rate:
        raise UnreadableError("has no sound that can be decoded; save it as WAV or FLAC")
    # For the other containers, FFmpeg's duration may be a guess from the bit rate.
    is_exact = container.format.name.startswith(("flac", "mov", "wav"))
    declared = float((track.duration or 0) * (track.time_base or 0)) if is_exact else 0
    check_audio_size(declared, codec.sample_rate * codec.channels)
    seconds, interrupted = 0.0, False
    for packet in container.demux(track):
        progress.report("Reading the recording")
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # tags at either end often fail to decode
            frames, interrupted = [], seconds > 0
        for frame in frames:
            if interrupted:  # what follows would be shifted
                raise UnreadableError(_DAMAGED)
            seconds += frame.samples / frame.rate
            check_audio_size(seconds, frame.rate * codec.channels)  # browsers declare no length
            yield frame
    if seconds < declared - 0.25 and container.format.name != "wav":
        raise UnreadableError(_DAMAGED)


def _mean_and_first_channel(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[Array, Array]]:
    # A resampler holds to one rate and layout, and joined recordings change them.
    for _, run in groupby(frames, lambda frame: (frame.rate, frame.layout.name)):
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, frame_size=SAMPLE_RATE)
        for frame in chain.from_iterable(map(resampler.resample, chain(run, [None]))):
            block = frame.to_ndarray().reshape(frame.samples, -1)
            yield block.mean(axis=1), block[:, 0].copy()
