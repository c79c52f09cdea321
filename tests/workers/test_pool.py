import os
import signal
import sys
import threading
import time
from concurrent.futures import Future
from functools import partial
from itertools import count

import psutil
import pytest

from esncore import progress
from esncore.experiments import sine, stages
from esncore.workers import pool

ON_THREADS, ON_PROCESSES = (partial(run, count=2) for run in (pool.on_threads, pool.on_processes))


def results(batches):
    return [result for batch in batches for result in batch]


@pytest.mark.parametrize("run", [ON_THREADS, ON_PROCESSES, pool.in_background])
def test_each_item_is_worked_on_once_and_errors_reach_the_caller(run):
    assert sorted(results(run(abs, range(0, -300, -1)))) == list(range(300))
    with pytest.raises(ValueError, match="many"):
        results(run(int, ["1", "many"]))


def test_leaving_the_loop_calls_off_running_threads_and_starts_no_more():
    started, is_running = [], threading.Event()

    def work(item):
        started.append(item)
        if item == 0:
            is_running.wait()
        while item > 0:
            is_running.set()
            progress.report("")
            time.sleep(0.001)

    batches = ON_THREADS(work, range(100))
    assert next(batches) == [None]
    batches.close()
    assert sorted(started) == [0, 1]


def test_leaving_the_loop_ends_its_processes():
    batches = pool.on_processes(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 600], 1)
    (pid,) = next(batches)
    batches.close()
    assert not psutil.pid_exists(pid)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("run", [ON_PROCESSES, pool.in_background])
def test_a_killed_worker_gets_a_sentence_and_the_next_loop_runs(run):
    with pytest.raises(ValueError, match="A worker was ended"):
        results(run(lambda _: os.kill(os.getpid(), signal.SIGKILL), [0]))
    assert results(run(abs, [-1])) == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX priorities")
def test_background_workers_have_low_priority():
    (niceness,) = results(pool.in_background(lambda _: os.nice(0), [0]))
    assert niceness == min(os.nice(0) + 10, 19)


def test_a_short_loop_gets_its_turn_during_a_long_one():
    long = pool.in_background(time.sleep, [0.01] * 100_000)
    next(long)
    assert results(pool.in_background(abs, [-1])) == [1]
    long.close()


def test_after_a_slow_batch_a_loop_leaves_busy_workers_to_others():
    others, submitted = Future(), []

    def submit(timed, work, batch):
        submitted.append((batch, others.done()))
        future = Future()
        future.set_result((batch, 3600))
        return future

    batches = pool._batches(abs, [1, 2], submit, 1, {others})
    assert next(batches) == [1]
    with progress.listening(lambda *_: next(checks) == 2 and others.set_result(None)):
        checks = count()
        assert next(batches) == [2]
    assert submitted == [([1], False), ([2], True)]


def test_leaving_the_loop_frees_the_shared_workers():
    def work(is_endless):
        while is_endless:
            progress.report("")
            time.sleep(0.01)

    batches = pool.in_background(work, [False, *[True] * 8])
    assert next(batches) == [None]
    batches.close()
    assert results(pool.in_background(abs, [-1])) == [1]


def test_unwanted_work_that_never_reports_is_ended_and_other_loops_go_on(monkeypatch, tmp_path):
    def endless(marker):
        marker.touch()
        while True:
            pass

    def leave_once_started(*_):
        if (tmp_path / "started").exists():
            raise InterruptedError

    monkeypatch.setattr(pool, "N_SHARED", 1)
    monkeypatch.setattr(pool, "_shared", None)
    with progress.listening(leave_once_started), pytest.raises(InterruptedError):
        next(pool.in_background(endless, [tmp_path / "started"]))
    assert results(pool.in_background(abs, [-1, -2])) == [1, 2]
    pool.stop()


def test_a_worker_keeps_nothing_of_private_work(monkeypatch):
    def remember(_):
        stages.stage(lambda s: "private")(sine.Settings())
        return len(stages._cache)

    monkeypatch.setattr(pool, "N_SHARED", 1)
    monkeypatch.setattr(pool, "_shared", None)
    assert results(pool.in_background(remember, [0], is_private=True)) == [1]
    assert any(
        results(pool.in_background(lambda _: time.sleep(0.1) or len(stages._cache), [0])) == [0]
        for _ in range(300)
    )
    pool.stop()
