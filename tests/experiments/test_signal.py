import io
import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal

import esncore
from esncore.data import read_audio, read_series
from esncore.data.corpus import read_speech
from esncore.data.distortions import distort
from esncore.experiments import drafts, signal
from esncore.experiments.signal import Settings, figures, model, paper, run
from esncore.experiments.signal import experiment as signal_experiment
from esncore.experiments.signal.data import series
from esncore.experiments.user_file import UserFile
from esncore.figures.encoding import encode
from esncore.metrics import nrmse
from esncore.paths import ASSETS
from tests.board.client import Client

T = np.arange(1200)
WAVE = np.sin(0.3 * T) + 0.5 * np.sin(0.53 * T)
OTHER = np.sin(0.41 * T)


def csv(columns, name="data.csv"):
    text = pd.DataFrame(columns).to_csv(index=False, na_rep="NA")
    return UserFile.from_bytes(name, text.encode())


def wav(samples, name="clip.wav"):
    soundfile.write(buffer := io.BytesIO(), samples, 16_000, format="WAV")
    return UserFile.from_bytes(name, buffer.getvalue())


def codes(result):
    return [diagnosis.code for diagnosis in result.diagnoses]


def draw_all(result, **view):
    return [
        encode(plot.draw(result.settings, figures.View(**view))) for plot in figures.PLOTS.values()
    ]


@pytest.mark.parametrize("example", ["heartbeat", "lorenz", "voice"])
def test_the_examples_need_no_tuning(example):
    result = run(Settings(example=example))
    assert result.metrics["nrmse"] < min(0.5, 0.9 * result.metrics["nrmse_linear"])
    assert result.metrics["nrmse_plain"] < min(0.9, result.metrics["nrmse_input"] / 2)
    assert codes(result) == []
    assert all(figure.get("data") or figure["blocks"] for figure in draw_all(result, channel=2))


@pytest.mark.parametrize(
    ("method", "distortion"),
    [("paper", name) for name in ("shift", "scale", "both", "noise", "warp")]
    + [("cascade", name) for name in ("shift", "steps", "warp")],
)
def test_the_metric_is_that_of_the_arrays(method, distortion):
    file = csv({"a": WAVE, "b": 50 * OTHER})
    result = run(Settings(file=file, distortion=distortion, method=method))
    arrays = result.arrays()
    assert_allclose(arrays["target"][:, 0], WAVE[900:])
    assert_array_equal(arrays["step"], T[900:])
    error = nrmse(arrays["target"], arrays["prediction"])
    assert error == pytest.approx(result.metrics["nrmse"], rel=1e-2) and error < 0.6
    linear = nrmse(arrays["target"], arrays["prediction_linear"])
    assert linear == pytest.approx(result.metrics["nrmse_linear"])
    assert result.features()["features"].shape == (300, paper.feature_count(result.settings))
    draw_all(result)


@pytest.mark.parametrize(("gain", "offset"), [(1e-9, 0), (1e7, 3e12)])
def test_results_are_in_the_users_units_at_any_scale(gain, offset):
    plain, scaled = (run(Settings(file=csv({"a": v}))) for v in (WAVE, gain * WAVE + offset))
    back = (scaled.arrays()["prediction"] - offset) / gain
    assert_allclose(back, plain.arrays()["prediction"], atol=1e-3)


def test_the_held_out_stretch_shapes_nothing():
    changed = np.where(T < 900, WAVE, 7 * OTHER + 3)
    first, second = (run(Settings(file=csv({"a": v}))).models() for v in (WAVE, changed))
    assert_array_equal(first["reservoir"].input_weights_, second["reservoir"].input_weights_)
    assert_array_equal(first["readout"].weights, second["readout"].weights)
    assert_array_equal(first["model"].predict(WAVE), second["model"].predict(WAVE))


@pytest.mark.parametrize("distortion", ["shift", "scale"])
def test_the_cascade_is_well_ahead_of_the_filter_on_a_signal_that_is_not_gaussian(distortion):
    rng = np.random.default_rng(0)
    bursts = np.convolve(rng.exponential(size=6000) * (rng.random(6000) < 0.04), 0.9 ** T[:60])
    found = run(Settings(file=bursts, distortion=distortion)).metrics
    assert found["nrmse"] < 0.85 * found["nrmse_linear"] < found["nrmse_input"]


def test_both_methods_have_one_baseline_and_each_reports_its_own_damage():
    ours, theirs = (run(Settings(method=method)) for method in ("cascade", "paper"))
    assert ours.metrics["nrmse_plain"] == theirs.metrics["nrmse"]
    assert ours.metrics["nrmse_linear"] == pytest.approx(theirs.metrics["nrmse_linear"])
    assert ours.metrics["nrmse_linear"] == run(Settings(n_layers=0)).curves()["layers"]["nrmse"][0]
    clean = series(ours.settings).clean.values
    for result in (ours, theirs):
        damage = nrmse(clean[3000:], result.models()["model"].predict(clean)[3000:])
        assert result.metrics["nrmse_clean"] == pytest.approx(damage, rel=0.02)


def drift_of(**changes):
    arrays = run(Settings(noise=0, n_layers=0, **changes)).arrays()
    return (arrays["input"] - arrays["target"])[:, 0] / series(Settings()).clean.scale


def test_the_drift_has_the_period_that_the_user_gives():
    crossings = np.sum(np.diff(np.sign(drift_of(period=50))) != 0)
    assert crossings == pytest.approx(2 * 1000 / 50, rel=0.13)
    jumps = np.sum(np.abs(np.diff(drift_of(distortion="steps", period=20))) > 1e-3)
    assert jumps == pytest.approx(1000 / 20, rel=0.3)
    assert 2 <= abs(drift_of(distortion="ramp")[-1]) <= 3  # over the whole series
    assert 2 <= abs(np.diff(drift_of(distortion="ramp", period=500)[::500])[0]) <= 3


@pytest.mark.parametrize("distortion", ["ramp", "steps"])
def test_a_ramp_and_steps_are_taken_out(distortion):
    found = run(Settings(distortion=distortion)).metrics
    assert found["nrmse"] < found["nrmse_input"] / 4


GAS, HEAT = (
    np.convolve(row, np.ones(9) / 3, "same") for row in default_rng(0).normal(size=(2, 1200))
)
SENSORS = pd.DataFrame(
    {"time": T / 10, "gas": 40 + 10 * GAS, "cheap": np.tanh(GAS) + HEAT / 5, "heat": 20 + 3 * HEAT}
)


def test_a_reference_is_recovered_from_the_other_columns_as_they_are():
    gappy = SENSORS.assign(gas=SENSORS["gas"].mask(T % 50 == 3), flat=1.0)
    result = run(Settings(file=gappy, target="gas"))
    arrays, saved = result.arrays(), result.models()
    assert result.metrics["nrmse"] < 0.7 * result.metrics["nrmse_linear"] and codes(result) == []
    assert not {"nrmse_input", "nrmse_clean"} & result.metrics.keys()
    assert_allclose(arrays["input"], SENSORS[["cheap", "heat"]].to_numpy()[arrays["step"]], 1e-5)
    assert (saved["columns"][0].inputs, saved["columns"][0].outputs) == (
        ("cheap", "heat"),
        ("gas",),
    )
    output = saved["model"].predict(SENSORS.drop(columns="gas"))
    assert_allclose(output[arrays["step"]], arrays["prediction"], atol=1e-3)
    draw_all(result, channel=2)


@pytest.mark.parametrize("method", ["cascade", "paper"])
def test_several_references_come_from_one_column(method):
    file = SENSORS.assign(square=GAS**2)
    result = run(Settings(file=file, column="cheap", target=["gas", "square"], method=method))
    assert result.arrays()["prediction"].shape == (300, 2) and result.metrics["nrmse"] < 0.8
    draw_all(result, channel=2)


def test_the_overview_follows_the_method_and_the_input():
    def shown(client):
        plots = [panel["name"] for panel in client.parts["rows"][1]]
        return plots, [tile["name"] for tile in client.parts["readings"]["tiles"]]

    client, tiles = Client("signal"), ["nrmse", "nrmse_linear", "nrmse_input", "nrmse_clean"]
    assert shown(client) == (["layers", "clean"], tiles) and "target" not in client.controls()
    assert shown(client.set(method="paper")) == (["errors", "clean"], [*tiles, "nrmse_pca"])
    client.set(method="cascade", example="lorenz").set(target=["z"])
    assert shown(client) == (["layers"], tiles[:2]) and "strength" not in client.controls()
    assert client.controls()["column"]["inUse"] == ["x", "y"]


def test_a_data_frame_or_an_array_goes_where_a_file_does():
    frame = pd.DataFrame({"a": WAVE, "note": "text"}, pd.date_range("2020", periods=1200, tz="CET"))
    frame = frame[T != 70][::-1]
    from_frame, from_file = (series(Settings(file=f)) for f in (frame, csv(frame.reset_index())))
    assert from_frame.names == from_file.names and not from_frame.known[70]
    assert_allclose(from_frame.clean.values, from_file.clean.values)
    paired = series(Settings(file=WAVE, pair=pd.Series(2 * WAVE)))
    assert_array_equal(paired.second.values[:, 0], 2 * WAVE)
    with pytest.raises(ValueError, match="not a table of real numbers; give a path"):
        Settings(file=[["a"], ["b"]])


def test_time_index_constant_and_patchy_columns_are_not_signal_unless_picked():
    patchy = np.where(T % 2, OTHER, np.nan)
    file = csv({"": T, "sec": T / 250, "month": T % 12 + 1, "on": 1, "rare": patchy, "a": WAVE})
    assert series(Settings(file=file)).names == ("a",)
    notes = " ".join(figures.notes(Settings(file=file)))
    assert "time or index: 'column 1', 'sec', 'month'" in notes and "'on', 'rare'" in notes
    assert series(Settings(file=file, column=["a", "1"])).names == ("a", "column 1")
    assert figures.choices(Settings(file=file))["column"][-1] == "a"


def test_gaps_are_counted_and_never_scored():
    file = csv({"a": np.where(T % 100 == 50, -200, WAVE)})
    assert "unnamed_marker" in codes(run(Settings(file=file)))
    result = run(Settings(file=file, missing="-200"))
    arrays = result.arrays()
    assert codes(result) == [] and "12 gaps" in figures.notes(result.settings)[0]
    assert_allclose(arrays["target"][:, 0], WAVE[arrays["step"]])
    assert not np.any(arrays["step"] % 100 == 50)
    draw_all(result)


def test_a_second_recording_is_the_pair_and_the_saved_models_take_it_as_it_is():
    second = -1000 * (WAVE + 2 * np.sin(0.02 * T))[:1160] + 5000
    result = run(Settings(file=csv({"a": WAVE}), pair=csv({"other name": second}), noise=0))
    assert result.metrics["nrmse"] < 0.2
    assert "the longer is cut" in " ".join(figures.notes(result.settings))
    esncore.save(result.models(), buffer := io.BytesIO())
    models = esncore.load(buffer)
    estimate = models["readout"].predict(models["reservoir"].transform(second))
    assert nrmse(WAVE[870:1160, None], estimate[870:]) == pytest.approx(
        result.metrics["nrmse_plain"], rel=0.02
    )
    assert_allclose(models["model"].predict(second)[870:], result.arrays()["prediction"], atol=1e-2)
    draw_all(result)


def test_a_recording_becomes_mel_bands_without_its_final_silence():
    noise = np.random.default_rng(0).normal(0, 0.1, 48_000) * (
        1.1 + np.sin(np.arange(48_000) / 700)
    )
    result = run(Settings(file=wav(np.pad(noise, (0, 32_000)), "no extension")))
    assert result.arrays()["target"].shape == (pytest.approx(75, abs=2), 20)


LEAVING_THEIR_RANGE = {
    "trend": WAVE + 30 * (T / 1200) ** 1.5,
    "level shifts": WAVE + 4 * (T > 350) + 8 * (T > 1000),
    "growth": (WAVE + 4) * (T > 350) * np.where(T > 1020, 25, 1) + 0.1 * OTHER,
}


@pytest.mark.parametrize("kind", LEAVING_THEIR_RANGE)
def test_a_series_that_leaves_its_training_range_is_followed(kind):
    result = run(Settings(file=csv({"a": LEAVING_THEIR_RANGE[kind], "b": OTHER})))
    is_worse = result.metrics["nrmse"] > result.metrics["nrmse_input"]
    assert result.metrics["nrmse"] < 0.7 and codes(result) == ["beyond_training"] * is_worse


def test_a_short_recording_is_not_learnt_by_heart():
    clips = [sorted(voice.glob("*.flac"))[0] for voice in sorted(ASSETS.glob("speech/*/"))[:3]]
    for clip in clips:
        file = wav(read_audio(clip)[4000:28_000])
        found = run(Settings(file=file)).metrics
        assert found["nrmse"] < min(1.1 * found["nrmse_linear"], 0.9)


def test_a_short_second_recording_is_not_learnt_by_heart():
    clip = read_audio(sorted(ASSETS.glob("speech/*/*.flac"))[0])[4000:36_000]
    muffled = np.convolve(clip, np.ones(4) / 4, "same")
    muffled += np.random.default_rng(0).normal(0, 1e-4, len(clip))
    assert run(Settings(file=wav(clip), pair=wav(muffled))).metrics["nrmse"] < 0.8


def test_a_microphones_offset_is_not_sound():
    clip = read_audio(sorted(ASSETS.glob("speech/*/*.flac"))[0])
    plain, raised = (wav(clip / 4 + offset) for offset in (0, 0.25))
    assert_allclose(*(read_speech(file.source(), "clip") for file in (plain, raised)), atol=1e-3)
    assert_allclose(*(series(Settings(file=file)).clean.mean for file in (plain, raised)), atol=0.1)


def test_a_trend_that_saturates_the_units_is_diagnosed():
    result = run(Settings(file=csv({"a": WAVE + np.exp(T / 100)}), input_scale=10, method="paper"))
    assert "beyond_training" in codes(result)


@pytest.mark.parametrize("distortion", ["shift", "warp"])
def test_chunks_equal_one_run(distortion, monkeypatch):
    monkeypatch.setattr(model, "_CHUNK_VALUES", 70)
    u = distort(distortion, WAVE[:300, None].astype("f4"), np.random.default_rng(0), strength=2)
    reservoir = esncore.Reservoir(10).fit(u.values)
    pieces = [states for _, states in model.state_chunks(reservoir, u)]
    assert_allclose(np.concatenate(pieces), u.align(reservoir.transform(u.values)), atol=1e-5)


def test_a_long_series_never_holds_all_its_states_and_keeps_its_peak_when_drawn():
    values = np.resize(WAVE, 300_000)
    values[123_457] = 9
    np.save(buffer := io.BytesIO(), values)
    long = Settings(file=UserFile.from_bytes("long.npy", buffer.getvalue()), n_units=100)
    series(long)
    run(Settings())
    tracemalloc.start()
    try:
        run(long)
        assert tracemalloc.get_traced_memory()[1] < 300_000 * 100 * 4 / 2
    finally:
        tracemalloc.stop()
    trace = figures.preview(long, figures.View())["data"][0]
    assert len(trace["x"]) < 1500 and trace["customdata"].max() == 9
    with pytest.raises(ValueError, match="use at most 816 units"):
        run(Settings(file=long.file, n_units=2000))


@pytest.mark.parametrize("method", ["cascade", "paper"])
@pytest.mark.parametrize("distortion", ["shift", "warp"])
def test_the_saved_model_gives_the_runs_predictions(distortion, method):
    gappy = np.where(T % 90 == 7, np.nan, 1e3 * OTHER + 1e6)
    result = run(Settings(file=csv({"a": WAVE, "b": gappy}), distortion=distortion, method=method))
    esncore.save(result.models(), buffer := io.BytesIO())
    saved, arrays = esncore.load(buffer)["model"], result.arrays()
    u = pd.DataFrame(arrays["model_input"], columns=["a", "b"]).assign(other=0)
    output = saved.predict(u[["other", "b", "a"]])
    for channel, expected in zip(output.T, arrays["prediction"].T, strict=True):
        assert_allclose(np.interp(arrays["model_rows"], u.index, channel), expected, 1e-6, 1e-5)
    with pytest.raises(ValueError, match="lacks 'b'"):
        saved.predict(u[["a"]])
    with pytest.raises(ValueError, match=r"one step a row|one row for each step"):
        saved.predict(arrays["model_input"].T)


def test_the_model_bridges_the_gaps_of_a_second_recording_as_the_run_did():
    second = np.where(T % 50 == 7, np.nan, 3 * WAVE + np.sin(0.02 * T))
    result = run(Settings(file=csv({"a": WAVE}), pair=csv({"b": second}), noise=0))
    output, arrays = result.models()["model"].predict(second), result.arrays()
    assert_allclose(output[arrays["step"]], arrays["prediction"], atol=1e-4)
    assert np.isnan(second).any()


@pytest.mark.parametrize("row", [300, 1000])
def test_one_outlier_is_named_and_spoils_nothing(row):
    clean, spoilt = (
        run(Settings(file=csv({"a": v}))) for v in (WAVE, np.where(row == T, 9999, WAVE))
    )
    assert codes(spoilt) == ["outlier"] and f"9999 in row {row + 1}" in spoilt.diagnoses[0].message
    assert spoilt.metrics["nrmse"] == pytest.approx(clean.metrics["nrmse"], rel=0.1)


def test_spikes_that_recur_are_signal():
    assert series(Settings(file=csv({"a": WAVE + 100 * (T % 250 == 9)}))).known.all()


@pytest.mark.parametrize("names", [("y", "x", "z2"), ("Z", "Y", "X")])
def test_a_second_recording_is_paired_by_name(names):
    first = {"x": WAVE, "y": OTHER, "z": np.cos(0.2 * T)}
    second = {name: np.where(T % 100 == 5, -200, first[name[0].lower()]) for name in names}
    chosen = Settings(file=csv(first), pair=csv(second, "second.csv"))
    assert [name[0].lower() for name in series(chosen).second.names] == ["x", "y", "z"]
    assert f"'y' from {series(chosen).second.names[1]!r}" in " ".join(figures.notes(chosen))
    assert "'second.csv' is exactly -200" in run(chosen).diagnoses[0].message


def dates(step, start="2020-01-01", **more):
    return pd.date_range(start, periods=len(T), freq=step, **more)


CLOCKS = {
    "days": {"date": dates("D")},
    "working days": {"date": dates("B")},
    "months": {"date": dates("ME")},
    "quarters": {"date": dates("QS", "1800-01-01")},
    "year and month": {"year": 1900 + T // 12, "month": 1 + T % 12},
    "date and hour": {"date": dates("h").date, "hour": T % 24},
    "compact dates": {"date": dates("D").strftime("%Y%m%d")},
    "compact dates and seconds": {"date": dates("h").strftime("%Y%m%d"), "time": 3600 * T},
    "compact months": {"period": dates("MS").strftime("%Y%m")},
    "year and quarter": {"year": 1800 + T // 4, "quarter": 1 + T % 4},
    "three days a week": {"date": dates(pd.offsets.CDay(weekmask="Mon Wed Fri"))},
    "working days in a zone": {"date": dates("B", tz="Europe/London")},
    "times of day": {"time": dates("5min").time},
    "seconds": {"time (s)": T / 250},
    "jitter": {"t": T + np.random.default_rng(0).uniform(-0.1, 0.1, len(T))},
}


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("clock", CLOCKS)
def test_the_series_follows_its_times(clock, direction):
    kept = (T != 77) & ((T < 500) | (T >= 530))
    frame = pd.DataFrame({**CLOCKS[clock], "a": WAVE})[kept][::direction]
    data = series(Settings(file=csv(frame)))
    assert data.names == ("a",)
    assert_array_equal(data.known, kept)
    assert_allclose(data.clean.values[kept, 0], WAVE[kept])


def test_a_falling_year_beside_a_week_reverses_the_rows():
    frame = pd.DataFrame({"year": 1990 + T // 52, "week": 1 + T % 52, "a": WAVE})
    assert_allclose(series(Settings(file=csv(frame[::-1]))).clean.values[:, 0], WAVE)


def test_days_in_a_time_zone_stay_the_days_that_they_are():
    frame = pd.DataFrame({"date": dates("MS", tz="Asia/Tokyo"), "a": WAVE})
    for source in (frame, csv(frame).source()):
        assert_array_equal(read_series(source).index, dates("MS"))


UNBROKEN = {
    "spring": dates("h", "2021-03-01", tz="Europe/Berlin").tz_localize(None),
    "autumn": dates("15min", "2021-11-01", tz="America/New_York").tz_localize(None),
    "offsets": dates("D", tz="Europe/Berlin"),
    "late stamps": T + 0.9 * (T % 97 == 50),
    "strong jitter": T + np.random.default_rng(0).uniform(-0.4, 0.4, len(T)),
    "events": np.random.default_rng(0).exponential(size=len(T)).cumsum(),
}


@pytest.mark.parametrize("clock", UNBROKEN)
def test_daylight_saving_and_uneven_stamps_make_no_gaps(clock):
    data = series(Settings(file=csv({"time": UNBROKEN[clock], "a": WAVE})))
    assert_allclose(data.clean.values[:, 0], WAVE)


def test_repeated_dates_are_refused_unless_the_rows_are_copies_or_time_order_is_off():
    days = dates("D")[T // 2]
    with pytest.raises(ValueError, match="2020-01-01 occurs twice"):
        series(Settings(file=csv({"date": days, "a": WAVE})))
    assert (
        len(series(Settings(file=csv({"date": days, "a": WAVE}), time_order=False)).known) == 1200
    )
    assert len(series(Settings(file=csv({"date": days, "a": WAVE[T // 2]}))).known) == 600


def test_two_dated_recordings_are_paired_by_date():
    frame = pd.DataFrame({"date": dates("D"), "a": WAVE})
    data = series(Settings(file=csv(frame), pair=csv(frame[25:])))
    assert_array_equal(data.clean.values, data.second.values)


def test_an_unreadable_column_matters_only_when_it_is_used():
    file = csv({"a": WAVE, "b": np.where(T == 5, "oops", OTHER.astype(str))})
    assert series(Settings(file=file, column="a")).names == ("a",)
    for column in ((), "b"):
        with pytest.raises(ValueError, match="'oops' among the numbers of 'b' on line 7"):
            series(Settings(file=file, column=column))


def test_a_workbooks_sheets_are_offered():
    with pd.ExcelWriter(buffer := io.BytesIO()) as book:
        for name, n_rows in (("long", 200), ("short", 120)):
            pd.DataFrame({name: WAVE[:n_rows]}).to_excel(book, sheet_name=name, index=False)
    chosen = Settings(file=UserFile.from_bytes("book.xlsx", buffer.getvalue()), sheet="short")
    offered = figures.choices(chosen)
    assert (offered["column"], offered["sheet"]) == (["short"], ["long", "short"])
    assert figures.choices(Settings(file=csv({"a": WAVE})))["sheet"] == []


REFUSALS = {
    "side by side in a row": {"file": csv(pd.DataFrame([WAVE[:400]]))},
    "only 36 steps": {"file": csv({"a": WAVE[:36]})},
    "'a' of 'data.csv' is constant": {"file": csv({"a": 0 * T})},
    "only time or index": {"file": csv({"t": T})},
    "no column of numbers called 'b'": {"file": csv({"a": WAVE}), "column": "b"},
    "constant until": {"file": csv({"a": WAVE * (T > 950)})},
    "last quarter of 'data.csv' is constant": {"file": csv({"a": WAVE * (T < 850)})},
    "only 50 complete steps": {"file": csv({"a": np.where(T < 50, WAVE, np.nan)})},
    "too large or too small": {"file": csv({"a": WAVE * 1e200})},
    "is silent": {"file": wav(np.zeros(16_000))},
    "under a second": {"file": wav(WAVE[:160] / 2)},
    "is not a whole WAV": {"file": csv({"a": WAVE}, "mislabelled.wav")},
    "both input and reference": {"file": SENSORS, "target": "gas", "column": "gas"},
    "no column to recover 'gas'": {"file": SENSORS[["time", "gas"]], "target": "gas"},
    "exclude each other": {"file": SENSORS, "pair": SENSORS, "target": "gas"},
    "needs a first": {"pair": csv({"a": WAVE})},
    "has 'b', 'c' where": {"file": csv({"a": WAVE}), "pair": csv({"b": WAVE, "c": OTHER})},
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_unusable_input_gets_its_cause_and_a_remedy(cause):
    with pytest.raises(ValueError, match=rf"{cause}.*; .+\.$"):
        run(Settings(**REFUSALS[cause]))
    assert "column" in figures.choices(Settings(**REFUSALS[cause]))


def test_column_names_stay_plain_text_in_figures():
    drawn = json.dumps(draw_all(run(Settings(file=csv({"<b>$x$</b>": WAVE})))))
    assert "&lt;b&gt;" in drawn and "<b>" not in drawn and "$x$" not in drawn


NUMBERS = (
    "strength",
    "speed",
    "noise",
    "spectral_radius",
    "leak_rate",
    "input_scale",
    "period",
    "bias_scale",
    "variety",
)
ENDS = {
    n: st.sampled_from([p.low, p.high]) for n, p in Settings.parameters().items() if n in NUMBERS
}


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.fixed_dictionaries(ENDS),
    st.sampled_from(["shift", "scale", "noise", "warp", "ramp", "steps"]),
    st.sampled_from(["cascade", "paper"]),
    st.sampled_from([0, 1, 150]),
    st.sampled_from([0, 1, 2000]),
)
def test_extreme_settings_give_finite_numbers(ends, distortion, method, n_units, n_features):
    file = csv({"a": WAVE[:100], "b": OTHER[:100]})
    sizes = {"n_units": n_units, "n_features": n_features, "method": method}
    result = signal.run(Settings(file=file, distortion=distortion, **sizes, **ends))
    assert np.isfinite(list(result.metrics.values())).all()
    assert np.isfinite(result.arrays()["prediction"]).all()
    draw_all(result)


@pytest.mark.parametrize("distortion", ["shift", "warp"])
def test_a_draft_of_a_long_series_with_a_long_gap_is_close_to_the_exact_result(distortion):
    steps = np.arange(30_000)
    values = np.where((steps > 200) & (steps < 9000), np.nan, np.sin(0.3 * steps))
    chosen = Settings(file=csv({"a": values, "b": np.sin(0.41 * steps)}), column=("a", "b"))
    chosen = replace(chosen, distortion=distortion)
    with drafts.computing("draft"):
        draft = signal_experiment.measure(chosen)["nrmse"]
        for plot in figures.PLOTS.values():
            plot.draw(chosen, figures.View())
    assert draft == pytest.approx(run(chosen).metrics["nrmse"], abs=0.1)
