"""What holds for every estimator: scikit-learn's checks, and the rule for changed parameters."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import TransformerMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.utils import ClassifierTags, estimator_checks

from esncore import (
    Cascade,
    Forecaster,
    GatedReadout,
    HiddenStateAssociator,
    InvariantFeatures,
    ModularReservoir,
    Reservoir,
    dynamics,
)
from esncore.models.readout import Readout
from esncore.models.sequences import read_sequences

# The checks call fit(X, y) and expect one column from predict(X). Three estimators take more
# arguments, so these subclasses derive those from X and leave all else to the estimator.


def reversed_rows(X):
    return read_sequences(X).steps[::-1]


class FeaturesOfOneView(InvariantFeatures):
    def fit(self, X, y=None):
        return super().fit(X, np.roll(read_sequences(X).steps, 1, axis=0))

    def partial_fit(self, X, y=None):
        return super().partial_fit(X, np.roll(read_sequences(X).steps, 1, axis=0))

    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


class GateOfOneArray(GatedReadout):
    def fit(self, X, y=None):
        target = reversed_rows(X)
        return super().fit(X, X, target, np.arange(len(target)) % 4)

    def predict(self, X):
        return super().predict(X, X)[:, 0]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags()  # read wherever there is a predict_proba
        return tags


class AssociatorOfOneArray(TransformerMixin, HiddenStateAssociator):
    def fit(self, X, y=None):
        return super().fit({"x": X, "y": reversed_rows(X)})

    def predict(self, X):
        return super().predict({"x": X})["y"][:, 0]

    def transform(self, X):
        return super().transform({"x": X})


PLAIN_LOOP = {"spectral_radius": 0.5, "leak_rate": 1.0, "input_scale": 0.5, "ridge": 1.0}


class ForecasterOfOneColumn(Forecaster):
    def predict(self, X):
        return read_sequences(super().predict(X)).steps[:, 0]


def small_modules(**changes):
    return ModularReservoir(Reservoir(2), **{"window": 1, "washout": 0, **changes})


SMALL_CASCADE = Cascade(Reservoir(4), n_layers=1, n_slow=2)
CHECKED = [
    Reservoir(5),
    small_modules(),
    FeaturesOfOneView(),
    GateOfOneArray(),
    AssociatorOfOneArray(5, random_state=0),
    ForecasterOfOneColumn(5, **PLAIN_LOOP),
    SMALL_CASCADE,
]


def expected_failures(estimator):
    failures = {"check_dtype_object": "An object among the numbers is a ValueError, no TypeError."}
    if not isinstance(estimator, ModularReservoir):  # which needs two channels anyway
        failures["check_fit1d"] = "A 1-D array is a valid sequence of one channel."
    if isinstance(estimator, Cascade | Forecaster | Reservoir | ModularReservoir):
        for check in ("check_methods_sample_order_invariance", "check_methods_subset_invariance"):
            failures[check] = "Rows are steps in time, so a state depends on the rows before it."
    if isinstance(estimator, GatedReadout | HiddenStateAssociator):
        for check in ("check_n_features_in", "check_n_features_in_after_fitting"):
            failures[check] = "There are several inputs, each of its own width."
    if isinstance(estimator, HiddenStateAssociator):
        failures["check_transformer_n_iter"] = "max_iter limits recall; fitting does not iterate."
    return failures


@estimator_checks.parametrize_with_checks(CHECKED, expected_failed_checks=expected_failures)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", CHECKED[:3], ids=lambda each: type(each).__name__)
@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_scikit_learns_checks_of_named_output(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, clone(estimator))


U, PAIRED = np.random.default_rng(0).normal(size=(2, 80, 4))


def test_tables_pass_through_a_pipeline():
    frame = pd.DataFrame(U, columns=list("abcd"), index=range(100, 180))
    pipeline = make_pipeline(Reservoir(3), Ridge()).set_output(transform="pandas").fit(frame, U)
    assert list(pipeline[-1].feature_names_in_) == ["reservoir0", "reservoir1", "reservoir2"]
    assert pipeline[0].transform(frame).index.equals(frame.index)


def test_a_reservoir_of_tables_refuses_batches_but_serves_modules_and_measures():
    tables, arrays = Reservoir(3).set_output(transform="pandas").fit(U), Reservoir(3).fit(U)
    with pytest.raises(ValueError, match="only one sequence"):
        tables.transform([U, U])
    for measure in (dynamics.lyapunov_exponent, dynamics.remaining_distance):
        assert measure(tables, U) == measure(arrays, U)
    with config_context(transform_output="pandas"):
        assert ModularReservoir(tables, window=2).fit_transform([U, U])[1].shape == (80, 9)


# Each estimator, the arguments of its fit, its use, and the parameters that act at once.
CASES = [
    (Reservoir(5), [U], lambda m: m.transform(U), {"n_jobs"}),
    (Forecaster(5, **PLAIN_LOOP), [U], lambda m: m.forecast(3), set()),
    (SMALL_CASCADE, [U, PAIRED], lambda m: m.predict(U), set()),
    (InvariantFeatures(), [U, PAIRED], lambda m: m.transform(U), {"n_components"}),
    (small_modules(), [U], lambda m: m.transform(U), {"n_components"}),
    (GatedReadout(), [U, PAIRED, U, U[:, 0] > 0], lambda m: m.predict(U, PAIRED), set()),
    (
        HiddenStateAssociator(5, random_state=0),
        [{"a": U, "b": PAIRED}],
        lambda m: m.predict({"a": U})["b"],
        {"clip", "max_iter", "tol"},
    ),
]


def another(name, value):
    special = {"balance": {"a": 1, "b": 2}, "invariance": "diagonal", "reservoir": Reservoir(3)}
    special |= {"half_life": 50, "population_code": 3, "period": 9, "channelwise": False}
    if name in special:
        return special[name]
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):
        return value / 2 or 0.5
    return value + 1 if isinstance(value, int) else 1


@pytest.mark.parametrize(
    ("estimator", "data", "use", "at_once"), CASES, ids=[type(case[0]).__name__ for case in CASES]
)
def test_a_changed_parameter_acts_at_once_or_asks_for_a_new_fit(estimator, data, use, at_once):
    assert set(estimator._rules) == set(estimator.get_params(deep=False))
    for name, value in estimator.get_params().items():
        change = {name: another(name, value)}
        model = clone(estimator).fit(*data).set_params(**change)
        if name not in at_once:
            with pytest.raises(NotFittedError, match=f"{name.split('__')[0]} has changed"):
                use(model)
            model.fit(*data)
        expected = use(clone(estimator).set_params(**change).fit(*data))
        np.testing.assert_array_equal(use(model), expected, err_msg=name)


def test_new_readouts_do_not_hide_a_change_to_the_inputs():
    model = HiddenStateAssociator(5).fit(data := {"a": U, "b": PAIRED})
    with pytest.raises(NotFittedError, match="beta has changed"):
        model.set_params(beta=5).fit_readouts(data)


def test_a_readout_that_is_given_features_says_what_it_takes():
    readout = Readout(np.ones((1, 5)), np.zeros(5), np.zeros(1))
    with pytest.raises(ValueError, match="5 states of the reservoir, not 2 columns"):
        readout.predict(np.ones((9, 2)))
