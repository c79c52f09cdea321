"""Sweeps across real processes: killed, on a cluster that loses a worker, and behind a page."""

import csv
import pickle
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import distributed
import psutil
import pytest

from esncore import experiments, progress
from esncore.sweep import Sweep, in_background, parse_axis, run_cell, write_csv
from esncore.workers import cluster as cluster_module

SINE = experiments.get("sine")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def plan(count, **changes):
    axes = (parse_axis(SINE, f"spectral-radius=0.1:1:{count}"),)
    return Sweep("sine", SINE.settings(n_units=10, **changes), axes)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)


def n_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def assert_complete(sweep, path):
    with path.open(encoding="utf-8-sig") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: float(row["spectral_radius"]))
    assert tuple(float(row["spectral_radius"]) for row in rows) == sweep.axes[0].values
    assert not any(row["error"] for row in rows)
    last = sweep.cells()[-1]
    expected = run_cell(sweep, last).metrics["nrmse"]
    assert float(rows[last.place[0]]["nrmse"]) == pytest.approx(expected)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_sweep_leaves_no_workers_and_resumes(tmp_path):
    sweep, path = plan(150), tmp_path / "map.csv"
    script = (
        "import pickle, sys; from esncore import sweep; sweep.runs.MOST_CELLS_ON_THREADS = 0; "
        "sweep.write_csv(pickle.load(sys.stdin.buffer), sys.argv[1], jobs=2)"
    )
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=subprocess.PIPE) as process:
        try:
            process.stdin.write(pickle.dumps(sweep))
            process.stdin.close()
            until(lambda: n_lines(path) > 5)
            process.send_signal(signal.SIGSTOP)
            workers = psutil.Process(process.pid).children()
            with pytest.raises(ValueError, match="Another sweep"):
                write_csv(sweep, path)
        finally:
            process.kill()
    assert len(workers) >= 2
    until(lambda: all(map(is_gone, workers)))
    kept = path.read_bytes().rpartition(b"\n")[0]
    assert 5 <= write_csv(sweep, path, show_progress=False).n_resumed < 150
    assert path.read_bytes().startswith(kept)
    assert_complete(sweep, path)


def test_a_cluster_finishes_with_one_of_two_workers_killed(tmp_path):
    sweep, path = plan(120), tmp_path / "map.csv"
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, **local) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads=1", f"--local-directory={tmp_path}"]
        command += [f"--{name.replace('_', '-')}={value}" for name, value in local.items()]
        command += ["--preload=esncore.experiments.sine"]
        workers = [subprocess.Popen([*command, f"--name=w{k}"]) for k in range(2)]
        try:
            until(lambda: len(cluster.scheduler.workers) == 2)
            (doomed,) = (w for w in cluster.scheduler.workers.values() if w.name == "w0")
            with ThreadPoolExecutor(1) as thread:
                running = thread.submit(write_csv, sweep, path, scheduler=cluster.scheduler_address)
                until(lambda: n_lines(path) > 10 and doomed.processing)
                workers[0].kill()
                assert n_lines(path) < 120
                assert running.result(120).n_rows == 120
            assert len(cluster.scheduler.workers) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert_complete(sweep, path)


def test_a_silent_scheduler_gets_a_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ValueError, match="No Dask scheduler answers"):
            write_csv(plan(2), tmp_path / "map.csv", scheduler=address)


def test_visitors_share_a_background_worker_and_can_stop():
    def stop(doing, fraction):
        if fraction:
            raise InterruptedError

    long, short = plan(5000, noise=0.3), plan(5, noise=0.4)
    other_visitor = in_background(long)
    assert next(other_visitor)[0].cell in long.cells()[:4]
    outcomes = [outcome for batch in in_background(short) for outcome in batch]
    assert sorted(outcome.cell for outcome in outcomes) == sorted(short.cells())
    assert outcomes[-1].metrics == pytest.approx(run_cell(short, outcomes[-1].cell).metrics)
    (remembered,) = in_background(short)
    assert sorted(remembered, key=repr) == sorted(outcomes, key=repr)

    with progress.listening(stop), pytest.raises(InterruptedError):
        list(other_visitor)
    assert len(next(in_background(long))) < 10
