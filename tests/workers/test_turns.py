"""Visitors take turns, within one budget of memory."""

import threading
import time

import numpy as np
import pytest

from esncore import progress
from esncore.experiments import sine, stages
from esncore.workers import memory, turns
from esncore.workers.jobs import Job


class Work:
    """Runs in turn until it is released, and counts how often it was started."""

    def __init__(self, level=turns.QUICK):
        self.release, self.is_running, self.n_starts = threading.Event(), False, 0
        self.job = Job(lambda job: turns.in_turn(self.run, level))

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
    yield lambda *level: started.append(Work(*level)) or started[-1]
    for work in started:
        work.job.cancel()
    until(lambda: all(work.job.done for work in started))
    assert not any([*turns._running, *turns._waiting])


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
    until(lambda: len(turns._waiting[turns.HEAVY]) == 3)
    assert sum(work.is_running for work in heavy) == 1
    assert turns.in_turn(lambda: 42) == 42
    for work in heavy:
        work.release.set()
    until(lambda: all(work.job.done and not work.job.error for work in heavy))


def test_two_slow_or_heavy_jobs_leave_a_place_for_a_third_that_turns_out_slow(start):
    works = [start(level) for level in (turns.HEAVY, turns.SLOW, turns.SLOW, turns.SLOW)]
    until(lambda: all(work.is_running for work in works))


def test_heavy_work_gives_way_to_other_heavy_work(start, monkeypatch):
    monkeypatch.setattr(turns, "SLICES", (1, 1, 1, 0.005))
    first, second = start(turns.HEAVY), start(turns.HEAVY)
    until(lambda: min(first.n_starts, second.n_starts) >= 2)


def test_when_memory_is_short_the_longest_work_waits_and_work_too_large_is_refused(start, budget):
    heavy, ordinary = start(turns.HEAVY), start(turns.ORDINARY)
    until(lambda: heavy.is_running and ordinary.is_running)
    budget.used = budget.size - 0.9 * memory.RESERVE
    until(lambda: "memory" in heavy.job.doing)
    assert ordinary.n_starts == 1
    ordinary.release.set()
    until(lambda: ordinary.job.done)
    budget.used = budget.size
    until(lambda: heavy.job.done)
    assert heavy.job.error == memory.TOO_LARGE


def test_the_cache_gives_way_before_any_work_does(budget):
    calls = []
    cached = stages.stage(lambda s: calls.append(s) or np.zeros(1000))
    cached(sine.Settings())
    budget.used = 10 * budget.size
    assert not budget.has_room(1)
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
