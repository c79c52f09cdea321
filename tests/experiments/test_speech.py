from dataclasses import replace

import numpy as np
import orjson
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import esncore
from esncore.data import corpus, spectra
from esncore.experiments.speech import EXPERIMENT, Settings
from esncore.experiments.speech import data as speech_data
from esncore.experiments.speech import model as speech_model
from esncore.experiments.speech import network as speech_network
from esncore.experiments.speech.data import Utterance, held_out, held_out_speakers, training_set
from esncore.experiments.speech.decoders import decode
from esncore.experiments.speech.figures import PLOTS, View, notes, players
from esncore.experiments.speech.network import network
from esncore.experiments.speech.settings import VOICES
from esncore.experiments.speech_sound import listening_test
from esncore.figures.theme import finished
from esncore.metrics import nmse
from esncore.paths import ASSETS

SENTENCE = soundfile.read(ASSETS / "speech" / "allison" / "invalid.flac")[0]


def run(preset="paper", **changes):
    return EXPERIMENT.run(EXPERIMENT.settings(preset, **changes))


def write(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, 16000)
    return path


def speakers(folder, count, seconds=0.5):
    for i in range(count):
        write(folder / f"s{i:02}" / "a.wav", SENTENCE[3000 + 500 * i :][: int(16000 * seconds)])
    return folder


def test_the_choice_of_voices_is_what_ships():
    assert set(VOICES) == set(speech_data.corpus(Settings()).speakers)


@pytest.mark.parametrize(("preset", "pitch"), [("paper", False), ("paper", True), ("best", False)])
def test_presets_beat_librosa_by_a_decibel_with_no_diagnosis(preset, pitch):
    result = run(preset, pitch=pitch)
    assert result.metrics["lsd_db"] < result.metrics["lsd_db_classic"] - 1
    assert result.metrics["mfcc_nmse"] < 0.1 * result.metrics["mfcc_nmse_mean"]
    assert not result.diagnoses


def test_with_pitch_an_unseen_voice_is_more_intelligible_than_librosas():
    result = run("best")
    scores = listening_test(result.settings)
    assert scores["stoi"] > scores["stoi_classic"] + 0.04
    assert scores["lsd_db"] == pytest.approx(result.metrics["lsd_db"], abs=0.01)
    assert not result.diagnoses


@pytest.mark.parametrize("semitones", [-5, 0, 4])
def test_the_sound_has_the_shifted_pitch(semitones):
    result = run("best", pitch_shift=semitones)
    before, after = (Utterance.of(result.sounds()[n]).pitch for n in ("original", "resynthesized"))
    voiced = (before > 0) & (after > 0)
    assert voiced.sum() > 0.7 * np.count_nonzero(before)
    assert np.median(12 * np.log2(after[voiced] / before[voiced])) == pytest.approx(
        semitones, abs=0.3
    )
    assert result.metrics == run("best").metrics


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_pitch_shift_keeps_the_loudness_and_does_not_clip(preset):
    plain = run(preset, pitch=True).sounds()["resynthesized"]
    for semitones in (-12, -5, 7, 12):
        shifted = run(preset, pitch=True, pitch_shift=semitones).sounds()["resynthesized"]
        assert shifted.std() == pytest.approx(plain.std(), rel=0.05)
        assert np.abs(shifted).max() < 1


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.parametrize("changes", [{}, {"pitch": True}, {"recurrent": True}], ids=str)
def test_the_saved_model_gives_the_runs_estimates(tmp_path, preset, changes):
    result = run(preset, n_units=60, **changes)
    esncore.save(result.models(), tmp_path / "models.esn")
    model, arrays = esncore.load(tmp_path / "models.esn")["model"], result.arrays()
    for cue, wanted in [("mfcc", "spectrum"), ("spectrum", "mfcc")]:
        estimates = model.predict({name: arrays[name] for name in (cue, "pitch", "utterance")})
        np.testing.assert_array_equal(estimates[wanted], arrays[f"{wanted}_estimate"])
    without_pitch = model.predict({name: arrays[name] for name in ("spectrum", "utterance")})
    np.testing.assert_array_equal(without_pitch["mfcc"], arrays["mfcc_estimate"])
    lsd = spectra.log_spectral_distance(arrays["spectrum"], arrays["spectrum_estimate"])
    assert lsd == result.metrics["lsd_db"]


@pytest.mark.parametrize(
    ("cue", "words"),
    [
        ({"pitch": np.zeros(5)}, "either 'mfcc' or 'spectrum'"),
        ({"mfcc": np.zeros((5, 13))}, "give 'pitch' in Hz"),
        ({"mfcc": np.zeros((13, 5))}, "a row of 13 finite numbers"),
        ({"mfcc": np.zeros((5, 13)), "pitch": np.zeros(4)}, "one finite number for each frame"),
    ],
)
def test_the_model_says_what_input_it_needs(cue, words):
    with pytest.raises(ValueError, match=words):
        run(pitch=True).models()["model"].predict(cue)


def test_the_metrics_are_those_of_the_held_out_arrays():
    result = run()
    arrays, scale = result.arrays(), training_set(result.settings).scale
    error = nmse(arrays["mfcc"] / scale["mfcc"], arrays["mfcc_estimate"] / scale["mfcc"])
    assert error == pytest.approx(result.metrics["mfcc_nmse"], rel=1e-4)
    assert result.features()["states"].shape == (len(held_out(result.settings)[0].level), 500)


def test_g_does_not_refit_the_input_weights():
    s = Settings(n_units=30, recurrent=True, pitch=True)
    moved = network(replace(s, g_spectrum=0.2, g_recurrence=0.5))
    assert moved.unit_weights_ is network(s).unit_weights_
    assert moved.balance_ == pytest.approx(
        {"spectrum": 0.1, "mfcc": 0.2, "pitch": 0.2, "recurrence": 0.5}
    )


def test_the_decoder_gets_nothing_of_the_true_spectrum():
    s = EXPERIMENT.settings("best")
    clip = held_out(s)[0]
    blind = replace(clip, level=np.zeros_like(clip.level), samples=None)
    np.testing.assert_array_equal(*(decode(s, x) for x in (clip, blind)))


def test_a_clip_is_tested_on_and_played_but_not_trained_on(tmp_path):
    result = run(clip=write(tmp_path / "quiet.wav", 0.05 * SENTENCE[:20001]))
    assert network(result.settings) is network(Settings())
    assert len(result.arrays()["spectrum"]) == 126
    sounds = result.sounds()
    assert [len(sound) for sound in sounds.values()] == [20001] * 4
    assert all(0.5 < sound.std() / sounds["original"].std() < 1.5 for sound in sounds.values())


def test_recall_in_pieces_equals_recall_at_once(monkeypatch):
    s = Settings()
    whole = decode(s, held_out(s)[0])
    monkeypatch.setattr(speech_model, "PIECE_FRAMES", 25)
    pieced = decode(s, held_out(s)[0])
    np.testing.assert_allclose(*map(spectra.db_to_power, (pieced, whole)), 0.02, 1e-7)


@pytest.mark.parametrize(
    ("samples", "words"),
    [(np.zeros(16000), "is silent"), (SENTENCE[5000:5160], "lasts only 10 ms")],
)
def test_a_useless_clip_gets_a_sentence(tmp_path, samples, words):
    with pytest.raises(ValueError, match=f"'clip.wav' {words}"):
        run(clip=write(tmp_path / "clip.wav", samples))


def test_a_clip_too_short_for_stoi_still_plays(tmp_path):
    result = run(clip=write(tmp_path / "word.wav", SENTENCE[4000:7000]))
    assert "STOI too short" in players(result.settings)["resynthesized"]


def test_58_speakers_split_into_44_and_14(tmp_path):
    result = run(corpus=speakers(tmp_path, 58), n_units=20)
    s = result.settings
    assert (len(training_set(s).modalities["mfcc"]), len(held_out(s))) == (44, 14)
    assert set(held_out_speakers(s)) != set(held_out_speakers(replace(s, seed=1)))
    assert notes(result.settings) == ["Trained on 44 speakers; 14 are held out."]


def test_a_corpus_names_what_it_cannot_use_and_ignores_strays(tmp_path):
    speakers(tmp_path, 3)
    for name in ("s00/broken.flac", "s00/notes.txt", "s01/._a.wav", "speakers.csv"):
        (tmp_path / name).write_text("not sound")
    write(tmp_path / "s02" / "chapter" / "hush.wav", np.zeros(8000))
    write(tmp_path / "loose.wav", SENTENCE)
    messages = [
        d.message for d in run(corpus=tmp_path, n_units=20).diagnoses if d.code == "left_out"
    ]
    assert len(messages) == 3
    assert all(name in " ".join(messages) for name in ("broken.flac", "hush.wav", "loose.wav"))


def test_a_corpus_needs_two_speakers(tmp_path):
    with pytest.raises(ValueError, match="at least 2 speaker folders"):
        run(corpus=speakers(tmp_path, 1))


def test_a_large_corpus_is_cut_to_size(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_SPEAKERS", 3)
    monkeypatch.setattr(corpus, "MAX_SECONDS_IN_ALL", 3)
    found = corpus.read_corpus(speakers(tmp_path, 4, seconds=2))
    assert [sum(map(len, clips)) for clips in found.speakers.values()] == [16000] * 3
    assert "first 3 speakers" in found.left_out[0]


def test_too_much_work_is_refused_up_front(monkeypatch):
    monkeypatch.setattr(speech_network, "MAX_STATES", 1_000_000)
    with pytest.raises(ValueError, match="1999 units are too many"):
        run(n_units=1999)
    with pytest.raises(ValueError, match="too many with recurrence"):
        run(n_units=1001, recurrent=True)


@pytest.fixture(scope="module")
def tiny_corpus(tmp_path_factory):
    return speakers(tmp_path_factory.mktemp("corpus"), 3, seconds=0.8)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.fixed_dictionaries(
        {
            name: st.sampled_from([getattr(Settings, name), p.low, p.high])
            if hasattr(p, "low")
            else st.booleans()
            for name, p in Settings.parameters().items()
            if name not in ("clip", "corpus", "voice", "n_units")
        }
    ),
    st.sampled_from([2, 30]),
)
def test_any_settings_give_finite_numbers_sounds_and_figures(tiny_corpus, changes, n_units):
    result = run(corpus=tiny_corpus, n_units=n_units, **changes)
    assert np.isfinite(list(result.metrics.values())).all()
    assert all(np.abs(sound).max() <= 1 for sound in result.sounds().values())
    assert "nan" not in str(players(result.settings))
    for plot in PLOTS.values():
        assert b"null" not in orjson.dumps(finished(plot.draw(result.settings, View(time=600))))


def test_a_clip_from_the_corpus_is_not_trained_on(tmp_path):
    for folder in speakers(tmp_path, 4).iterdir():
        s = Settings(corpus=tmp_path, clip=folder / "a.wav")
        (clip,), trained = held_out(s), training_set(s)
        mean, scale = trained.mean["spectrum"], trained.scale["spectrum"]
        seen = [x * scale + mean for x in trained.modalities["spectrum"]]
        assert len(seen) == 3
        assert not any(np.allclose(level, clip.level, atol=0.01) for level in seen)


def test_a_shipped_clip_needs_its_voice_held_out():
    clip = ASSETS / "speech" / "carlo" / "vm-mismatch.flac"
    with pytest.raises(ValueError, match="set voice to carlo"):
        run(clip=clip)
    assert len(held_out(Settings(clip=clip, voice="carlo"))) == 1
