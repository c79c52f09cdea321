import json
import socket
import subprocess
import sys

import numpy as np
import pytest

from esncore import experiments
from esncore.cli import main
from esncore.cli.serve import _audience
from esncore.metrics import nrmse
from esncore.ui.address import shared_url


def test_json_holds_the_result_of_the_flags(capsys):
    main(["run", "sine", "--preset", "best", "--leak-rate", "0.3", "--seed", "2", "--json"])
    printed = json.loads(capsys.readouterr().out)
    sine = experiments.get("sine")
    expected = sine.run(sine.settings("best", leak_rate=0.3, seed=2))
    assert list(printed) == ["experiment", "settings", "metrics", "diagnoses"]
    assert printed["settings"] == vars(expected.settings)
    assert printed["metrics"] == expected.metrics


def test_diagnoses_name_their_control(capsys):
    main(["run", "sine", "--input-scale", "10", "--json"])
    found = json.loads(capsys.readouterr().out)["diagnoses"]
    assert {"code": "saturated", "control": "input_scale"}.items() <= found[0].items()


def test_out_holds_the_data_behind_the_metric(tmp_path):
    main(["run", "sine", "--out", str(tmp_path / "new"), "--no-figures"])
    arrays = np.load(tmp_path / "new" / "arrays.npz")
    metrics = json.loads((tmp_path / "new" / "result.json").read_text())["metrics"]
    assert nrmse(arrays["target"], arrays["prediction"]) == pytest.approx(metrics["nrmse"], 1e-4)


@pytest.mark.parametrize("name", experiments.NAMES)
def test_help_lists_every_setting(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["run", name, "--help"])
    text = capsys.readouterr().out
    parameters = experiments.get(name).settings_type.parameters()
    assert all(f"--{key.replace('_', '-')}" in text for key in parameters)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run sine --leak-rate 1.5", "leak_rate must be a number from 0.01 to 1"),
        ("run sine --n-units nan", "n_units must be a whole number"),
        ("run sine --distortion blur", "distortion must be one of shift"),
        ("run sine --colour red", "unrecognized arguments: --colour"),
        ("run cosine", "invalid choice"),
        ("run", "required: experiment"),
        ("run signal --file nowhere.csv", "There is no file 'nowhere.csv'"),
        (f"run sine --out {__file__}", "is not a folder that you can write to"),
        ("--port 99999", "--port must be from 1 to 65535"),
        ("--lessons nowhere", "nowhere holds no lessons"),
    ],
)
def test_a_mistake_gets_one_line(arguments, words, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(arguments.split())
    captured, code = capsys.readouterr(), stopped.value.code
    line = code if isinstance(code, str) else captured.err.strip()
    assert code and words in line and "\n" not in line
    assert captured.out == ""


def test_a_flag_without_effect_is_mentioned(capsys):
    main(["run", "digits", "--window", "4", "--n-units", "20", "--n-train", "100", "--json"])
    assert capsys.readouterr().err == "esncore: --window has no effect with this --architecture.\n"


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        with pytest.raises(SystemExit, match=f"Port {port} is in use"):
            main(["--port", port])


def test_sharing_is_said_plainly_and_gives_the_address_for_others():
    assert _audience("127.0.0.1", 8501, "").startswith("Only this computer")
    assert "no password" in _audience("0.0.0.0", 8501, "")
    url = "http://localhost:8501/sine?seed=1"
    assert shared_url(url, "127.0.0.1") is None
    assert shared_url(url, "lectern.example") == "http://lectern.example:8501/sine?seed=1"


def test_the_core_loads_no_dashboard_library():
    code = (
        "import sys, esncore; [getattr(esncore, name) for name in esncore.__all__]; "
        "print([name for name in ('streamlit', 'plotly', 'librosa') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
