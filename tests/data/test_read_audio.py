import io
import re
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from esncore.data import read_audio
from esncore.data.readers import limits
from esncore.data.readers.audio import audio_notes
from esncore.data.readers.source import is_recording

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def tone(rate, seconds=1.0):
    return 0.3 * np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)


def upload(content, name="clip.wav"):
    buffer = io.BytesIO(content)
    buffer.name = name
    return buffer


def written(samples, rate, format="WAV", **options):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format=format, **options)
    return buffer.getvalue()


def encoded(container_format, codec, seconds=1.0, **options):
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container_format, options=options) as container:
        track = container.add_stream(codec, rate=48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(48_000, seconds)[None].astype("f4"), "flt", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    return buffer.getvalue()


def assert_is_the_tone(samples):
    assert samples.dtype == np.float32
    assert samples.shape == (pytest.approx(16_000, abs=1100),)
    assert samples[2000:14_000].std() == pytest.approx(0.3 / np.sqrt(2), rel=0.05)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440


@pytest.mark.parametrize(
    "options",
    [
        *({"subtype": s} for s in ("PCM_U8", "PCM_24", "FLOAT", "DOUBLE", "ULAW", "IMA_ADPCM")),
        *({"endian": "BIG", "subtype": s} for s in ("PCM_16", "PCM_24", "FLOAT", "ULAW")),
        *({"format": name} for name in ("RF64", "WAVEX", "FLAC", "OGG", "MP3", "AIFF")),
    ],
    ids=str,
)
def test_wav_in_its_forms_and_other_files(options):
    assert_is_the_tone(read_audio(upload(written(tone(8000), 8000, **options))))


@pytest.mark.parametrize("form", [("ipod", "aac"), ("webm", "libopus"), ("ogg", "libopus")])
def test_phone_and_browser_recordings_load_whatever_their_name(form):
    assert_is_the_tone(read_audio(upload(encoded(*form), "mislabelled.mp3")))


@QUICK
@given(rate=st.integers(4000, 96_000), n_channels=st.integers(1, 12))
def test_any_rate_and_channel_count(rate, n_channels):
    gains = np.linspace(0.5, 1.5, n_channels) if n_channels > 1 else [1]
    samples = read_audio(upload(written(np.outer(tone(rate), gains), rate)))
    assert len(samples) == 16_000
    np.testing.assert_allclose(samples[200:-200], tone(16_000)[200:-200], atol=2e-3)


def test_raw_aac_is_a_recording_whatever_its_name():
    file = upload(encoded("adts", "aac"), "data")
    assert is_recording(file) and not is_recording(upload("a\n1\n".encode("utf-16"), "data"))
    assert np.abs(np.fft.rfft(read_audio(file), 16_000)).argmax() == 440


def test_opposite_channels_do_not_cancel():
    assert_is_the_tone(read_audio(upload(written(np.outer(tone(8000), [1, -1]), 8000))))


def test_sound_above_8_khz_does_not_fold_down():
    high = 0.5 * np.sin(2 * np.pi * 10_000 * np.arange(48_000) / 48_000)
    assert np.abs(read_audio(upload(written(high, 48_000)))[200:-200]).max() < 1e-3


def test_paths_and_second_reads(tmp_path):
    (path := tmp_path / "a.flac").write_bytes(written(tone(16_000), 16_000, "FLAC"))
    buffer = upload(path.read_bytes())
    for again in (path, str(path), buffer, buffer):
        np.testing.assert_allclose(read_audio(again), tone(16_000), atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"endian": "BIG"}, {"format": "AIFF"}], ids=str)
@pytest.mark.parametrize("percent", [28, 95])
def test_a_cut_wav_or_aiff_is_read_as_far_as_it_goes_and_said_to_be_cut(options, percent):
    content = written(tone(16_000), 16_000, **options)
    file = upload(content[: len(content) * percent // 100])
    note = f"The file is cut short, to {percent}% of its stated length."
    assert audio_notes(file) == [note] and audio_notes(upload(content)) == []
    with pytest.warns(UserWarning, match=note):
        samples = read_audio(file)
    assert -2048 < len(samples) - 160 * percent < 30  # older FFmpeg drops the unfinished packet
    np.testing.assert_allclose(samples, tone(16_000)[: len(samples)], atol=1e-4)


REFUSALS = {
    "is empty": b"",
    "has no samples": written(np.zeros(0), 8000),
    "infinite or NaN": written(np.array([0, np.inf] * 99), 8000, subtype="FLOAT"),
    "cut short": written(tone(16_000, 3), 16_000, "FLAC")[:9000],
    "is not a whole WAV": b"time,value\n1,2\n",
    "save it as one": written(tone(8000), 8000, "AU"),
    "more than 10 minutes": written(np.zeros(5000), 1),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals_name_the_file_and_the_cause(cause):
    with pytest.raises(ValueError, match=rf"^'clip\.wav' .*{cause}"):
        read_audio(upload(REFUSALS[cause]))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_never_opens_another_file(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(written(tone(8000), 8000))
    (tmp_path / "list.m3u8").write_text(playlist)
    with pytest.raises(ValueError, match="is not a whole WAV"):
        read_audio("list.m3u8")


def test_a_small_file_that_expands_is_refused_before_allocating():
    content = written(np.zeros(8000 * 700, np.int16), 8000, "FLAC")
    assert len(content) < 50_000
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="more than 10 minutes"):
            read_audio(upload(content))
        assert tracemalloc.get_traced_memory()[1] < 2e6
    finally:
        tracemalloc.stop()


def test_a_recording_with_no_length_in_its_header_is_measured(monkeypatch):
    content = encoded("webm", "libopus", seconds=3, live="1")
    assert len(read_audio(upload(content))) == pytest.approx(48_000, abs=500)
    monkeypatch.setattr(limits, "MAX_SECONDS", 1)
    with pytest.raises(ValueError, match="lasts more than"):
        read_audio(upload(content))


@pytest.mark.filterwarnings("error")
def test_a_streamed_wav_with_no_length_is_read_whole():
    content, unknown = written(tone(8000), 8000), struct.pack("<i", -1)
    assert_is_the_tone(
        read_audio(upload(b"RIFF" + unknown + content[8:40] + unknown + content[44:]))
    )


SHORT = [written(tone(8000, 0.1), 8000, name) for name in ("WAV", "FLAC", "MP3")] + [
    written(tone(8000, 0.1), 8000, endian="BIG"),
    encoded("ipod", "aac", 0.1),
    encoded("ogg", "libopus", 0.1),
    encoded("webm", "libopus", 0.1),
]


@pytest.mark.filterwarnings("ignore:The file is cut short")
@settings(QUICK, max_examples=200)
@given(st.integers(0, len(SHORT) - 1), st.integers(0, 1500), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_gives_samples_or_one_sentence(which, place, junk, cut):
    content = SHORT[which][:place] + junk + (b"" if cut else SHORT[which][place + len(junk) :])
    try:
        samples = read_audio(upload(content))
    except ValueError as error:
        assert re.fullmatch(r"'clip\.wav' .+; .+\.", str(error))
    else:
        assert samples.ndim == 1 and len(samples) and np.isfinite(samples).all()


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = tmp_path / "tagged.wav"
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        file.title = "cafe noir"
        file.write(np.full(1600, 0.25))
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    assert np.array_equal(read_audio(path), np.full(1600, 0.25))
