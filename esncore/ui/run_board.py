"""A board that runs one experiment and shows some of its plots: the base of pages and lessons."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from esncore import experiments
from esncore.arrays import Array
from esncore.experiments.experiment import Experiment, Result
from esncore.experiments.parameters import File, Number, Parameter, Sketch
from esncore.experiments.settings import noting_reads
from esncore.export.files import wav_bytes
from esncore.figures import signs
from esncore.figures.comparison import overlaid
from esncore.figures.plot import PLAYERS, Figures, Plot, figures_of
from esncore.figures.theme import finished
from esncore.ui.board import Board, Packed, pack
from esncore.ui.controls import control
from esncore.ui.links import Values
from esncore.workers.jobs import Job

# Rows of plot names. A list inside a row stacks its plots.
Rows = Sequence[Sequence[str | Sequence[str]]]


def names_in(rows: Any) -> Iterator[str]:
    for item in rows:
        yield from [item] if isinstance(item, str) else names_in(item)


@dataclass(frozen=True)
class _Drawn:
    """A figure, with the runs and the view settings that it was drawn from."""

    inputs: object
    view_read: Values
    frame: list[Array]
    packed: Packed


class RunBoard(Board):
    @abstractmethod
    def experiment_name(self, values: Mapping[str, Any]) -> str: ...

    @abstractmethod
    def rows(self, values: Values) -> Rows: ...

    def pinned(self, values: Values) -> Any | None:
        """The settings of the run to compare with."""
        return None

    def experiment(self, values: Mapping[str, Any]) -> Experiment[Any]:
        return experiments.get(self.experiment_name(values))

    def catalog(self, values: Mapping[str, Any]) -> Figures:
        return figures_of(self.experiment_name(values))

    def queue(self, values: Values) -> str | None:
        return self.experiment_name(values)

    def files(self, values: Values) -> dict[str, Any]:
        return self.memory.files

    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        types = self.experiment(given).settings_type, self.catalog(given).view_type
        parameters = {n: p for t in types for n, p in t.parameters().items()}
        return parameters, {n: getattr(t, n) for t in types for n in t.parameters()}

    def settings(self, values: Values) -> Any:
        settings_type = self.experiment(values).settings_type
        given = values | self.files(values)
        return settings_type(**{n: given[n] for n in settings_type.parameters() if n in given})

    def view(self, values: Values) -> Any:
        view_type = self.catalog(values).view_type
        return view_type(**{name: values[name] for name in view_type.parameters()})

    def work(self, values: Values, job: Job) -> None:
        settings, found = self.settings(values), self.catalog(values)
        try:
            result = self._run(values, settings, "result")
        except ValueError:
            # Picking other columns may be the remedy, so they must be on offer.
            job.publish({"choices": found.choices(settings)})
            raise
        pinned_settings = self.pinned(values)
        pinned = pinned_settings and self._run(values, pinned_settings, "pinned")
        shown, view = list(names_in(self.rows(values))), self.view(values)
        job.publish(
            {
                "result": result,
                "pinned": pinned,
                "choices": found.choices(settings),
                "limits": found.limits(result.settings),
                "notes": found.notes(result.settings),
                **{
                    f"figure:{name}": self._draw(name, values, view, result, pinned)
                    for name in shown
                    if name in found.plots
                },
            }
        )
        if PLAYERS in shown and self.memory.published.get("heard") is not result:
            sounds = result.sounds()
            players = {
                text: wav_bytes(sounds[n]) for n, text in found.players(result.settings).items()
            }
            job.publish({PLAYERS: players, "heard": result})

    def _run(self, values: Values, settings: Any, role: str) -> Result[Any]:
        last: Result[Any] | None = self.memory.published.get(role)
        return last if last and last.settings == settings else self.experiment(values).run(settings)

    def _draw(
        self, name: str, values: Values, view: Any, result: Result[Any], pinned: Result[Any] | None
    ) -> _Drawn:
        plot = self.catalog(values).plots[name]
        inputs = (result.settings, pinned and pinned.settings, values["present"])
        last: _Drawn | None = self.memory.published.get(f"figure:{name}")
        if last and last.inputs == inputs and last.view_read.items() <= vars(view).items():
            return last
        frame = list(last.frame) if last else []
        with noting_reads() as reads:
            with signs.following(frame):
                figures = [plot.draw(result.settings, view)]
            if pinned and pinned.settings != result.settings:
                with signs.following(list(frame)):
                    before = plot.draw(pinned.settings, view)
                both = overlaid(before, figures[0])
                figures = [both] if both else [*figures, before]
        view_read = {name: getattr(view, name) for name in view.names_read(reads)}
        packed = [pack(finished(figure, large=values["present"])) for figure in figures]
        if len(packed) == 2 and packed[0] == packed[1]:
            packed.pop()
        listed = b"[" + b",".join(part.json for part in packed) + b"]"
        return _Drawn(inputs, view_read, frame, Packed("".join(p.digest for p in packed), listed))

    def control_groups(
        self, groups: Mapping[str, Sequence[str]], values: Values, published: Mapping[str, Any]
    ) -> list[dict[str, Any]]:
        """The controls that matter now and that the link does not hide. Group "" is in view."""
        (parameters, _), limits = self.declare(values), published.get("limits", {})
        hidden, given = ",".join(values["hide"]).split(","), values | self.files(values)

        def is_shown(name: str, parameter: Parameter) -> bool:
            matters = parameter.matters(given.get)
            if isinstance(parameter, Number) and limits.get(name) == parameter.low:
                return False  # nothing to choose from
            return matters and name not in hidden and not isinstance(parameter, File | Sketch)

        def spec(name: str, parameter: Parameter) -> dict[str, Any]:
            high = values.get(parameter.up_to) if isinstance(parameter, Number) else None
            options = published.get("choices", {}).get(name, ())
            return control(name, parameter, high=limits.get(name, high), names=options)

        shown = {
            title: [
                spec(n, parameters[n]) for n in dict.fromkeys(names) if is_shown(n, parameters[n])
            ]
            for title, names in groups.items()
        }
        return [{"title": title, "controls": specs} for title, specs in shown.items() if specs]

    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        found, (parameters, _) = self.catalog(values), self.declare(values)

        def panel(item: str | Sequence[str]) -> Any:
            if not isinstance(item, str):
                return [panel(name) for name in item]
            if item not in found.plots:
                return {"control": control(item, parameters[item])}
            return plot_panel(item, found.plots[item], parameters)

        rows = [[panel(item) for item in row if item != PLAYERS] for row in self.rows(values)]
        parts: dict[str, Any] = {"rows": [row for row in rows if row]}
        result = published.get("result")
        if result and isinstance(result.settings, self.experiment(values).settings_type):
            keys = [f"figure:{name}" for name in names_in(self.rows(values))]
            parts |= {key: published[key].packed for key in keys if key in published}
            parts |= {"diagnoses": result.diagnoses, "notes": published["notes"]}
        return parts

    def below_plots(self, values: Values, published: Mapping[str, Any]) -> None:
        players = published.get(PLAYERS)
        if not players or PLAYERS not in names_in(self.rows(values)):
            return
        is_stale = published["heard"] is not published["result"]
        with st.container(key="players"):
            for column, (caption, wav) in zip(
                st.columns(len(players)), players.items(), strict=True
            ):
                column.audio(wav)
                column.text(f"{caption} (updating…)" if is_stale else caption)


def plot_panel(name: str, plot: Plot, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    panel = {"name": name, **vars(plot)}
    del panel["draw"], panel["controls"]
    if plot.pointer:
        panel["pointer"] = [control(axis, parameters[axis]) for axis in plot.pointer]
    return panel
