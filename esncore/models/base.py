"""What the estimators share: the checks of their parameters and of their input."""

from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.exceptions import NotFittedError

from esncore.arrays import Array
from esncore.models.rules import GENERATOR, Rule
from esncore.models.sequences import Sequences, read_sequences


class Estimator(BaseEstimator):
    """Never computes with other parameters than those it shows.

    A parameter that fitting does not use acts at once. After a change of any other, the estimator
    refuses to work until it is fitted again. `fitted_params_` holds the values of the last fit.
    """

    _rules: ClassVar[dict[str, Rule]]
    _unused_by_fit: ClassVar[tuple[str, ...]] = ()

    def _check_parameters(self) -> None:
        for name, rule in self._rules.items():
            rule.check(name, getattr(self, name))

    def _mark_fitted(self, column_names: Any) -> None:
        self.fitted_params_ = clone({name: getattr(self, name) for name in self._rules}, safe=False)
        # As in scikit-learn, this exists only after a fit on named columns.
        self.__dict__.pop("feature_names_in_", None)
        if column_names is not None:
            self.feature_names_in_ = column_names

    def _check_fitted(self, may_differ: tuple[str, ...] = ()) -> None:
        if not hasattr(self, "fitted_params_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        self._check_parameters()
        for name, fitted in self.fitted_params_.items():
            is_free = name in self._unused_by_fit or name in may_differ
            if not is_free and _comparable(getattr(self, name)) != _comparable(fitted):
                raise NotFittedError(
                    f"{name} has changed since this {type(self).__name__} was fitted; fit it again."
                )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_params_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """An estimator that turns sequences into sequences."""

    # scikit-learn's global `transform_output` is not followed, since no table can hold a batch.
    _sklearn_output_config = {"transform": "default"}  # noqa: RUF012

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas" or "polars", `transform` takes one sequence and gives a table."""
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}
        return self

    def _read(self, data: Any) -> Sequences:
        """Input for the fitted estimator, which must have the columns that `fit` saw."""
        self._check_fitted()
        sequences = read_sequences(data)
        self._check_columns(sequences)
        return sequences

    def _check_columns(self, sequences: Sequences) -> None:
        names = getattr(self, "feature_names_in_", None)
        sequences.check_columns(self.n_features_in_, names, type(self).__name__)

    def _output(self, sequences: Sequences, rows: Array) -> Any:
        container = self._sklearn_output_config["transform"]
        if container != "default" and sequences.form != "one":
            raise ValueError(
                f"A {container} table holds only one sequence; transform them one at a time, "
                'or call set_output(transform="default").'
            )
        return sequences.restore(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _comparable(value: Any) -> Any:
    """Estimators compare by their parameters, and generators, which move on, by their kind."""
    if isinstance(value, BaseEstimator):
        return {name: _comparable(part) for name, part in value.get_params(deep=False).items()}
    return type(value) if GENERATOR.holds(value) else value
