"""A sweep's grid, its CSV file and its maps."""

import csv
import os
from dataclasses import replace

import numpy as np
import pytest

from esncore import experiments
from esncore.sweep import (
    Cell,
    Landscape,
    Outcome,
    Summary,
    Sweep,
    csv_bytes,
    edge_of_stability,
    has_edge,
    make_axis,
    parse_axis,
    run_cell,
    runs,
    sweepable,
    write_csv,
)
from esncore.sweep.edge import _reservoirs
from esncore.workers import pool

SINE = experiments.get("sine")


def plan(*axes, name="sine", n_seeds=1, **changes):
    experiment = experiments.get(name)
    axes = axes or ("spectral-radius=0.2:1:3", "leak-rate=0.5:1:2")
    settings = experiment.settings(**{"n_units": 10, **changes})
    return Sweep(name, settings, tuple(parse_axis(experiment, a) for a in axes), n_seeds)


def write(sweep, path, jobs=1):
    return write_csv(sweep, path, jobs=jobs, show_progress=False)


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_axes_hold_the_values_a_person_would_type():
    assert parse_axis(SINE, "leak-rate=0.1:0.5:5").values == (0.1, 0.2, 0.3, 0.4, 0.5)
    assert parse_axis(SINE, "n_features=4:1:20").values == (4, 3, 2, 1)
    assert make_axis(SINE, "input_scale", 0.01, 10, 4, log=True).values == (0.01, 0.1, 1, 10)
    assert make_axis(SINE, "noise", 0, 1, 5, log=True).values == (0, 0.001, 0.01, 0.1, 1)


@pytest.mark.parametrize(
    ("axes", "words"),
    [
        (["leak-rate"], "NAME=LOW:HIGH:STEPS"),
        (["leak-rate=0.1:1:2.5"], "NAME=LOW:HIGH:STEPS"),
        (["leak-rate=0.1:1:0"], "steps"),
        (["leak-rate=0.1:1.5:3"], "from 0.01 to 1"),
        (["leak-rate=nan:1:3"], "from 0.01 to 1"),
        (["distortion=0:1:3"], "no numeric setting 'distortion'"),
        (["seed=0:4:5"], "--seeds"),
        (["noise=0:1:2"] * 2, "both axes"),
        (["noise=0:1:2"] * 3, "one or two"),
        (["noise=0:1:1000", "strength=0:1:1000"], "fewer steps"),
    ],
)
def test_a_bad_axis_gets_a_sentence(axes, words):
    with pytest.raises(ValueError, match=words):
        plan(*axes)


def test_cells_come_once_each_from_coarse_to_fine():
    cells = plan("noise=0:1:9", "strength=0:1:5", n_seeds=2).cells()
    assert len(set(cells)) == len(cells) == 90
    assert {cell.place for cell in cells[:4]} == {(0, 0), (0, 4), (8, 0), (8, 4)}
    assert {cell.place for cell in cells[:9]} == {(i, j) for i in (0, 4, 8) for j in (0, 2, 4)}
    assert {cell.repeat for cell in cells[:45]} == {0}


def test_each_row_equals_the_single_run(tmp_path):
    path = tmp_path / "map.csv"
    assert write(plan(n_seeds=2, seed=5, noise=0.1), path, jobs=2) == Summary(12, 0, 0)
    experiments.stages.clear_cache()
    assert {row["seed"] for row in rows(path)} == {"5", "6"}
    for row in rows(path):
        single = SINE.run(SINE.settings(**{n: row[n] for n in SINE.settings_type.parameters()}))
        assert single.settings.noise == 0.1
        assert {name: float(row[name]) for name in SINE.metrics} == pytest.approx(single.metrics)


def test_a_failed_cell_is_recorded_and_the_rest_go_on(tmp_path, monkeypatch):
    def measure(settings):
        if settings.leak_rate == 1:
            raise RuntimeError("one, two\nthree")
        return SINE.measure(settings)

    monkeypatch.setattr(experiments.sine, "EXPERIMENT", replace(SINE, measure=measure))
    path = tmp_path / "map.csv"
    assert write(plan(), path) == Summary(6, 0, 3)
    assert {(row["leak_rate"], row["error"], bool(row["nrmse"])) for row in rows(path)} == {
        ("0.5", "", True),
        ("1.0", "RuntimeError: one, two three", False),
    }
    assert write(plan(), path) == Summary(6, 6, 3)


def test_a_file_cut_anywhere_resumes_to_the_same_bytes(tmp_path):
    path = tmp_path / "map.csv"
    write(plan(), path)
    whole = path.read_bytes()
    header = whole.index(b"\n")
    for size in (header + 3, len(whole) - 1, len(whole), *range(header + 1, len(whole), 97)):
        path.write_bytes(whole[:size])
        assert write(plan(), path).n_resumed == whole[:size].count(b"\n") - 1
        assert path.read_bytes() == whole


def test_ctrl_c_keeps_finished_rows_and_more_seeds_extend_them(tmp_path, monkeypatch):
    def interrupted(sweep, cell):
        if cell == sweep.cells()[4]:
            raise KeyboardInterrupt
        return run_cell(sweep, cell)

    path = tmp_path / "map.csv"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pool, "MAX_BATCH", 1)
        patch.setattr(runs, "run_cell", interrupted)
        write(plan(), path)
    assert write(plan(n_seeds=2), path) == Summary(12, 4, 0)
    assert len(rows(path)) == 12


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (plan(noise=0.5), "made with noise = '0.01', not '0.5'"),
        (plan(seed=1), "seed = 0, which is not in this sweep"),
        (plan("spectral-radius=0.2:1:4", "leak-rate=0.5:1:2"), "not in this sweep"),
        (plan("noise=0:1:2"), "other columns"),
        (plan(name="dynamics"), "other columns"),
    ],
)
def test_a_file_from_other_settings_is_refused_untouched(tmp_path, other, words):
    path = tmp_path / "map.csv"
    write(plan(), path)
    path.write_bytes(before := path.read_bytes()[:-5])
    with pytest.raises(ValueError, match=words):
        write(other, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [
        b"my only copy",
        b"",
        b"\n",
        b"spectral_radius",
        b"spectral_radius,leak_rate\n",
        csv_bytes(plan(), [])[:-1],
        csv_bytes(plan(), []) + b"my notes",
    ],
)
def test_someone_elses_file_is_refused_untouched(tmp_path, content):
    (path := tmp_path / "notes.csv").write_bytes(content)
    with pytest.raises(ValueError, match="write to another file"):
        write(plan(), path)
    assert path.read_bytes() == content


def test_the_download_is_the_commands_file(tmp_path):
    sweep = plan()
    write(sweep, path := tmp_path / "map.csv")
    assert csv_bytes(sweep, [run_cell(sweep, c) for c in sweep.cells()]) == path.read_bytes()


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "=1+1.csv"
    np.savetxt(path, np.sin(np.arange(600) / 5), header="Größe", comments="", encoding="utf-8")
    return path


def on_own_file(**changes):
    return plan("noise=0:0.1:2", name="signal", file="=1+1.csv", column=["Größe"], **changes)


def test_a_users_text_stays_readable_text_and_numbers_stay_numbers(own_file):
    sweep = on_own_file()
    outcome = Outcome(sweep.cells()[0], {"nrmse": -1.0}, error="=1+1.csv is too short.")
    own_file.with_name("map.csv").write_bytes(content := csv_bytes(sweep, [outcome]))
    (row,) = rows(own_file.with_name("map.csv"))
    assert content.startswith(b"\xef\xbb\xbf")
    assert (row["file"], row["error"]) == ("'=1+1.csv", "'=1+1.csv is too short.")
    assert (row["column"], row["nrmse"]) == ('["Größe"]', "-1.0")


def test_only_changed_content_stops_a_resume(own_file):
    write(on_own_file(), "map.csv")
    os.utime(own_file, (1, 1))
    assert write(on_own_file(n_seeds=2), "map.csv") == Summary(4, 2, 0)
    own_file.write_bytes(own_file.read_bytes().replace(b"7", b"8"))
    os.utime(own_file, (1, 1))
    with pytest.raises(ValueError, match="made with file_digest"):
        write(on_own_file(n_seeds=2), "map.csv")


def test_a_file_from_version_0_1_resumes(own_file):
    """It has no byte order mark, unescaped text, a digest of time stamps, and fewer settings."""
    sweep, path = on_own_file(), own_file.with_name("map.csv")
    write(sweep, path)
    row = rows(path)[0] | {"file": "=1+1.csv", "column": '["Gr\\u00f6\\u00dfe"]'}
    row["file_digest"] = sweep.settings.file.digest[:16]
    del row["bias_scale"]
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([row, row.values()])
    with pytest.raises(ValueError, match="other columns"):
        write(on_own_file(bias_scale=0.77), path)
    assert write(sweep, path) == Summary(2, 1, 0)
    assert write(sweep, path) == Summary(2, 2, 0)
    assert rows(path)[1].keys() == row.keys()


def test_the_map_takes_medians_and_fills_in_from_the_nearest_cell():
    landscape = Landscape(plan("noise=0:1:6", name="sine", n_seeds=3))
    assert landscape.best("nrmse") is None
    landscape.add(Outcome(Cell((0,), k), {"nrmse": v}) for k, v in enumerate((1, 9, 2)))
    landscape.add([Outcome(Cell((3,)), {"nrmse": 3}), Outcome(Cell((4,)), error="No.")])
    np.testing.assert_array_equal(landscape.filled("nrmse"), [2, 2, 3, 3, np.nan, np.nan])
    assert landscape.best("nrmse") == (0,)
    assert landscape.errors == {(4,): "No."}
    assert landscape.fraction_done == 5 / 18

    landscape = Landscape(plan("leak-rate=0.5:1:2", name="dynamics"))
    landscape.add(Outcome(Cell((i,)), {"memory_capacity": i}) for i in range(2))
    assert landscape.best("memory_capacity") == (1,)


def test_the_edge_is_at_radius_one_for_weak_input_and_further_out_for_strong():
    def edge(high=2, **changes):
        axes = ("leak-rate=0.3:1:2", f"spectral-radius=0:{high}:2")
        return edge_of_stability(plan(*axes, name="dynamics", n_units=50, **changes))

    weak = edge(input_scale=0.01, input="pulse")
    assert weak["leak_rate"][-1] == 1
    assert weak["spectral_radius"][-1] == pytest.approx(1, abs=0.03)
    assert edge(input_scale=1, input="noise")["spectral_radius"][-1] > 1.2
    assert np.isnan(edge(high=0.8)["spectral_radius"]).all()


@pytest.mark.parametrize("changes", [{}, {"name": "digits", "n_features": 5}])
def test_other_experiments_have_an_edge(changes):
    sweep = plan("spectral-radius=0:2:2", "leak-rate=0.5:1:2", input_scale=0.01, **changes)
    assert 0.9 < edge_of_stability(sweep)["spectral_radius"][-1] < 2


RECURRENT = [n for n in experiments.NAMES if "spectral_radius" in sweepable(experiments.get(n))]


@pytest.mark.parametrize("name", RECURRENT)
def test_the_edge_is_that_of_the_cells_own_reservoir(name):
    experiment = experiments.get(name)
    sweep = plan(name=name)
    cell = replace(sweep.settings, spectral_radius=1.2, leak_rate=0.6)
    assert has_edge(sweep) or name not in ("dynamics", "sine", "digits", "signal")
    if has_edge(sweep):
        own = experiment.models(cell)["reservoir"]
        reservoir_at, u = _reservoirs(experiment, sweep.settings)
        np.testing.assert_array_equal(reservoir_at(1.2, 0.6).transform(u), own.transform(u))
