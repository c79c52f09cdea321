"""pandas objects as the input of the estimators and the metrics."""

import io

import numpy as np
import pandas as pd
import pytest

import esncore
from esncore.metrics import nmse, nrmse

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])
MOVED = FRAME[["a", "c", "b"]]
OTHER = FRAME.to_numpy() ** 2
USES = {
    "reservoir": (lambda u: esncore.Reservoir(5).fit(u), lambda m, u: m.transform(u)),
    "features": (lambda u: esncore.InvariantFeatures().fit(u, OTHER), lambda m, u: m.transform(u)),
    "modular": (
        lambda u: esncore.ModularReservoir(esncore.Reservoir(5), window=2).fit(u),
        lambda m, u: m.transform(u),
    ),
    "gate": (
        lambda u: esncore.GatedReadout().fit(OTHER, u, OTHER, OTHER[:, 0] > 1),
        lambda m, u: m.predict(OTHER, u),
    ),
    "associator": (
        lambda u: esncore.HiddenStateAssociator(5, random_state=0).fit({"u": u, "v": OTHER}),
        lambda m, u: m.predict({"u": u})["v"],
    ),
}


@pytest.mark.parametrize(("fit", "use"), USES.values(), ids=USES)
def test_moved_columns_are_refused_also_after_saving(fit, use):
    esncore.save(fit(FRAME), file := io.BytesIO())
    model, expected = esncore.load(file), use(fit(FRAME.to_numpy()), FRAME.to_numpy())
    for same in (FRAME, FRAME.to_numpy(), FRAME.add_suffix("_noisy")):
        np.testing.assert_allclose(use(model, same), expected, atol=1e-6)
    with pytest.raises(ValueError, match="'c' stands where 'b'"):
        use(model, MOVED)


def test_columns_must_agree_between_sequences_views_and_chunks():
    for call in (
        lambda: esncore.Reservoir(5).fit([FRAME, MOVED]),
        lambda: esncore.InvariantFeatures().fit(FRAME, MOVED),
        lambda: esncore.InvariantFeatures().fit(FRAME, OTHER).partial_fit(MOVED, OTHER),
    ):
        with pytest.raises(ValueError, match="same order"):
            call()


def test_a_new_fit_forgets_the_names():
    assert not hasattr(esncore.Reservoir(5).fit(FRAME).fit(OTHER), "feature_names_in_")


def test_metrics_pair_rows_by_position():
    target, estimate = pd.Series([0.0, 2.0]), pd.Series([1.0, 5.0], index=[1, 2])
    assert nmse(target, estimate) == 5
    assert nrmse(target, estimate) == pytest.approx(5**0.5)


def test_the_mean_scores_one_on_a_batch_and_a_constant_has_no_score():
    batch = np.sin(np.arange(200.0)).reshape(2, 100, 1)
    assert nrmse(batch, np.full_like(batch, batch.mean())) == pytest.approx(1)
    with pytest.raises(ValueError, match="constant"):
        nrmse(np.full(7, 0.1) * 3, np.zeros(7))
