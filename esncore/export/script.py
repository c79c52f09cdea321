"""A run as a short Python program."""

from typing import Any

from esncore.experiments.experiment import Experiment
from esncore.experiments.settings import BaseSettings


def python_script(experiment: Experiment[Any], settings: BaseSettings) -> str:
    """Spells out every setting that matters. Users' text enters only as a string literal."""
    lines = [
        f"    {name}={value!r},"
        for name, value in settings.as_dict().items()
        if value is not None and settings.matters(name)
    ]
    return "\n".join(
        [
            f"from esncore.experiments import {experiment.name}",
            "",
            f"settings = {experiment.name}.Settings(",
            *lines,
            ")",
            f"result = {experiment.name}.run(settings)",
            "",
            "for name, value in result.metrics.items():",
            '    print(f"{name}: {value:.6g}")',
            "",
        ]
    )
