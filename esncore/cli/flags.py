"""Flags from the parameter declarations."""

import argparse
import sys
from collections.abc import Iterable
from typing import Any, NoReturn

from esncore import experiments
from esncore.experiments.experiment import PRESETS, Experiment
from esncore.experiments.parameters import File, Names, Switch
from esncore.experiments.settings import BaseSettings


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def __init__(self, prog: str, description: str, **more: Any) -> None:
        super().__init__(prog, description=description, allow_abbrev=False, **more)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"esncore: {message}; see `{self.prog} --help`.\n")


def parse_with_settings(
    parser: Parser, arguments: list[str]
) -> tuple[Experiment[Any], Any, argparse.Namespace]:
    """The experiment named first, its settings from the flags, and the parser's own options."""
    parser.add_argument("experiment", choices=experiments.NAMES, help="comes before the flags")
    parser.add_argument("--preset", choices=PRESETS, default="paper", help="default: paper")
    if not arguments or arguments[0] not in experiments.NAMES:
        parser.parse_known_args(arguments)
        parser.error("name the experiment before the flags")
    experiment = experiments.get(arguments[0])
    add_flags(parser.add_argument_group(f"settings of {experiment.name}"), experiment.settings_type)
    options = parser.parse_args(arguments)
    changes = given(options, experiment.settings_type)
    settings = experiment.settings(options.preset, **changes)
    mention_idle(settings, changes)
    return experiment, settings, options


def add_flags(group: Any, settings_type: type[BaseSettings], *, with_defaults: bool = True) -> None:
    for name, parameter in settings_type.parameters().items():
        help = f"{parameter.help} Takes {parameter.accepts}"
        default = getattr(settings_type, name)
        if with_defaults and not isinstance(parameter, File | Names) and default != "":
            help += f"; paper: {parameter.to_text(default)}"
        how: dict[str, Any] = {"metavar": "PATH" if isinstance(parameter, File) else "X"}
        if isinstance(parameter, Names):
            how = {"action": "append", "metavar": "NAME"}
        elif isinstance(parameter, Switch):
            how = {"nargs": "?", "const": "on", "metavar": "on|off"}
        group.add_argument(_flag(name), help=f"{help}.".replace("%", "%%"), **how)


def given(options: argparse.Namespace, settings_type: type[BaseSettings]) -> dict[str, Any]:
    """The settings whose flags were used."""
    values = {name: getattr(options, name) for name in settings_type.parameters()}
    return {name: value for name, value in values.items() if value is not None}


def mention_idle(settings: BaseSettings, names: Iterable[str]) -> None:
    """Say which of these settings have no effect beside the others, as a page would hide them."""
    for name in names:
        if not settings.matters(name):
            others = " and ".join(_flag(other) for other in settings.parameters()[name].needs)
            print(f"esncore: {_flag(name)} has no effect with this {others}.", file=sys.stderr)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
