"""Values to and from the query of a link."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlencode

from esncore.experiments.parameters import File, Names, Parameter, SettingError

Values = dict[str, Any]


def to_query(parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> str:
    pairs: list[tuple[str, str]] = []
    for name, value in values.items():
        parameter = parameters[name]
        if isinstance(parameter, Names):
            pairs += [(name, item) for item in value]
        elif not isinstance(parameter, File):
            pairs.append((name, parameter.to_text(value)))
    return urlencode(pairs, safe=",")


def from_query(query: str) -> Values:
    return parse_qs(query, keep_blank_values=True)


def checked(
    parameters: Mapping[str, Parameter], given: Mapping[str, Any], fallback: Mapping[str, Any]
) -> tuple[Values, list[str]]:
    """A value for every parameter but files, and a notice for each one that was refused.

    `given` comes from a browser or a link, and so may never name a file on the server.
    """
    values, notices = {}, []
    for name, parameter in parameters.items():
        if isinstance(parameter, File):
            continue
        values[name] = fallback[name]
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
    return values, notices
