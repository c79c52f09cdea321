import csv
import io
import json
import runpy
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import esncore
from esncore import experiments
from esncore.cli import main
from esncore.experiments.user_file import UserFile
from esncore.export import files, names
from esncore.export.script import python_script
from tests import driving

PROMISED = {
    "sine": ["input", "target", "prediction"],
    "digits": ["input", "target", "prediction"],
    "signal": ["input", "target", "prediction"],
    "embedding": ["position", "position_estimate", "image", "image_estimate"],
}


def printed_by(script, capsys):
    capsys.readouterr()
    exec(script, {}) if isinstance(script, str) else runpy.run_path(str(script))
    return {n: float(v) for n, v in (x.split(": ") for x in capsys.readouterr().out.splitlines())}


@pytest.mark.parametrize("name", experiments.NAMES)
def test_out_writes_files_that_open_and_a_script_that_prints_the_metrics(name, tmp_path, capsys):
    main(["run", name, "--out", str(tmp_path), "--no-figures"])
    metrics = json.loads((tmp_path / "result.json").read_text())["metrics"]
    script = (tmp_path / "script.py").read_text()
    assert printed_by(script, capsys) == pytest.approx(metrics, rel=1e-5)
    if name in PROMISED:
        assert set(PROMISED[name]) <= set(dict(np.load(tmp_path / "arrays.npz")))
    result = experiments.get(name).run(experiments.get(name).settings())
    if result.features():
        assert dict(np.load(tmp_path / "features.npz"))
    if result.models():
        assert esncore.load(tmp_path / "models.esn")
    if name == "speech":
        clips = [soundfile.read(tmp_path / f"{n}.wav")[0] for n in ("original", "resynthesized")]
        assert len(clips[0]) == len(clips[1]) > 16_000


def test_names_stay_text_in_the_script(tmp_path, capsys):
    column = "'), print(1), ('\\n\"é"
    path = tmp_path / "it's.csv"
    path.write_bytes(driving.wave_csv(column))
    signal = experiments.get("signal")
    settings = signal.settings(file=path, column=[column])
    printed = printed_by(python_script(signal.run(settings)), capsys)
    assert printed == pytest.approx(signal.run(settings).metrics, rel=1e-5)


def test_names_stay_text_in_a_spreadsheet():
    table = {"=1+1": np.array([-1.5]), "name": np.array(['@SUM(A1), "x"'])}
    rows = list(csv.reader(io.StringIO(files.csv_bytes(table).decode())))
    assert rows == [["'=1+1", "name"], ["-1.5", '\'@SUM(A1), "x"']]


def test_excel_pandas_and_numpy_read_a_name_that_is_not_ascii(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(files.csv_bytes({"Größe": np.array([1.5, 2]), "b": np.array([3, 4])}))
    assert path.read_bytes().startswith("\ufeffGröße".encode())
    assert pd.read_csv(path)["Größe"].tolist() == [1.5, 2]
    assert np.loadtxt(path, delimiter=",", skiprows=1).tolist() == [[1.5, 3], [2, 4]]
    assert np.genfromtxt(path, delimiter=",", names=True, encoding="utf-8-sig")["Größe"][0] == 1.5
    assert files.csv_bytes({"plain": np.array([1])}) == b"plain\r\n1\r\n"


def run_on_uploads(first, second):
    steps = np.arange(1500)
    wave = np.sin(steps / 5) + np.sin(steps / 13)
    file, pair = (
        UserFile.from_bytes(name, files.csv_bytes({"p": wave + np.sin(steps / period)}))
        for name, period in ((first, 90), (second, 140))
    )
    signal = experiments.get("signal")
    return signal.run(signal.settings(file=file, pair=pair))


def test_the_script_gives_the_numbers_of_two_uploads_of_one_name(tmp_path, capsys):
    result = run_on_uploads("data.csv", "data.csv")
    for name, make in files.downloads(result).items():
        (tmp_path / name).write_bytes(make())
    assert "beside this script: 'data.csv', 'data-2.csv'" in python_script(result)
    assert printed_by(tmp_path / "script.py", capsys) == pytest.approx(result.metrics, rel=1e-5)
    (tmp_path / "data-2.csv").unlink()
    with pytest.raises(SystemExit, match=r"There is no file .*data-2\.csv"):
        printed_by(tmp_path / "script.py", capsys)


def test_the_script_gives_the_numbers_of_a_microphone_take(tmp_path, capsys):
    seconds = np.arange(24_000) / 16_000
    buzz = 0.2 * (seconds * 120 % 1 - 0.5) * np.sin(np.pi * seconds / 1.5)
    speech = experiments.get("speech")
    take = UserFile.from_bytes("Original.wav", files.wav_bytes(buzz))
    result = speech.run(speech.settings(clip=take))
    downloads = files.downloads(result)
    for name in ("script.py", "Original-2.wav"):
        (tmp_path / name).write_bytes(downloads[name]())
    assert printed_by(tmp_path / "script.py", capsys) == pytest.approx(result.metrics, rel=1e-5)


@pytest.mark.parametrize(
    ("given", "offered"),
    [
        ("Größe (1).csv", "Größe (1).csv"),
        ("errors.csv", "errors-2.csv"),
        ("../up/x.csv", "x.csv"),
        ("C:\\data\\x.csv", "x.csv"),
        ("at 12:30\n.csv", "at 12_30_.csv"),
        ("nul.csv", "_nul.csv"),
        ("..", "upload"),
        ("signal.py", "signal.py.txt"),
    ],
)
def test_an_upload_is_offered_under_a_name_that_every_system_can_save(given, offered):
    assert names.uploads(run_on_uploads(given, "pair.csv")) == {"file": offered, "pair": "pair.csv"}


def test_listing_the_downloads_makes_no_arrays_and_no_models():
    sine = experiments.get("sine")
    lazy = replace(sine, arrays=pytest.fail, features=pytest.fail, models=pytest.fail)
    assert {"arrays.npz", "models.esn"} < set(files.downloads(lazy.run(sine.settings())))


def test_out_draws_the_figures(tmp_path, monkeypatch):
    driving.require(driving.chromium_path(), "Chromium")
    quiet = tmp_path / "chromium"
    quiet.write_text(
        f'#!/bin/sh\nexec {shlex.join([driving.chromium_path(), *driving.FLAGS])} "$@"'
    )
    quiet.chmod(0o755)
    monkeypatch.setenv("BROWSER_PATH", str(quiet))
    main(["run", "dynamics", "--out", str(tmp_path)])
    assert "Real part" in (tmp_path / "figures" / "eigenvalues.svg").read_text()
    assert (tmp_path / "figures" / "memory.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("browser", ["no-browser", shutil.which("false")])
def test_without_a_working_browser_the_rest_is_written(browser, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BROWSER_PATH", browser or "no-browser")
    main(["run", "dynamics", "--out", str(tmp_path)])
    (line,) = capsys.readouterr().err.splitlines()
    assert "need Chrome or Chromium" in line
    assert (tmp_path / "result.json").exists() and not (tmp_path / "figures").exists()
