"""Visitors take turns, within one budget of memory."""

import threading
import time

import numpy as np
import pytest

from esncore import progress
from esncore.experiments import sine, stages
from esncore.workers import memory, pool, turns
from esncore.workers.jobs import Job


class Work:
    """Runs in turn until it is released, and counts how often it was started."""

    def __init__(self, level=turns.QUICK, n_units=0):
        self.release, self.is_running, self.n_starts = threading.Event(), False, 0
        self.job = Job(lambda job: self.take_turn(level, n_units))

    def take_turn(self, level, n_units):
        with memory.expecting(n_units):
            turns.in_turn(self.run, level)

    def run(self):
        self.n_starts, self.is_running = self.n_starts + 1, True
        try:
            while not self.release.wait(0.002):
                progress.report("")
        finally:
            self.is_running = False


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.002)


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(turns, "_PLACES", (2, 2, 3, 1))
    started = []
    yield lambda *level, **size: started.append(Work(*level, **size)) or started[-1]
    for work in started:
        work.job.cancel()
    until(lambda: all(work.job.done for work in started))
    assert not (turns._running or turns._waiting or memory.budget._claims)


@pytest.fixture
def budget(monkeypatch):
    """A shared server whose memory in use is whatever the test says."""
    monkeypatch.setattr(memory, "budget", shared := memory.Budget())
    shared.n_visitors, shared.used = 2, 0
    monkeypatch.setattr(shared, "_used", lambda: shared.used)
    return shared


def test_heavy_work_waits_its_turn_and_holds_up_no_quick_work(start, monkeypatch):
    monkeypatch.setattr(turns, "SLICES", (0.002, 0.002, 0.002, 1000))
    heavy = [start() for _ in range(4)]
    until(lambda: [turn.level for turn in turns._waiting] == [turns.HEAVY] * 3)
    assert sum(work.is_running for work in heavy) == 1
    assert turns.in_turn(lambda: 42) == 42
    for work in heavy:
        work.release.set()
    until(lambda: all(work.job.done and not work.job.error for work in heavy))


def test_two_slow_or_heavy_jobs_leave_a_place_for_a_third_that_turns_out_slow(start):
    works = [start(level) for level in (turns.HEAVY, turns.SLOW, turns.SLOW, turns.SLOW)]
    until(lambda: all(work.is_running for work in works))


def test_slower_work_gets_one_place_while_quick_work_has_to_queue(start, monkeypatch):
    monkeypatch.setattr(turns, "SLICES", (1000,) * 4)
    quick = [start() for _ in range(3)]
    until(lambda: len(turns._waiting) == 1)
    slower = [start(turns.ORDINARY) for _ in range(2)]
    until(lambda: len(turns._waiting) == 2 and sum(work.is_running for work in slower) == 1)
    next(work for work in quick if work.is_running).release.set()
    until(lambda: all(work.is_running for work in slower))


def test_heavy_work_gives_way_to_other_heavy_work(start, monkeypatch):
    monkeypatch.setattr(turns, "SLICES", (1, 1, 1, 0.005))
    first, second = start(turns.HEAVY), start(turns.HEAVY)
    until(lambda: min(first.n_starts, second.n_starts) >= 2)


def test_large_work_starts_only_if_its_claim_fits_and_never_locks_out_small_work(
    budget, start, monkeypatch
):
    monkeypatch.setattr(turns, "SLICES", (1000,) * 4)
    budget.used = 400e6
    large = [start(n_units=1700) for _ in range(4)]
    until(lambda: len(turns._waiting) == 2 and sum(work.is_running for work in large) == 2)
    budget.used = 1450e6  # the two have taken what they need
    for level in (turns.QUICK, turns.ORDINARY, turns.SLOW):
        assert turns.in_turn(lambda: 42, level) == 42
    assert sum(work.n_starts for work in large) == 2
    budget.used = 400e6
    for work in large:
        work.release.set()
    until(lambda: all(work.job.done and not work.job.error for work in large))


def test_large_work_takes_turns_where_there_is_room_for_one(budget, start, monkeypatch):
    monkeypatch.setattr(turns, "SLICES", (1, 1, 0.005, 0.005))
    budget.used = 500e6
    first, second = start(n_units=2000), start(n_units=2000)
    until(lambda: min(first.n_starts, second.n_starts) >= 2)


def test_work_that_outgrows_the_budget_waits_for_twice_its_claim(budget, start, monkeypatch):
    monkeypatch.setattr(turns, "SLICES", (1000,) * 4)
    first = start(turns.SLOW)
    budget.claim(other := object(), memory.LARGE)
    until(lambda: first.is_running)
    budget.used = budget.size
    until(lambda: [turn.claim for turn in turns._waiting] == [2 * turns.CLAIMS[turns.SLOW]])
    budget.used = 0
    budget.release(other)
    until(lambda: first.n_starts == 2)
    budget.used = budget.size  # with nobody else to blame
    until(lambda: first.job.done)
    assert first.job.error == memory.TOO_LARGE


def test_work_that_would_not_fit_alone_is_refused_before_it_starts(budget, start, monkeypatch):
    monkeypatch.setattr(memory, "REFUSE_AFTER_SECONDS", 0)
    budget.used = 1500e6
    work = start(n_units=2000)
    until(lambda: work.job.done)
    assert (work.job.error, work.n_starts) == (memory.TOO_LARGE, 0)
    with memory.expecting(2000), pytest.raises(ValueError, match="more memory"):
        next(pool.in_background(abs, [1]))


def test_work_is_not_refused_while_it_has_large_work_to_wait_for(budget, monkeypatch):
    monkeypatch.setattr(memory, "REFUSE_AFTER_SECONDS", 0)
    budget.used = budget.size
    assert not budget.claim("first", memory.LARGE)
    budget.used = 0
    assert budget.claim("second", memory.LARGE)
    budget.refuse_if_hopeless("first")
    budget.release("second")


def test_work_on_a_large_file_stops_while_there_is_still_room_for_its_last_step(budget):
    def grow():
        while True:
            budget.used += 500e6
            time.sleep(0.03)
            progress.report("")

    with memory.expecting(50, 190_000_000), pytest.raises(ValueError, match="more memory"):
        budget.used = 700e6
        turns.in_turn(grow)
    assert budget.used < budget.size


def test_the_cache_gives_way_before_any_work_does(budget):
    calls = []
    cached = stages.stage(lambda s: calls.append(s) or np.zeros(1000))
    cached(sine.Settings())
    budget.used = 10 * budget.size
    assert not budget.has_room()
    cached(sine.Settings())
    assert len(calls) == 2


def test_uploads_get_a_share_which_a_visitor_frees_by_leaving(budget):
    with budget.visit("first"):
        assert budget.hold_uploads("first", 290e6)
        budget.used = 600e6
        assert not budget.hold_uploads("second", 190e6)
        assert budget.hold_uploads("second", 1e6)
    assert budget.hold_uploads("second", 190e6)


def test_a_visitor_who_is_alone_is_not_limited(budget):
    budget.n_visitors, budget.used = 1, 10 * budget.size
    assert budget.has_room(1) and budget.hold_uploads("only", 900e6)
