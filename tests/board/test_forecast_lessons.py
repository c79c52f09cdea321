"""What the forecasting lessons say, checked from their own files' settings over several seeds."""

import numpy as np
import pytest

from esncore.board.lessons import SHIPPED, read_lessons
from esncore.data.chaos import LORENZ_EXPONENT
from tests.board.test_lesson_claims import Student

COURSE = read_lessons(SHIPPED, check=False)


def free_run(student):
    assert student.reads("valid_time") == pytest.approx(2, abs=0.8) and not student.run().diagnoses
    assert 5 < student.reads("valid_time", n_units=300) < 10
    assert round(1 / LORENZ_EXPONENT) == 55


def climate(student):
    assert student.reads("valid_time", ridge=1) < student.reads("valid_time") / 2
    assert max(student.reads("climate_error"), student.reads("climate_error", ridge=1)) < 0.2


def record(student):
    clean, faint, real = (student.reads("valid_time", noise=noise) for noise in (0, 1e-4, 0.01))
    assert 17 < clean < 21 and faint < clean / 2 and real < 5
    assert (faint - real) / 2 == pytest.approx(np.log(10), abs=0.4)


CLAIMS = {"free-run": free_run, "climate": climate, "record": record}


def test_every_forecasting_lesson_has_its_claims_checked():
    assert set(CLAIMS) == {name for name, each in COURSE.items() if each.experiment == "forecast"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", CLAIMS)
def test_claims(name, seed):
    CLAIMS[name](Student(COURSE[name], seed))
