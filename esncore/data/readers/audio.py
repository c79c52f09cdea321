"""Reads a recording as mono at 16 kHz."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, BinaryIO

import av
import numpy as np
import soundfile
import soxr
from av.container import InputContainer

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.limits import check_audio_size
from esncore.data.readers.source import Source, UnreadableError, opened, peek
from esncore.data.spectra import SAMPLE_RATE

# FFmpeg also reads playlists, which name other files and addresses. It gets these containers only,
# and no protocol with which to open anything.
_CONTAINERS_ONLY = {"format_whitelist": "wav,flac,mp3,ogg,mov,matroska", "protocol_whitelist": "-"}
# Before version 19, PyAV must be told not to fail on tags that are not UTF-8.
_ANY_TAGS: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
_DAMAGED = "is damaged or cut short; export or copy it again"

Blocks = Iterator[tuple[int, Array]]  # the sample rate, and (samples, channels) at that rate


def read_audio(source: Source) -> Array:
    """A WAV, FLAC, MP3, OGG, Opus, m4a or webm recording as float32 samples (T,) at 16 kHz.

    `source` is a path or a binary buffer. The channels are averaged; full scale is 1.
    """
    with opened(source) as file:
        # FFmpeg takes big-endian WAV for little-endian, and decodes noise.
        blocks = _big_endian_blocks(file) if peek(file, 4) == b"RIFX" else _ffmpeg_blocks(file)
        try:
            samples = np.concatenate([np.empty(0, np.float32), *_resampled(blocks)])
        except (av.FFmpegError, soundfile.SoundFileError):
            raise UnreadableError(_DAMAGED) from None
        if len(samples) == 0:
            raise UnreadableError("has no samples; choose a recording with sound in it")
        if not np.isfinite(samples).all():
            raise UnreadableError("has samples that are infinite or NaN; export it again")
        return samples


def _resampled(blocks: Blocks) -> Iterator[Array]:
    seconds = 0.0
    for rate, run in groupby(blocks, key=lambda block: block[0]):
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        for _, block in run:
            seconds += len(block) / rate
            check_audio_size(seconds, rate * block.shape[1])  # headers can be wrong
            progress.report("Reading the recording")
            with np.errstate(all="ignore"):
                mono = block @ np.full(block.shape[1], 1 / block.shape[1], np.float32)
            yield resampler.resample_chunk(mono)
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def _big_endian_blocks(file: BinaryIO) -> Blocks:
    with soundfile.SoundFile(file) as sound:
        check_audio_size(sound.frames / sound.samplerate, sound.samplerate * sound.channels)
        while len(block := sound.read(8192, dtype="float32", always_2d=True)):
            yield sound.samplerate, block


def _ffmpeg_blocks(file: BinaryIO) -> Blocks:
    with _open(file) as container:
        _check_length(container)
    with _open(file) as container:
        # A converter holds to one rate and layout, and joined recordings change them.
        for (rate, _), frames in groupby(_frames(container), lambda f: (f.rate, f.layout.name)):
            converter = av.AudioResampler("flt")
            for frame in frames:
                for floats in converter.resample(frame):
                    yield rate, floats.to_ndarray().reshape(floats.samples, -1)


def _open(file: BinaryIO) -> InputContainer:
    file.seek(0)
    try:
        container: InputContainer = av.open(
            file, "r", container_options=_CONTAINERS_ONLY, **_ANY_TAGS
        )
    except (av.FFmpegError, OSError, ValueError):
        raise UnreadableError(
            "is not a whole WAV, FLAC, MP3, OGG, Opus, m4a or webm recording; save it as one"
        ) from None
    tracks = container.streams.audio
    if not tracks or not tracks[0].codec_context or not tracks[0].codec_context.sample_rate:
        container.close()
        raise UnreadableError("has no sound that can be decoded; save it as WAV or FLAC")
    return container


def _check_length(container: InputContainer) -> None:
    """Add up the packets without decoding them: browsers write no length in the header."""
    track = container.streams.audio[0]
    codec = track.codec_context
    tick, density = float(track.time_base or 0), codec.sample_rate * codec.channels
    # For the other containers, FFmpeg's duration may be a guess from the bit rate.
    is_exact = container.format.name.startswith(("flac", "mov"))
    declared = (track.duration or 0) * tick if is_exact else 0
    check_audio_size(declared, density)
    seconds = 0.0
    for packet in container.demux(track):
        seconds += min((packet.duration or 0) * tick, 10)  # Ogg's last can be far off
        check_audio_size(seconds, density)
    if seconds < declared - 0.25:
        raise UnreadableError(_DAMAGED)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Tags at either end often fail to decode. A failure between them would shift what follows."""
    started = interrupted = False
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            interrupted = started
            continue
        if frames and interrupted:
            raise UnreadableError(_DAMAGED)
        started = started or bool(frames)
        yield from frames
