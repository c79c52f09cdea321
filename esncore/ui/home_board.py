"""The home page: one slider, one plot."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from esncore.experiments.parameters import Parameter
from esncore.ui.links import Values
from esncore.ui.run_board import Rows, RunBoard

# A small, slow reservoir: near the best preset's error, and quick enough to follow a drag.
SETTINGS = {"spectral_radius": 0.9, "leak_rate": 0.1, "input_scale": 0.03, "n_pairs": 3}


class HomeBoard(RunBoard):
    def __init__(self, title: str, summary: str, story: list[tuple[str, str]]) -> None:
        super().__init__("home")
        self.words = {"heading": {"title": title, "summary": summary}, "story": story}

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return "sine"

    def rows(self, values: Values) -> Rows:
        return [["glance"]]

    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        parameters, defaults = super().declare(given)
        drift = replace(parameters["strength"], label="Drift", help="How far the input wanders.")
        return parameters | {"strength": drift}, defaults | SETTINGS

    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        controls = self.control_groups({"": ["strength"]}, values, published)
        return {**super().parts(values, published), **self.words, "controls": controls}
