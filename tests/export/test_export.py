import csv
import io
import json
import shlex

import numpy as np
import pytest
import soundfile

import esncore
from esncore import experiments
from esncore.cli import main
from esncore.export import files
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
    exec(script, {})
    return {n: float(v) for n, v in (x.split(": ") for x in capsys.readouterr().out.splitlines())}


@pytest.mark.parametrize("name", experiments.NAMES)
def test_out_writes_files_that_open_and_a_script_that_prints_the_metrics(name, tmp_path, capsys):
    main(["run", name, "--out", str(tmp_path), "--no-figures"])
    metrics = json.loads((tmp_path / "result.json").read_text())["metrics"]
    script = (tmp_path / "script.py").read_text()
    assert printed_by(script, capsys) == pytest.approx(metrics, rel=1e-5)
    assert set(PROMISED.get(name, ())) <= set(np.load(tmp_path / "arrays.npz"))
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
    printed = printed_by(python_script(signal, settings), capsys)
    assert printed == pytest.approx(signal.run(settings).metrics, rel=1e-5)


def test_names_stay_text_in_a_spreadsheet():
    table = {"=1+1": np.array([-1.5]), "name": np.array(['@SUM(A1), "x"'])}
    rows = list(csv.reader(io.StringIO(files.csv_bytes(table).decode())))
    assert rows == [["'=1+1", "name"], ["-1.5", '\'@SUM(A1), "x"']]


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


def test_without_a_browser_the_rest_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-browser"))
    main(["run", "dynamics", "--out", str(tmp_path)])
    assert "need Chrome or Chromium" in capsys.readouterr().err
    assert (tmp_path / "result.json").exists()
