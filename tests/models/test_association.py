import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge

from esncore import HiddenStateAssociator, progress
from esncore.data.digits import load_mnist_map
from esncore.metrics import nmse, nrmse
from esncore.models.association import RECURRENCE

PAPER_FORM = {"standardize": False, "rehearsals": 0, "feedback_gain": 1}


def curve(n=300, seed=0):
    t = np.random.default_rng(seed).uniform(-1, 1, n)
    return {"t": t, "point": np.c_[np.sin(2 * t), np.cos(3 * t), t**2] + 0.5}


def take(data, rows, names=None):
    return {name: data[name][rows] for name in names or data}


def small(**options):
    return HiddenStateAssociator(**{"n_units": 40, "random_state": 0, **options})


def test_balanced_weights_and_readouts_follow_the_printed_formulas():
    data = {**curve(), "t": curve()["t"][:, None]}
    options = {**PAPER_FORM, "alpha": {"t": 0.1, "point": 0.5}, "beta": {"t": 3, "point": 7}}
    random = small(balancing=False, **options).fit(data).network_.input_weights
    hsa = small(balance={"t": 0.2, "point": 0.8}, **options).fit(data)
    assert np.abs(random["point"]).max() == pytest.approx(1 / 3, rel=0.05)
    activations = sum(data[name] @ random[name] for name in data)
    balanced = {
        name: g * Ridge(beta, fit_intercept=False).fit(data[name], activations).coef_.T
        for name, g, beta in [("t", 0.2, 3), ("point", 0.8, 7)]
    }
    states = np.tanh(sum(data[name] @ balanced[name] for name in data) + hsa.bias_)
    np.testing.assert_allclose(hsa.transform(data), states, atol=1e-10)
    readout = Ridge(0.5).fit(states, data["point"])
    np.testing.assert_allclose(
        hsa.network_.readouts["any"]["point"].weights, readout.coef_.T, atol=1e-8
    )


@pytest.mark.parametrize("n_units", [4, 40])  # the loop is multiplied out for the smaller
def test_recall_is_the_plain_feedback_loop(n_units):
    data = curve()
    hsa = small(n_units=n_units, **PAPER_FORM, alpha=1, max_iter=6, tol=0).fit(data)
    recall = hsa.recall({"t": data["t"]})
    estimate = np.tile(data["point"].mean(axis=0), (300, 1))
    for step in recall.path["point"]:
        states = hsa.transform({"t": data["t"], "point": estimate})
        estimate = hsa.network_.readouts["any"]["point"](states) + data["point"].mean(axis=0)
        np.testing.assert_allclose(step, estimate, atol=1e-9)
    assert recall.residuals.shape == (6, 300)
    assert not recall.settled
    np.testing.assert_array_equal(recall.first_estimates["point"], recall.path["point"][0])
    np.testing.assert_array_equal(hsa.predict({"t": data["t"]})["point"], recall.path["point"][-1])


def test_a_planted_curve_is_recalled_in_both_directions():
    hsa, test = small(n_units=200).fit(curve()), curve(seed=1)
    for cue, wanted in [("t", "point"), ("point", "t")]:
        recall = hsa.recall({cue: test[cue]})
        assert recall.settled
        assert recall.estimates[wanted].shape == test[wanted].shape
        assert nrmse(test[wanted], recall.estimates[wanted]) < 0.1


def test_balancing_gives_each_modality_its_share():
    data = {**curve(), "point": 100 * curve()["point"]}
    assert small(**PAPER_FORM, balancing=False).fit(data).shares_["t"] < 0.05
    hsa = small(balance={"t": 1, "point": 3}).fit(data)
    assert hsa.balance_ == {"t": 0.25, "point": 0.75}
    assert hsa.shares_["t"] == pytest.approx(0.25, abs=0.05)


def test_refitting_the_readouts_equals_a_whole_fit():
    data, balance = curve(), {"t": 0.3, "point": 0.7}
    refitted = small().fit(data).set_params(balance=balance).fit_readouts(data)
    whole = small(balance=balance).fit(data)
    cue = {"t": data["t"]}
    np.testing.assert_array_equal(refitted.predict(cue)["point"], whole.predict(cue)["point"])


def test_defaults_complete_digits_from_any_subset_at_any_scale():
    pixels, labels = load_digits(return_X_y=True)
    data = {
        "top": 1000 * pixels[:, :32],
        "bottom": pixels[:, 32:] + 1e4,
        "label": np.eye(10)[labels],
    }
    train, test = np.split(np.random.default_rng(0).permutation(len(labels)), [1300])
    hsa = HiddenStateAssociator(random_state=0).fit(take(data, train))
    for cue in [*combinations(data, 1), *combinations(data, 2)]:
        recall = hsa.recall(take(data, test, cue))
        assert recall.settled
        assert set(recall.estimates) == set(data) - set(cue)
        for name, estimate in recall.estimates.items():
            if name == "label":
                assert np.mean(estimate.argmax(axis=1) == labels[test]) > [0.83, 0.95][len(cue) - 1]
            else:
                assert nrmse(data[name][test], estimate) < 0.82


def test_defaults_handle_many_one_column_modalities():
    table = load_wine().data
    data = {f"column {i}": column for i, column in enumerate(table.T)}
    train, test = np.split(np.random.default_rng(0).permutation(len(table)), [130])
    hsa = small(n_units=100).fit(take(data, train))
    recall = hsa.recall(take(data, test, [name for name in data if name != "column 6"]))
    assert recall.settled
    assert nrmse(table[test, 6], recall.estimates["column 6"]) < 0.6


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(1, 30), min_size=2, max_size=4),
    st.integers(2, 150),
    st.sampled_from([0, 0.01, 1, 100]),
    st.sampled_from([np.float32, np.float64]),
)
def test_defaults_settle_on_any_shape_and_noise(widths, n, noise, dtype):
    rng = np.random.default_rng(n)
    causes = rng.normal(size=(n + 20, 2))
    data = {
        str(i): np.sin(causes @ rng.normal(size=(2, w))) + noise * rng.normal(size=(n + 20, w))
        for i, w in enumerate(widths)
    }
    data = {name: (values * 1000.0 ** int(name)).astype(dtype) for name, values in data.items()}
    hsa = small(n_units=60).fit(take(data, slice(n)))
    recall = hsa.recall({"0": data["0"][n:]})
    assert recall.settled
    assert all(e.dtype == dtype and np.isfinite(e).all() for e in recall.estimates.values())


def test_units_and_offsets_do_not_matter():
    data = curve()
    moved = {"t": 1e-6 * data["t"] - 3, "point": data["point"] * [1e6, 1, 1e-3] + 40}
    plain = small().fit(data).predict({"point": data["point"]})["t"]
    estimate = small().fit(moved).predict({"point": moved["point"]})["t"]
    np.testing.assert_allclose((estimate + 3) * 1e6, plain, atol=1e-5)


def test_estimates_leave_the_training_range_unless_clipped():
    a, beyond = np.linspace(0, 1, 200), np.array([1.2, 1.4, 1.6])
    hsa = HiddenStateAssociator(random_state=0).fit({"a": a, "b": 2 * a})
    assert np.all(np.diff([2, *hsa.predict({"a": beyond})["b"]]) > 0.01)
    np.testing.assert_array_equal(hsa.set_params(clip=True).predict({"a": beyond})["b"], 2)


@pytest.mark.parametrize("wild", [[9999], [-9999], [9999, -999, 9999]])
def test_an_outlier_is_named_and_spoils_nothing_else(wild):
    data, test = curve(), curve(seed=1)
    clean = small().fit(data)
    data["point"][17 : 17 + len(wild), 0] = wild
    with pytest.warns(UserWarning, match="'point' has the outlier -?9999 at row 17, column 0"):
        spoilt = small().fit(data)
    for cue, wanted in [("t", "point"), ("point", "t")]:
        errors = [nrmse(test[wanted], m.predict({cue: test[cue]})[wanted]) for m in (clean, spoilt)]
        assert errors[1] < errors[0] + 0.02


@pytest.mark.filterwarnings("error")
def test_rare_ink_rare_classes_pulses_and_long_tails_are_no_outliers():
    rng = np.random.default_rng(0)
    data = {
        "image": load_mnist_map()[0][:1500],
        "label": np.eye(500)[rng.integers(500, size=1500)],
        "pulses": (np.arange(1500) % 50 == 0) + 0.001 * rng.normal(size=1500),
        "tails": rng.lognormal(size=(1500, 20)),
    }
    for name, scaling in small().fit_inputs(data).scalings_.items():
        np.testing.assert_array_equal(scaling.high, data[name].max(axis=0))


def test_a_constant_modality_is_recalled_as_that_constant():
    data = {**curve(), "flat": np.full(300, 0.1)}
    hsa = small().fit(data)
    np.testing.assert_allclose(hsa.predict({"t": data["t"]})["flat"], 0.1)
    assert np.isfinite(hsa.predict({"flat": np.array([0.2])})["t"]).all()


def test_weights_stay_within_the_principal_directions():
    weights = small(n_directions={"point": 2}, balancing=False).fit(curve()).network_.input_weights
    assert np.linalg.matrix_rank(weights["point"], tol=1e-8) == 2


def echoes(lengths, seed):
    signals = [np.random.default_rng([seed, i]).normal(size=n) for i, n in enumerate(lengths)]
    return {"now": signals, "before": [np.r_[0, signal[:-1]] for signal in signals]}


def test_recurrence_remembers_and_respects_sequence_boundaries():
    train, test = echoes([200, 150, 90, 300, 1], 0), echoes([30, 80, 50], 1)
    hsa = small(n_units=80, recurrence=0.4).fit(train)
    assert sum(hsa.balance_.values()) == pytest.approx(1)
    assert hsa.balance_[RECURRENCE] == 0.4
    together = hsa.predict({"now": test["now"]})["before"]
    for signal, estimate in zip(test["now"], together, strict=True):
        np.testing.assert_allclose(hsa.predict({"now": signal})["before"], estimate, atol=1e-9)
    static = small(n_units=80).fit(train).predict({"now": test["now"]})["before"]
    assert nmse(test["before"][1], together[1]) < 0.3 * nmse(test["before"][1], static[1])


def test_a_batch_is_a_list_of_equally_long_sequences():
    train = {name: np.array(parts)[..., None] for name, parts in echoes([50] * 4, 0).items()}
    hsa = small(recurrence=0.4).fit(train)
    batch, parts = (hsa.recall({"now": form(train["now"])}) for form in (np.array, list))
    np.testing.assert_array_equal(batch.estimates["before"], parts.estimates["before"])
    np.testing.assert_array_equal(batch.path["before"][:, 2], parts.path["before"][2])


def test_the_first_steps_of_a_sequence_are_recalled_like_the_rest():
    hsa = small(n_units=100, recurrence=0.4).fit(echoes([300, 200, 250, 280], 0))
    estimate = hsa.predict({"now": np.array([0.0, 1.0, 0.0, 0.0])})["before"]
    np.testing.assert_allclose(estimate, [0, 0, 1, 0], atol=0.1)


def test_the_order_of_training_sequences_does_not_matter():
    train = echoes([60, 40, 50], 0)
    options = {**PAPER_FORM, "alpha": 1, "recurrence": 0.3, "leak_rate": 0.5}
    forward = small(**options).fit(train)
    backward = small(**options).fit({name: parts[::-1] for name, parts in train.items()})
    cue = {"now": train["now"][0]}
    np.testing.assert_allclose(forward.predict(cue)["before"], backward.predict(cue)["before"])


def test_scikit_learn_conventions():
    data = curve()
    before = {name: values.copy() for name, values in data.items()}
    hsa = small(alpha={"t": 1.0})
    with pytest.raises(NotFittedError):
        hsa.predict({"t": data["t"]})
    expected = hsa.fit(data).predict({"t": data["t"]})["point"]
    as_lists = {"t": data["t"].tolist(), "point": data["point"].tolist()}
    for other in (clone(hsa).fit(as_lists), pickle.loads(pickle.dumps(hsa))):
        np.testing.assert_array_equal(other.predict({"t": data["t"]})["point"], expected)
    np.testing.assert_equal(data, before)


def test_fitting_reports_progress():
    heard = []
    with progress.listening(lambda doing, fraction: heard.append(fraction)):
        small().fit(curve())
    assert any(fraction and 0 < fraction < 1 for fraction in heard)


@pytest.mark.parametrize(
    ("options", "change", "words"),
    [
        ({}, {"t": np.zeros(7)}, "'t' has 7 rows and 'point' has 300"),
        ({}, {"t": np.r_[np.zeros(299), np.nan]}, "row 299"),
        ({}, {"t": ["a"] * 300}, "one-hot"),
        ({}, {"t": np.zeros((300, 2, 2, 2))}, r"shape \(300, 2, 2, 2\)"),
        ({}, {RECURRENCE: np.zeros(300)}, "rename"),
        ({"balance": {"t": 1}}, {}, "leaves out 'point'"),
        ({"balance": {"t": 0, "point": 0}}, {}, "positive"),
        ({"balance": {"t": -1, "point": 2}}, {}, "at least 0"),
        ({"alpha": {"x": 1}}, {}, "not a modality"),
        ({"n_units": 0}, {}, "n_units"),
        ({"leak_rate": 1.5}, {}, "leak_rate"),
    ],
)
def test_bad_training_input_gets_a_sentence(options, change, words):
    with pytest.raises(ValueError, match=words):
        small(**options).fit({**curve(), **change})


@pytest.mark.parametrize(
    ("cue", "words"),
    [
        ({}, "dict of arrays"),
        ({"x": np.zeros(3)}, "no modality 'x'"),
        ({"point": np.zeros((4, 2))}, "'point' has 2 features, .* expecting 3"),
        (curve(), "Every modality is given"),
    ],
)
def test_a_bad_cue_gets_a_sentence(cue, words):
    with pytest.raises(ValueError, match=words):
        small().fit(curve()).predict(cue)


@pytest.mark.parametrize(("n_classes", "n_each"), [(4, 60), (30, 10)])
def test_rows_sorted_by_class_do_as_well_as_shuffled_ones(n_classes, n_each):
    rng = np.random.default_rng(0)
    label = np.repeat(np.eye(n_classes), n_each, axis=0)
    x, new = label @ rng.normal(0, 2, (n_classes, 12)) + rng.normal(size=(2, len(label), 12))

    def error(rows):
        hsa = HiddenStateAssociator(100, random_state=0).fit({"x": x[rows], "y": label[rows]})
        return nrmse(label, hsa.predict({"x": new})["y"])

    assert error(slice(None)) < 1.1 * error(rng.permutation(len(x))) < 0.8


def test_a_curve_sampled_in_order_is_learned():
    x, new = np.linspace(0, 1, 400), np.random.default_rng(0).random(100)
    hsa = HiddenStateAssociator(100, random_state=0).fit({"x": x, "y": np.sin(12 * x)})
    assert nrmse(np.sin(12 * new), hsa.predict({"x": new})["y"]) < 0.25


def test_the_ridge_is_cross_validated_within_a_single_sequence():
    a, noise = np.random.default_rng(0).normal(size=(2, 300))
    hsa = HiddenStateAssociator(60, recurrence=0.4, random_state=0)
    learnable, hopeless = (hsa.fit({"a": a, "b": b}).alpha_["'a'"]["b"] for b in (2 * a, noise))
    assert learnable < 1 and hopeless > 10


def test_sparse_modalities_and_generators_are_taken():
    x = np.random.default_rng(0).normal(size=(40, 3))
    label = np.eye(3)[x.argmax(axis=1)]
    fits = [
        HiddenStateAssociator(20, random_state=np.random.default_rng(1)).fit({"x": x, "y": y})
        for y in (label, sparse.csr_array(label))
    ]
    np.testing.assert_array_equal(*(hsa.predict({"x": x})["y"] for hsa in fits))


def test_masked_and_overflowing_cues_are_refused():
    x = np.linspace(0, 1, 20, dtype=np.float32)
    hsa = HiddenStateAssociator(10, random_state=0).fit({"x": x, "y": x**2})
    with pytest.raises(ValueError, match="row 1"):
        hsa.predict({"x": np.ma.masked_equal([0.5, -999], -999)})
    with pytest.raises(ValueError, match="too large"):
        hsa.predict({"x": [1e300]})


def test_readouts_for_one_cue_are_those_of_the_whole_fit():
    data = dict(zip("abc", np.random.default_rng(0).normal(size=(3, 200, 2)), strict=True))
    whole = HiddenStateAssociator(30, random_state=0).fit(data)
    part = (
        HiddenStateAssociator(30, random_state=0)
        .fit_inputs(data)
        .fit_readouts(data, cue=["c", "b"])
    )
    cue = {"b": data["b"], "c": data["c"]}
    np.testing.assert_array_equal(part.predict(cue)["a"], whole.predict(cue)["a"])
    with pytest.raises(ValueError, match="No readouts were fitted for the cue 'a'"):
        part.predict({"a": data["a"]})


def test_a_loop_of_low_rank_feeds_back_what_the_full_one_would():
    rng = np.random.default_rng(0)
    data = {"wide": rng.normal(size=(300, 80)), "narrow": rng.normal(size=(300, 2))}
    network = HiddenStateAssociator(60, n_directions=4, random_state=0).fit(data).network_
    readout = network.readouts_for(["narrow"])["wide"]
    full = network.feedback_gain * readout.weights @ network.input_weights["wide"]
    assert len(readout.loop[1]) < 15
    np.testing.assert_allclose(np.matmul(*readout.loop), full, atol=1e-6 * np.abs(full).max())
