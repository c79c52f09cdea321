import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest

from esncore.experiments import stages
from esncore.experiments.parameters import File, Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.stages import stage
from esncore.experiments.user_file import UserFile


@dataclass(frozen=True)
class Settings(BaseSettings):
    a: Annotated[float, Number("A", "", 0, 100)] = 1
    b: Annotated[float, Number("B", "", 0, 100)] = 1
    use_b: Annotated[bool, Switch("Use B", "")] = False
    file: Annotated[UserFile | None, File("File", "")] = None


def test_a_stage_reruns_only_for_the_settings_that_it_read():
    calls = []

    @stage
    def first(s):
        calls.append(s)
        return s.a + (s.b if s.use_b else 0)

    assert [first(Settings(b=b)) for b in (1, 2)] == [1, 1]
    assert len(calls) == 1
    assert [first(Settings(b=b, use_b=True)) for b in (1, 2, 1)] == [2, 3, 2]
    assert first(Settings(b=7)) == 1
    assert len(calls) == 3


def test_a_stage_depends_on_what_its_cached_stages_read():
    inner = stage(lambda s: s.a)
    outer = stage(lambda s, factor: inner(s) * factor)
    inner(Settings(a=2))
    assert [outer(Settings(a=a), factor) for a in (2, 3) for factor in (1, 10)] == [2, 20, 3, 30]


def test_uploads_of_one_name_are_told_apart():
    content = stage(lambda s: s.file.source().read())
    for data in (b"mine", b"yours"):
        assert content(Settings(file=UserFile.from_bytes("data.csv", data))) == data


def test_a_failure_is_not_kept():
    outcomes = iter([ValueError("once"), None])

    @stage
    def flaky(s):
        if error := next(outcomes):
            raise error
        return s.a

    with pytest.raises(ValueError, match="once"):
        flaky(Settings())
    assert flaky(Settings()) == 1


def test_visitors_who_ask_together_share_one_computation():
    calls, together = [], threading.Barrier(4)

    @stage
    def slow(s):
        calls.append(s)
        threading.Event().wait(0.05)
        return s.a

    def ask(_):
        together.wait()
        return slow(Settings())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [1] * 4
    assert len(calls) == 1


def test_the_cache_is_bounded_in_bytes_and_counts_what_a_view_keeps_alive():
    calls = []

    @stage
    def corner(s):
        calls.append(s.a)
        return {"corner": np.empty(stages.MAX_BYTES // 3, np.uint8)[:1]}

    for a in (1, 2, 3, 3, 1):
        corner(Settings(a=a))
    assert calls == [1, 2, 3, 1]
    stages.clear_cache()
