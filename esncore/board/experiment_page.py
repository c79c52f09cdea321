"""An experiment's page, from a short declaration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from esncore import experiments, progress
from esncore.board import dialogs, uploads
from esncore.board.controls import action_button, button, toggle
from esncore.board.links import Declaration, Form, Values, from_query
from esncore.board.page import LEARN, Files, Publish, Published, Task
from esncore.board.run_page import Rows, RunPage, declared, declared_with_preset, names_in
from esncore.board.scorecard_table import claim_story
from esncore.board.state import Visitor
from esncore.experiments.experiment import PRESETS
from esncore.experiments.parameters import Choice, Number, Switch, Text
from esncore.experiments.shared_parameters import N_SEEDS
from esncore.experiments.stages import stage

_PIN = Text("Pin as A", "Keep this result as A, then change things to compare.", 4000)
_SEEDS = Switch("Seeds", "The median and range over several random draws.")
_N_SEEDS = Number("Seeds", "How many random draws.", 2, 10, integer=True)
_APPLY = action_button(
    "Apply", "Run the model on another file, and save its output.", "choose file"
)
_CLAIM = Text("Claim", "The row of the scorecard that leads here.")
_BEST_HELP = "The settings with the lowest error that we found."
_RESEARCH = {"label": "Research", "help": "Tabs for those who know the method.", "unfolds": True}


@dataclass(frozen=True)
class Paper:
    """`short` fits on a button. `remark` tells a visitor whose result the page opens on."""

    short: str
    citation: str
    remark: str


SAKENAS = Paper(
    "Šakėnas 2010", "Šakėnas (2010)", "This rough result comes from the paper's settings."
)
EMMERICH = Paper(
    "Emmerich 2012",
    "Emmerich, Reinhart and Steil (2012), as we adapted them",
    "This rough result is the paper's method, adapted.",
)


class ExperimentPage(RunPage):
    """`PAGE = ExperimentPage("sine", main=..., tabs=..., equations=...)` is a whole page.

    Parameters
    ----------
    name
        The experiment. Its settings and its view's settings must have different names.
    invitation, group, order
        The page's line on the home page, and its place in the navigation. The groups are
        "Learn", "The papers" and "Your data".
    main
        The settings in view, about six; the others are folded away by their `group`. The
        `controls` of the plots on show go above them, unless `main` gives them a place.
    tabs
        Rows of plot names for each tab. A list inside a row stacks its plots. The name of a
        `Sketch` view setting gives its canvas, and "players" gives the audio players.
    research
        The tabs that are folded away until a visitor asks for them, or a link opens one.
    equations
        Paragraphs with **bold** words, and LaTeX between single or double dollar signs.
    metrics
        The numbers above the plots, up to five; by default the first four.
    tab_metrics, unused
        For a tab with a task of its own: its numbers, and the settings that it does not use.
    task
        The settings that choose the task, and so survive a change of preset.
    paper
        The paper that the preset `paper` follows. Its button names it, and the page offers our
        best beside its result.
    presets
        The labels of the presets, for an experiment that is in neither paper.
    """

    def __init__(
        self,
        name: str,
        *,
        invitation: str,
        group: str = LEARN,
        order: float = 50,
        main: Sequence[str],
        tabs: Mapping[str, Rows],
        research: Sequence[str] = (),
        equations: str,
        metrics: Sequence[str] = (),
        tab_metrics: Mapping[str, Sequence[str]] | None = None,
        unused: Mapping[str, Sequence[str]] | None = None,
        task: Sequence[str] = (),
        paper: Paper | None = None,
        presets: tuple[str, str] = ("Defaults", "Our best"),
    ) -> None:
        super().__init__(name, invitation, order, group)
        self.main, self.equations, self.task, self.paper = main, equations, task, paper
        self.presets = (f"Paper: {paper.short}", presets[1]) if paper else presets
        self.tabs, self.research, self.chosen_metrics = tabs, research, metrics
        self.tab_metrics, self.unused = tab_metrics or {}, unused or {}
        self.tab_labels = {"-".join(label.lower().split()): label for label in tabs}

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return self.name

    def rows(self, values: Values) -> Rows:
        return self.tabs[self.tab_labels[values["tab"]]]

    def metrics(self, values: Values) -> Sequence[str]:
        usual = self.chosen_metrics or list(self.experiment(values).metrics)[:4]
        return self.tab_metrics.get(self.tab_labels[values["tab"]], usual)

    def shows_main_run(self, values: Values) -> bool:
        return bool(self.metrics(values))

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        return {
            **declared_with_preset(self.experiment(given), given),
            **declared(self.figures(given).view_type()),
            "tab": (Choice("Tab", "", self.tab_labels), next(iter(self.tab_labels))),
            "pin": (_PIN, ""),
            "seeds": (_SEEDS, False),
            "n_seeds": (_N_SEEDS, 5),
            "claim": (_CLAIM, ""),
        }

    def outdated_by(self, changes: Values) -> list[str]:
        return ["claim"] if changes.keys() & {"preset", *self._plain_settings()} else []

    def pinned(self, form: Form, files: Files) -> Any | None:
        if not form.values["pin"]:
            return None
        pinned = Form.filled(self._plain_settings(), from_query(form.values["pin"]))
        if pinned.notices:
            raise ValueError("The link's pinned run has a value that cannot be used; unpin it.")
        return self.settings(pinned.values, files)

    def _plain_settings(self) -> Declaration:
        return declared(self.experiment({}).settings_type())

    def show_all(self, task: Task, publish: Publish) -> None:
        super().show_all(task, publish)
        values, count = task.form.values, task.form.values["n_seeds"]
        if not values["seeds"]:
            return
        runs = filter(None, (self.settings(values, task.files), self.pinned(task.form, task.files)))
        results = [self.experiment(values).run(settings) for settings in runs]
        over_seeds: list[list[dict[str, float]]] = [[] for _ in results]
        for result, metrics in zip(results, over_seeds, strict=True):
            for offset in range(count):
                progress.report("Running other seeds", offset / count)
                seed = (result.settings.seed + offset) % N_SEEDS
                metrics.append(_metrics(replace(result.settings, seed=seed), self.name))
        publish({"readings": self.readings(values, results, over_seeds)})

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        values = form.values
        pin = "" if values["pin"] else form.query({n: values[n] for n in self._plain_settings()})
        seeds = toggle("seeds", form) | {"label": f"{values['n_seeds']} seeds"}
        presets = self._preset_buttons(form)
        heading = {"title": self.name.title(), "summary": self.experiment(values).summary}
        return {
            "story": claim_story(values["claim"], values["preset"]),
            "heading": heading | self._offer(presets),
            "presets": presets,
            "controls": self._groups(form, published),
            "rows": self.panels(form),
            "tabs": self._tab_buttons(values["tab"]),
            "tools": [
                button(_PIN.label, _PIN.help, {"pin": pin}, pressed=bool(values["pin"])),
                *([seeds] if "seed" in values else []),
                toggle("present", form),
            ],
            "actions": [
                action_button("Equations", "The maths behind this page.", "equations"),
                *([_APPLY] if self.experiment(values).column_maps else []),
                action_button("Share and save", "A link, a script and the run's files.", "share"),
            ],
        }

    def _offer(self, presets: list[dict[str, Any]]) -> dict[str, Any]:
        """Our best, for as long as the result on show is the paper's."""
        if not self.paper or len(presets) < 2:
            return {}
        paper, best = presets
        return {
            "offer": {"text": self.paper.remark, "sets": best["sets"], "isOn": paper["pressed"]}
        }

    def _tab_buttons(self, chosen: str) -> list[dict[str, Any]]:
        tabs = [
            button(label, "", {"tab": tab}, pressed=tab == chosen, folded=label in self.research)
            for tab, label in self.tab_labels.items()
        ]
        tabs.sort(key=lambda each: each["folded"])
        return [*tabs, _RESEARCH] if self.research else tabs

    def _groups(self, form: Form, published: Published) -> list[dict[str, Any]]:
        plots = self.figures(form.values).plots
        shown = [plots[name] for name in names_in(self.rows(form.values)) if name in plots]
        of_plots = [name for plot in shown for name in plot.controls if name not in self.main]
        files = [name for name, each in form.parameters.items() if isinstance(each, uploads.Upload)]
        # A second file only makes sense beside a first.
        files = files if uploads.references(form) else files[:1]
        groups = {"": [*files, *of_plots, *self.main, *{"seed"} & form.values.keys()]}
        for name, (parameter, _) in self._plain_settings().items():
            if name not in groups[""]:
                groups.setdefault(parameter.group, []).append(name)
        unused = self.unused.get(self.tab_labels[form.values["tab"]], ())
        used = {title: [n for n in names if n not in unused] for title, names in groups.items()}
        made = self.controls(used, form, published)
        for spec in (spec for group in made for spec in group["controls"]):
            spec["ofTab"] = spec["name"] in of_plots
        return made

    def _preset_buttons(self, form: Form) -> list[dict[str, Any]]:
        task = {name: form.values[name] for name in self.task}
        kept = {*task, "seed", *(name for name, each in form.parameters.items() if each.of_file)}
        reset = [name for name in self._plain_settings() if name not in kept]
        paper, best = presets = [self.experiment({}).settings(name, **task) for name in PRESETS]
        whose = f"The settings of {self.paper.citation}." if self.paper else "Reset the settings."
        buttons = [
            button(
                label,
                help,
                {"preset": name, **dict.fromkeys(reset)},
                pressed=all(form.values[each] == getattr(settings, each) for each in reset),
            )
            for name, label, help, settings in zip(
                PRESETS, self.presets, (whose, _BEST_HELP), presets, strict=True
            )
        ]
        return buttons[:1] if paper == best else buttons

    def act(self, action: str, argument: Any, visitor: Visitor) -> dict[str, Any]:
        state = visitor.pages[self.name]
        result = state.published["results"][0] if state.is_current("results") else None
        if action == "equations":
            return dialogs.equations(self.equations)
        if action == "share":
            tabs = self.share_tabs(visitor, argument) | dialogs.result_tabs(result)
            return dialogs.dialog("Share and save", tabs)
        if action == "choose file":
            return dialogs.apply_choice(result)
        if action == "apply":
            return dialogs.applied(result, argument)
        if action == "download" and result:
            from esncore.export.files import downloads

            return {"save": (argument, downloads(result)[argument]())}
        return super().act(action, argument, visitor)


@stage
def _metrics(settings: Any, experiment: str) -> dict[str, float]:
    """Cached by itself, since a large run's other stages soon push each other out."""
    return experiments.get(experiment).measure(settings)
