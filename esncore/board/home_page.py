"""The home page: the network at work, two sliders, and the way to the other pages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from esncore.board.links import Declaration, Form, Values
from esncore.board.page import Published, tour
from esncore.board.run_page import Rows, RunPage, declared

# A small, slow reservoir: near the best preset's error, and quick enough to follow a drag.
SETTINGS = {"spectral_radius": 0.9, "leak_rate": 0.1, "input_scale": 0.03, "n_pairs": 3}
_HEIGHT = 390  # leaves room for the way to the other pages


class HomePage(RunPage):
    def __init__(self, title: str, summary: str, story: list[tuple[str, str]]) -> None:
        super().__init__("home", order=0)
        self.words = {"heading": {"title": title, "summary": summary}, "story": story}

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return "sine"

    def rows(self, values: Values) -> Rows:
        return [["network"]]

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        declaration = declared(self.experiment(given).settings_type(**SETTINGS))
        strength, default = declaration["strength"]
        drift = replace(strength, label="Drift", help="How far the input wanders.")
        return declaration | {"strength": (drift, default)}

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        return {
            **self.words,
            "controls": self.controls({"": ["strength", "spectral_radius"]}, form, published),
            "rows": [[self.panels(form)[0][0] | {"height": _HEIGHT}]],
            "tour": tour(),
        }
