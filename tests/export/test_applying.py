"""`esncore apply`, and the same on the page."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import esncore
from esncore.cli import main
from esncore.data import examples
from esncore.experiments import signal, sine, table
from esncore.experiments.user_file import UserFile
from esncore.export.applying import apply_models
from tests.board.client import Client

T = np.arange(600)
DAYS = pd.date_range("2020-01-01", periods=len(T))
FRAME = pd.DataFrame({"day": DAYS, "a": np.sin(0.3 * T), "b": 50 + np.sin(0.41 * T)})
ARM = pd.DataFrame(examples.robot_arm())[:200]


def csv(frame, **options):
    return UserFile.from_bytes("new.csv", frame.to_csv(index=False, **options).encode())


def output(models, file, **reading):
    content = b"".join(apply_models(models, file, **reading).csv_pieces())
    return pd.read_csv(io.BytesIO(content))


@pytest.fixture(scope="module")
def of_signal():
    return signal.run(signal.Settings(file=csv(FRAME), missing="-200")).models()


@pytest.fixture(scope="module")
def of_undated():
    return signal.run(signal.Settings(file=FRAME[["a", "b"]])).models()


@pytest.fixture(scope="module")
def of_table():
    return table.run(table.Settings(file=csv(ARM), n_units=30)).models()


def test_the_command_matches_columns_by_name_and_brings_the_dates(of_signal, tmp_path, capsys):
    esncore.save(of_signal, tmp_path / "models.esn")
    new = FRAME[["b", "day", "a"]].assign(other=T % 7 / 3).rename(columns={"b": "B"})
    new.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    main(["apply", str(tmp_path), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.csv")])
    found = pd.read_csv(tmp_path / "out.csv")
    assert list(found) == ["day", "a", "b"] and list(found["day"]) == list(DAYS.astype(str))
    assert_allclose(found[["a", "b"]], of_signal["model"].predict(FRAME), atol=1e-5)
    assert "600 rows" in capsys.readouterr().out


def test_rows_keep_the_files_order_while_the_model_gets_steps_in_time_with_gaps(of_signal):
    is_absent, is_marked = (T > 99) & (T < 110), T == 300
    new = FRAME.assign(a=FRAME["a"].mask(is_marked, -200))[~is_absent][::-1]
    gappy = FRAME.assign(a=FRAME["a"].mask(is_absent | is_marked), b=FRAME["b"].mask(is_absent))
    found = output(of_signal, csv(new))
    assert list(found["day"]) == list(new["day"].astype(str))
    assert_allclose(found[["a", "b"]], of_signal["model"].predict(gappy)[new.index], atol=1e-5)


@pytest.mark.parametrize(
    "clock",
    [
        {"time (s)": T / 250},
        {"unix time": 1_700_000_000_000 + 40 * T},
        {"year": 1900 + T // 12, "month": 1 + T % 12},
        {"at": pd.date_range("2020-01-01", periods=len(T), freq="5min").strftime("%H:%M:%S")},
        {"at": pd.date_range("2020-01-01", periods=len(T), freq="90min").astype(str)},
    ],
)
def test_time_columns_come_along_unchanged(of_undated, clock):
    found = output(of_undated, csv(pd.DataFrame({**clock, "a": FRAME["a"], "b": FRAME["b"]})))
    assert list(found) == [*clock, "a", "b"]
    for name, values in clock.items():
        assert_array_equal(found[name], values)


def test_a_table_gives_the_group_that_the_file_can_recall_and_skips_rows_with_gaps(of_table):
    new = ARM.iloc[:, :2].copy()
    new.iloc[3, 0] = np.nan
    found = output(of_table, csv(new))
    assert list(found) == list(ARM)[2:] and found.loc[3].isna().all()
    expected = of_table["model"].predict({"a": new.dropna().to_numpy()})["b"]
    assert_allclose(found.dropna(), expected, atol=1e-3)
    assert list(output(of_table, csv(ARM[:1]))) == list(ARM)


def test_a_long_table_gets_the_estimates_of_a_short_one(of_table):
    rows = ARM.iloc[:, :2]
    short, long = (output(of_table, csv(pd.concat([rows] * n))) for n in (1, 101))
    assert_allclose(long[-200:], short, atol=1e-3 * short.std().min())


def test_a_lone_output_keeps_its_empty_rows_and_its_name_stays_text():
    frame = ARM.iloc[:, :3].set_axis(["x", "y", "=SUM(A1)"], axis=1)
    models = table.run(table.Settings(file=csv(frame), n_units=10)).models()
    found = output(models, csv(frame[["x", "y"]].assign(x=frame["x"].mask(frame.index < 2))))
    assert list(found) == ["'=SUM(A1)"] and list(found.isna().sum()) == [2] and len(found) == 200


def test_a_decimal_mark_that_training_needed_settles_only_a_doubtful_file():
    whole = (1000 * (FRAME[["a", "b"]] + 5)).round() / 1000
    doubtful = csv(whole, sep="\t", decimal=",", float_format="%.3f")
    models = signal.run(signal.Settings(file=doubtful, decimal="comma")).models()
    pd.testing.assert_frame_equal(output(models, doubtful), output(models, csv(whole)))


def test_an_estimator_fitted_on_named_columns_can_be_applied():
    model = esncore.Cascade(n_layers=0).fit(FRAME[["a"]], FRAME["b"])
    assert_allclose(output(model, csv(FRAME))["b"], model.predict(FRAME))


MISFITS = {
    "every 6 days, but the model learnt from one every 24 hours": FRAME[::6],
    "no numbers for 'b'; the model needs 'a', 'b'": FRAME.rename(columns={"b": "c"}),
    "'oops' among the numbers of 'b'": FRAME.assign(b=FRAME["b"].astype(str).mask(T == 5, "oops")),
    "has 'a' but no numbers for 'b'": FRAME.assign(b=-200),
}


@pytest.mark.parametrize("cause", MISFITS)
def test_a_file_that_does_not_fit_gets_a_sentence(of_signal, cause):
    with pytest.raises(ValueError, match=cause):
        apply_models(of_signal, csv(MISFITS[cause]))


def test_the_command_spares_its_inputs_and_refuses_models_without_columns(of_signal, tmp_path):
    models, file, out = (str(tmp_path / name) for name in ("m.esn", "new.csv", "out.csv"))
    esncore.save(of_signal, models)
    FRAME.to_csv(file)
    with pytest.raises(SystemExit, match="would replace"):
        main(["apply", models, file, "--out", file])
    esncore.save(sine.run(sine.Settings()).models(), models)
    with pytest.raises(SystemExit, match="do not name the columns"):
        main(["apply", models, file, "--out", out])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.esn", "new.csv"]


def test_a_long_file_needs_no_memory_for_its_states(of_signal):
    values = np.rec.fromarrays([np.resize(FRAME[name], 200_000) for name in "ab"], names="a,b")
    np.save(buffer := io.BytesIO(), values)
    tracemalloc.start()
    try:
        apply_models(of_signal, UserFile.from_bytes("long.npy", buffer.getvalue()))
        assert tracemalloc.get_traced_memory()[1] < 200_000 * 2 * 50 * 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("page", "frame"), [("signal", FRAME), ("table", ARM)])
def test_the_page_saves_the_output_of_the_model_on_screen(page, frame):
    client = Client(page).upload("old.csv", csv(frame).content)
    assert "apply" in dict(client.press("Apply").reply["dialog"]["tabs"][""])
    link = client.link
    client.send(action=("apply", "new.csv"), content=csv(frame[:50]).content).rest()
    name, content = client.saved()
    result = client.visitor.pages[page].published["results"][0]
    expected = b"".join(apply_models(result.models(), csv(frame[:50])).csv_pieces())
    assert (name, content, client.link) == ("new-output.csv", expected, link)
    client.send(action=("apply", "bad.csv"), content=b"q,r\n1,2\n3,5\n").rest()
    assert "the model needs" in dict(client.reply["dialog"]["tabs"][""])["warning"]
    assert "Apply" not in str(Client("sine").parts["actions"])


@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_a_file_of_a_few_rows_gets_as_many(of_signal, n_rows):
    found = output(of_signal, csv(FRAME[:n_rows]))
    assert_allclose(found[["a", "b"]], of_signal["model"].predict(FRAME)[:n_rows], atol=1e-4)
