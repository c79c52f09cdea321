"""A page's values, and the query of the link that stands for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qs, urlencode

from esncore.experiments.parameters import Names, Parameter, SettingError

Values = dict[str, Any]
# Each of a page's parameters by name, with its default.
Declaration = dict[str, tuple[Parameter, Any]]


def from_query(query: str) -> Values:
    return parse_qs(query, keep_blank_values=True)


@dataclass(frozen=True)
class Form:
    """A valid value for each parameter, and a notice for each given one that was refused."""

    parameters: dict[str, Parameter]
    defaults: Values
    values: Values
    notices: list[str]

    @classmethod
    def filled(cls, declared: Declaration, given: Mapping[str, Any]) -> Self:
        """`given` holds values, or lists of texts as `from_query` gives them."""
        parameters = {name: parameter for name, (parameter, _) in declared.items()}
        defaults = {name: default for name, (_, default) in declared.items()}
        values, notices = dict(defaults), []
        for name, parameter in parameters.items():
            if name not in given:
                continue
            value = given[name]
            is_from_link = isinstance(value, list) and value and isinstance(value[-1], str)
            if is_from_link and not isinstance(parameter, Names):
                value = value[-1]
            try:
                values[name] = parameter.parse(name, value)
            except SettingError as error:
                notices.append(f"{error} Using {parameter.to_text(values[name]) or 'none'}.")
        return cls(parameters, defaults, values, notices)

    @property
    def changed(self) -> Values:
        """The values that differ from their defaults."""
        return {name: value for name, value in self.values.items() if value != self.defaults[name]}

    def query(self, values: Mapping[str, Any]) -> str:
        pairs: list[tuple[str, str]] = []
        for name, value in values.items():
            if isinstance(parameter := self.parameters[name], Names):
                pairs += [(name, item) for item in value]
            elif value is not None:
                pairs.append((name, parameter.to_text(value)))
        return urlencode(pairs, safe=",@")


def value_of(parameter: Parameter, default: Any, name: str, given: Mapping[str, Any]) -> Any:
    """One value ahead of the others, for a declaration that depends on it."""
    return Form.filled({name: (parameter, default)}, given).values[name]
