"""Some plots of a page with some of its controls, as one self-contained file."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from esncore import progress
from esncore.board.links import Declaration, Form, Values
from esncore.board.page import Files, Published, pages
from esncore.board.run_page import Rows, RunPage, names_in
from esncore.experiments.parameters import Choice, Number, Switch
from esncore.figures.plot import PLAYERS
from esncore.publish.document import document, packed_plotly
from esncore.publish.grid import MOST_STOPS, Budget
from esncore.publish.plan import Source, find_axes, planned
from esncore.publish.recording import Workers, record
from esncore.workers import pool

MOST_BYTES = 10e6
_FEWEST_STOPS = 11
_MOST_METRICS = 2


class FigurePage(RunPage):
    """The page `name` as it is with the `values`, cut down to these controls and plots."""

    def __init__(
        self, name: str, values: Values, controls: Sequence[str], plots: Sequence[str]
    ) -> None:
        super().__init__(name)
        self.values, self.chosen = values, list(dict.fromkeys(controls))
        self.plots = list(dict.fromkeys(plots))
        self._check()
        if "tab" in values:  # the numbers above a plot are those of its tab
            tab = self.whole.declare(values)["tab"][0]
            assert isinstance(tab, Choice)
            tabs = (values | {"tab": name} for name in (values["tab"], *tab.options))
            self.values = next(filter(self._shows_the_plots, tabs), values)

    def _shows_the_plots(self, values: Values) -> bool:
        return {*self.plots} <= {*names_in(self.whole.rows(values))}

    @property
    def whole(self) -> RunPage:
        page = pages()[self.name]
        assert isinstance(page, RunPage)
        return page

    def _check(self) -> None:
        figures, settings = self.figures(self.values), self.experiment(self.values).settings_type
        plots = [*figures.plots, *[PLAYERS] * bool(figures.sound)]
        parameters = settings.parameters() | figures.view_type.parameters()
        controls = [
            n for n, each in parameters.items() if isinstance(each, Number | Choice | Switch)
        ]
        for kind, names, known in (("plot", self.plots, plots), ("control", self.chosen, controls)):
            if unknown := [name for name in names if name not in known]:
                raise ValueError(
                    f"There is no {kind} {unknown[0]!r} to publish; choose from {', '.join(known)}."
                )
        for name in self.chosen:
            needs = parameters[name].needs
            if not (parameters[name].matters(self.values.get) or needs.keys() & self.chosen):
                causes = " and ".join([n for n in needs if self.values[n] not in needs[n]] or needs)
                raise ValueError(f"{name} has no effect with this {causes}; change the link.")

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return self.whole.experiment_name(self.values)

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        return {
            n: (each, self.values[n]) for n, (each, _) in self.whole.declare(self.values).items()
        }

    def rows(self, values: Values) -> Rows:
        charts = [name for name in self.plots if name != PLAYERS]
        rows = [charts[at : at + 2] for at in range(0, len(charts), 2)]
        beside = [{*names_in(row)} for row in self.whole.rows(self.values)]
        if len(charts) == 2 and not any({*charts} <= row for row in beside):  # so they are wide
            rows = [[name] for name in charts]
        return rows + [[PLAYERS]] * (PLAYERS in self.plots) or self.whole.rows(self.values)

    def metrics(self, values: Values) -> Sequence[str]:
        return self.whole.metrics(values)[:_MOST_METRICS] if self._shows_the_plots(values) else ()

    def shows_main_run(self, values: Values) -> bool:
        return bool(self.metrics(values))

    def pinned(self, form: Form, files: Files) -> Any | None:
        return self.whole.pinned(form, files)

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        return {
            "controls": self.controls({"": self.chosen}, form, published),
            "rows": self.panels(form),
        }


def figure_html(
    page: str,
    values: Values,
    files: Files,
    controls: Sequence[str],
    plots: Sequence[str],
    workers: Workers | None = None,
    most_stops: int = MOST_STOPS,
) -> str:
    """Without `workers`, a server's background processes compute it."""
    figure = FigurePage(page, values, controls, plots)
    source = Source(figure, {"present": values["present"]}, files)
    budget = Budget(most_stops, _FEWEST_STOPS, MOST_BYTES)
    budget.thinned(find_axes(source))  # refuses before anything is computed
    workers = workers or partial(pool.in_background, is_private=bool(files))
    progress.report("Choosing the stops")
    (plans,) = workers(partial(planned, budget=budget), [source])
    (recording,) = record(plans, workers)
    if idle := [name for name in figure.chosen if not recording.depends_on(name)]:
        raise ValueError(
            f"{idle[0]} changes nothing in this figure; choose another control or plot."
        )
    return document(
        f"esncore: {figure.experiment_name(values)}",
        page="figure",
        pages=[("", [{"text": text} for text in recording.packed()])],
        plotly={"text": packed_plotly()} if recording.needs_plotly else None,
    )
