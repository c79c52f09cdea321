import threading
from dataclasses import dataclass
from typing import Annotated

import pytest

from esncore.experiments.drafts import at_most, exact_or_draft
from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.stages import stage
from esncore.numerics import parallel


@dataclass(frozen=True)
class Settings(BaseSettings):
    n_steps: Annotated[int, Number("Steps", "", 0, 1000, integer=True)] = 100
    gain: Annotated[float, Number("Gain", "", 0, 100)] = 1


def test_a_draft_never_stands_in_for_the_exact_result_which_wins_once_it_is_cached():
    inner = stage(lambda s: at_most(s.n_steps, 10))
    outer = stage(lambda s: s.gain * inner(s))
    assert exact_or_draft(lambda: outer(Settings())) == (10, True)
    assert outer(Settings()) == 100
    assert exact_or_draft(lambda: outer(Settings(gain=2))) == (200, False)
    assert exact_or_draft(lambda: outer(Settings(n_steps=200))) == (10, True)
    assert exact_or_draft(lambda: outer(Settings(n_steps=5))) == (5, False)


def test_a_core_that_has_run_out_of_parts_helps_with_nested_ones(monkeypatch):
    monkeypatch.setattr(parallel, "spare_cores", spare := threading.Semaphore(1))
    started, meeting = threading.Event(), threading.Barrier(2, timeout=20)

    def nested():
        started.set()
        assert spare.acquire(timeout=20)
        spare.release()
        return sorted(parallel.side_by_side(meeting.wait, meeting.wait))

    assert parallel.side_by_side(lambda: started.wait(20), nested) == [True, [0, 1]]
    assert sum(spare.acquire(blocking=False) for _ in range(9)) == 1


@pytest.mark.parametrize("n_spare", [0, 1, 5])
def test_parts_side_by_side_keep_their_order_their_reads_and_their_errors(n_spare, monkeypatch):
    monkeypatch.setattr(parallel, "spare_cores", spare := threading.Semaphore(n_spare))
    both = stage(lambda s: parallel.side_by_side(lambda: s.gain, lambda: at_most(s.n_steps, 10)))
    assert exact_or_draft(lambda: both(Settings())) == ([1, 10], True)
    assert [both(Settings(n_steps=n)) for n in (100, 50)] == [[1, 100], [1, 50]]
    with pytest.raises(ZeroDivisionError):
        parallel.side_by_side(int, lambda: 1 / 0, int)
    assert sum(spare.acquire(blocking=False) for _ in range(9)) == n_spare
