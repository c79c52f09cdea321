"""An experiment's page, from a short declaration."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from esncore import progress
from esncore.experiments.experiment import PRESETS
from esncore.experiments.parameters import Choice, File, Names, Parameter, Switch, Text
from esncore.experiments.seeds import Spread, over_seeds
from esncore.ui import dialogs, uploads
from esncore.ui.board import PRESENT
from esncore.ui.controls import button, toggle
from esncore.ui.links import Values, checked, from_query, to_query
from esncore.ui.readings import readings
from esncore.ui.run_board import Rows, RunBoard, names_in
from esncore.workers.jobs import Job

N_SEEDS_SHOWN = 5
_PRESET = Choice("Preset", "", {name: name for name in PRESETS})
_PIN = Text("Pin as A", "Keep this result as A, then change things to compare.", 4000)
_SEEDS = Switch(f"{N_SEEDS_SHOWN} seeds", "The median and range over several random draws.")


class ExperimentPage(RunBoard):
    """`ExperimentPage("sine", main=..., tabs=..., equations=...).show()` is a whole page.

    Parameters
    ----------
    name
        The experiment. Its plots, notes, players and so on come from `esncore.figures.<name>`;
        see `esncore.figures.plot`. Settings and view settings must have different names.
    main
        The settings in view, about six; the others are folded away by their `group`. The
        `controls` of the plots on show, of the view or of the experiment, go above them,
        unless `main` gives them a place.
    tabs
        Rows of plot names for each tab. A list inside a row stacks its plots. The name of a
        `Sketch` view setting gives its canvas, and "players" puts the audio under the plots.
    equations
        Markdown, with LaTeX between dollar signs.
    metrics
        The ones above the plots, up to five; by default the first four.
    task
        Settings that choose the task and so survive a change of preset, as names and text do.
    presets
        The labels of the presets, for an experiment that is in neither paper.
    """

    def __init__(
        self,
        name: str,
        *,
        main: Sequence[str],
        tabs: Mapping[str, Rows],
        equations: str,
        metrics: Sequence[str] = (),
        task: Sequence[str] = (),
        presets: tuple[str, str] = ("Paper's values", "Our best"),
    ) -> None:
        super().__init__(name)
        self.main, self.equations, self.task, self.presets = main, equations, task, presets
        self.metrics = metrics or list(self.experiment({}).metrics)[:4]
        self.tab_labels = {"-".join(label.lower().split()): label for label in tabs}
        self.tabs = tabs

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return self.name

    def rows(self, values: Values) -> Rows:
        return self.tabs[self.tab_labels[values["tab"]]]

    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        parameters, defaults = super().declare(given)
        if "preset" in given:  # a link may name one, and gets its values spelled out
            parameters["preset"] = _PRESET
        defaults["preset"] = "paper"
        choosing = {name: parameters[name] for name in self.task} | {"preset": _PRESET}
        chosen, _ = checked(choosing, given, defaults)
        preset = self._preset(chosen["preset"], chosen)
        defaults |= {name: value for name, value in preset.items() if name not in self.task}
        parameters |= {"tab": Choice("Tab", "", self.tab_labels), "pin": _PIN, "seeds": _SEEDS}
        return parameters, defaults | {
            "tab": next(iter(self.tab_labels)),
            "pin": "",
            "seeds": False,
        }

    def _preset(self, preset: str, values: Values) -> Values:
        experiment = self.experiment(values)
        parameters = experiment.settings_type.parameters()
        settings = experiment.settings(preset, **{name: values[name] for name in self.task})
        kept = (File, Names, Text)
        return {n: v for n, v in vars(settings).items() if not isinstance(parameters[n], kept)}

    def pinned(self, values: Values) -> Any | None:
        if not values["pin"]:
            return None
        parameters, defaults = super().declare(values)
        pinned, _ = checked(parameters, from_query(values["pin"]), defaults)
        return replace(self.settings(pinned), seed=values["seed"])

    def work(self, values: Values, job: Job) -> None:
        super().work(values, job)
        if not values["seeds"]:
            return
        spreads = {}
        for settings in filter(None, (self.settings(values), self.pinned(values))):
            runs: list[dict[str, float]] = []
            progress.report("Running other seeds", 0)
            for result in over_seeds(self.experiment(values), settings, N_SEEDS_SHOWN):
                runs.append(result.metrics)
                progress.report("Running other seeds", len(runs) / N_SEEDS_SHOWN)
            spreads[settings] = {name: Spread.of([run[name] for run in runs]) for name in runs[0]}
        job.publish({"spreads": spreads})

    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        experiment = self.experiment(values)
        parts = super().parts(values, published)
        parts |= readings(experiment, self.metrics, published, with_seeds=values["seeds"])
        return parts | {
            "heading": {"title": self.name.title(), "summary": experiment.summary},
            "presets": self._preset_buttons(values),
            "controls": self._groups(values, published),
            "tabs": [
                button(label, "", {"tab": tab}, pressed=tab == values["tab"])
                for tab, label in self.tab_labels.items()
            ],
            "tools": self._tools(values),
        }

    def _groups(self, values: Values, published: Mapping[str, Any]) -> list[dict[str, Any]]:
        plots = self.catalog(values).plots
        shown = [plots[name] for name in names_in(self.rows(values)) if name in plots]
        of_plots = [name for plot in shown for name in plot.controls]
        of_plots = [name for name in of_plots if name not in self.main]
        groups = {"": [*of_plots, *self.main, "seed"]}
        for name, parameter in self.experiment(values).settings_type.parameters().items():
            if name not in groups[""]:
                groups.setdefault(parameter.group, []).append(name)
        made = self.control_groups(groups, values, published)
        for spec in (spec for group in made for spec in group["controls"]):
            spec["ofTab"] = spec["name"] in of_plots
        return made

    def _preset_buttons(self, values: Values) -> list[dict[str, Any]]:
        buttons: list[dict[str, Any]] = []
        helps = ("Reset every setting.", "The settings with the lowest error that we found.")
        for preset, label, help in zip(PRESETS, self.presets, helps, strict=True):
            sets = self._preset(preset, values)
            if not buttons or sets != buttons[0]["sets"]:
                pressed = all(values[name] == sets[name] for name in sets if name != "seed")
                buttons.append(button(label, help, sets, pressed=pressed))
        return buttons

    def _tools(self, values: Values) -> list[dict[str, Any]]:
        parameters = self.experiment(values).settings_type.parameters()
        pin = to_query(parameters, {name: values[name] for name in parameters if name in values})
        is_pinned = bool(values["pin"])
        return [
            button(_PIN.label, _PIN.help, {"pin": "" if is_pinned else pin}, pressed=is_pinned),
            toggle("seeds", _SEEDS, values),
            toggle("present", PRESENT, values),
        ]

    def above_controls(self) -> None:
        uploads.show(self.experiment({}).settings_type.parameters(), self.memory)

    def below_controls(self) -> None:
        dialogs.show_buttons(self)
