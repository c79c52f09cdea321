"""`--out` replaces only what it wrote, and leaves one whole run."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from esncore.cli import main
from esncore.experiments.experiment import Experiment
from esncore.export.folder import MANIFEST, OutputFolder
from tests import driving

FIRST = {"result.json": b"1", "errors.csv": b"1", "figures/a.svg": b"1"}
SECOND = {"result.json": b"2", "memory.csv": b"2", "figures/b.svg": b"2"}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links or ulimit")


def run(*arguments):
    main(["run", *map(str, arguments), "--no-figures"])


def tree(folder):
    """Every file's content and every subfolder, hidden ones too."""
    paths = folder.rglob("*")
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}


@pytest.fixture
def folder(tmp_path):
    OutputFolder(tmp_path / "out").write(FIRST.items())
    return tmp_path / "out"


def test_a_second_run_takes_the_place_of_the_first(tmp_path):
    run("sine", "--out", tmp_path / "both")
    run("dynamics", "--out", tmp_path / "both")
    run("dynamics", "--out", tmp_path / "one")
    assert tree(tmp_path / "both").keys() == tree(tmp_path / "one").keys()
    assert json.loads((tmp_path / "both" / "result.json").read_text())["experiment"] == "dynamics"


def test_old_figures_go_and_the_users_files_stay(folder):
    for name in ("notes.txt", "figures/mine.png", "errors.csv"):
        (folder / name).write_bytes(b"mine")
    OutputFolder(folder).write([("result.json", b"2")])
    mine = {"notes.txt", "figures", "figures/mine.png", "errors.csv"}
    assert set(tree(folder)) == {MANIFEST, "result.json", *mine}


@pytest.mark.parametrize("name", ["result.json", "memory.csv", "figures/b.svg", MANIFEST])
def test_an_edited_or_foreign_file_is_never_replaced(folder, name):
    (folder / name).write_bytes(b"mine")
    before = tree(folder)
    with pytest.raises(ValueError, match=Path(name).name):
        OutputFolder(folder).write(SECOND.items())
    assert tree(folder) == before


def test_an_input_is_neither_replaced_nor_copied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("errors.csv").write_bytes(driving.wave_csv("p"))
    with pytest.raises(SystemExit, match=r"errors\.csv, which this run reads"):
        run("signal", "--file", "errors.csv", "--out", ".")
    assert tree(tmp_path) == {"errors.csv": driving.wave_csv("p")}
    run("signal", "--file", "errors.csv", "--out", "elsewhere")
    assert driving.wave_csv("p") not in tree(tmp_path / "elsewhere").values()


def test_an_earlier_result_that_is_now_an_input_stays(folder):
    reading = OutputFolder(folder, (folder / "figures" / ".." / "errors.csv",))
    with pytest.raises(ValueError, match="which this run reads"):
        reading.write(FIRST.items())
    reading.write(SECOND.items())
    assert (folder / "errors.csv").read_bytes() == b"1"
    with pytest.raises(ValueError, match="which this run reads"):
        OutputFolder(folder, (folder.parent,)).write(SECOND.items())


@posix_only
@pytest.mark.parametrize("name", ["result.json", "figures"])
def test_a_link_is_neither_followed_nor_replaced(folder, name):
    (folder / name).rename(folder.parent / name)
    (folder / name).symlink_to(folder.parent / name)
    before = tree(folder.parent)
    with pytest.raises(ValueError, match=name):
        OutputFolder(folder).write(SECOND.items())
    assert tree(folder.parent) == before and (folder / name).is_symlink()


def test_results_without_a_manifest_are_refused_before_computing(folder, monkeypatch):
    (folder / MANIFEST).unlink()
    monkeypatch.delattr(Experiment, "run")
    with pytest.raises(SystemExit, match=r"result\.json, .*earlier versions kept none"):
        run("sine", "--out", folder)


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.parametrize("n_moves", range(2 + len(FIRST) + len(SECOND)))
def test_ctrl_c_at_any_move_leaves_the_old_results(folder, monkeypatch, n_moves, is_moved):
    before, rename, moves = tree(folder), Path.rename, []

    def interrupted(source, target):
        moves.append(source)
        if len(moves) != n_moves + 1:
            return rename(source, target)
        if is_moved:
            rename(source, target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        OutputFolder(folder).write(SECOND.items())
    assert tree(folder) == before


@posix_only
def test_a_failed_write_names_its_file_and_leaves_the_old_results(folder):
    run("sine", "--out", folder)
    before = tree(folder)
    command = [sys.executable, "-m", "esncore", "run", "sine", "--seed", "1", "--out", folder]
    limited = ["sh", "-c", 'ulimit -f 50; exec "$@"', "sh", *command]
    failed = subprocess.run(limited, capture_output=True, text=True)
    assert failed.returncode == 1
    assert failed.stderr == f"esncore: File too large ({folder / 'arrays.npz'}).\n"
    assert tree(folder) == before
