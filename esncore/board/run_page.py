"""A page that runs one experiment and shows some of its plots: the base of most pages."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from esncore import experiments
from esncore.arrays import Array
from esncore.board import dialogs, uploads
from esncore.board.controls import control, control_groups
from esncore.board.links import Declaration, Form, Values, value_of
from esncore.board.page import Files, Page, Publish, Published, Task
from esncore.board.parts import Part, part
from esncore.board.readings import readings
from esncore.board.state import Visitor
from esncore.experiments import drafts
from esncore.experiments.experiment import PRESETS, Experiment, Result
from esncore.experiments.parameters import Choice, File, Number, Switch
from esncore.experiments.settings import BaseSettings, noting_reads
from esncore.figures import signs
from esncore.figures.comparison import overlaid
from esncore.figures.plot import PLAYERS, Animation, Figures, Plot, figures_of
from esncore.figures.theme import finished
from esncore.workers import turns
from esncore.workers.jobs import Job

# Rows of plot names. A list inside a row stacks its plots.
Rows = Sequence[Sequence[str | Sequence[str]]]
_PRESET = Choice("Preset", "The values to start from.", {name: name for name in PRESETS})


def names_in(rows: Any) -> Iterator[str]:
    for item in rows:
        yield from [item] if isinstance(item, str) else names_in(item)


def declared(settings: BaseSettings) -> Declaration:
    """The parameters of `settings`, with its values as the defaults. Files are left out."""
    parameters = settings.parameters().items()
    return {n: (each, getattr(settings, n)) for n, each in parameters if not isinstance(each, File)}


def declared_with_preset(experiment: Experiment[Any], given: Mapping[str, Any]) -> Declaration:
    """The settings with the defaults of the given preset, and an upload for each file."""
    plain = declared(experiment.settings_type())
    # A preset depends on the task, and choices are what sets the task.
    choices = {name: pair for name, pair in plain.items() if isinstance(pair[0], Choice)}
    preset = value_of(_PRESET, "paper", "preset", given)
    settings = experiment.settings(preset, **Form.filled(choices, given).values)
    files: Declaration = {}
    for name, each in settings.parameters().items():
        if isinstance(each, File) and not each.folder:
            label = f"{'Add a' if files else 'Use your own'} {each.label.lower()}"
            files[name] = uploads.Upload(label, each.help, extensions=each.extensions), None
    return {"preset": (_PRESET, "paper"), **files, **declared(settings), **choices}


def build(settings_type: type[BaseSettings], values: Mapping[str, Any]) -> Any:
    return settings_type(**{n: values[n] for n in settings_type.parameters() if n in values})


@dataclass(frozen=True)
class _Drawn:
    """A figure, with the runs and the view settings that it was drawn from."""

    inputs: object
    view_read: Values
    frame: list[Array]
    part: Part


class RunPage(Page):
    @abstractmethod
    def experiment_name(self, values: Mapping[str, Any]) -> str: ...

    def rows(self, values: Values) -> Rows:
        return []

    def metrics(self, values: Values) -> Sequence[str]:
        """The names of the numbers above the plots."""
        return ()

    def shows_main_run(self, values: Values) -> bool:
        """False where the plots have a task of their own, of which the diagnoses say nothing."""
        return True

    def pinned(self, form: Form, files: Files) -> Any | None:
        """The settings of the run to compare with."""
        return None

    def experiment(self, values: Mapping[str, Any]) -> Experiment[Any]:
        return experiments.get(self.experiment_name(values))

    def figures(self, values: Mapping[str, Any]) -> Figures:
        return figures_of(self.experiment_name(values))

    def settings(self, values: Values, files: Files) -> Any:
        return build(self.experiment(values).settings_type, {**values, **files})

    def work(self, task: Task, job: Job) -> None:
        """While a sound plays or the server is crowded, every change gets a draft first."""
        level = turns.QUICK
        if task.is_dragging or task.listening or (turns.is_crowded() and task.last):
            is_draft = turns.in_turn(partial(self._show_frame, task, job.publish, may_draft=True))
            level = turns.ORDINARY if is_draft else turns.QUICK
        if not task.is_dragging:
            turns.in_turn(partial(self.show_all, task, job.publish), level)

    def show_all(self, task: Task, publish: Publish) -> None:
        """Publish the exact numbers and plots, and then the sounds."""
        values = task.form.values
        self._show_frame(task, publish, may_draft=False)
        if not self.shows_main_run(values):  # only the exports need it, so the plots came first
            publish({"results": self._results(task, self.settings(values, task.files))})
        if PLAYERS in names_in(self.rows(values)):
            settings = self.settings(values, task.files)
            sounds = self.experiment(values).sounds(settings)
            publish({f"sound:{name}": _wav(clip) for name, clip in sounds.items()})
            publish({PLAYERS: part(self.figures(values).players(settings))})

    def _show_frame(self, task: Task, publish: Publish, *, may_draft: bool) -> bool:
        """Tells whether the frame was a draft."""
        settings = self.settings(task.form.values, task.files)
        frame = partial(self._frame, task, settings)
        try:
            news, is_draft = drafts.exact_or_draft(frame) if may_draft else (frame(), False)
        except ValueError:
            # Picking other columns may be the remedy, so they must be on offer.
            publish({"choices": self.figures(task.form.values).choices(settings)})
            raise
        # Neither a draft nor a run without its numbers may reach an export or a later frame.
        if is_draft or not self.shows_main_run(task.form.values):
            del news["results"]
        publish(news | {"draft": part(is_draft)})
        return is_draft

    def _frame(self, task: Task, settings: Any) -> dict[str, Any]:
        """All that the open tab shows of the run, and the sound that is playing."""
        values, last = task.form.values, task.last
        experiment, figures = self.experiment(values), self.figures(values)
        is_draft = drafts.in_draft_mode()
        if self.shows_main_run(values):
            results = self._results(task, settings)
        else:
            compared = filter(None, (settings, self.pinned(task.form, task.files)))
            results = [Result(experiment, each, {}, ()) for each in compared]
        news: dict[str, Any] = {
            "results": results,
            "choices": figures.choices(settings),
            "limits": last.get("limits", {}) if is_draft else figures.limits(settings),
            "notes": part(figures.notes(settings)),
            "diagnoses": part(results[0].diagnoses),
            "readings": self.readings(values, results),
        }
        view, runs = build(figures.view_type, values), [result.settings for result in results]
        for name in (name for name in names_in(self.rows(values)) if name in figures.plots):
            before = last.get(f"drawn:{name}")
            drawn = _draw(figures.plots[name], runs, view, before, large=values["present"])
            news |= {f"drawn:{name}": drawn, f"figure:{name}": drawn.part}
        if figures.sound and f"sound:{task.listening}" in last:
            news[f"sound:{task.listening}"] = _wav(figures.sound(settings, task.listening))
        return news

    def _results(self, task: Task, settings: Any) -> list[Result[Any]]:
        """The run, and any pinned one."""
        values = task.form.values
        experiment = self.experiment(values)
        known = {result.settings: result for result in task.last.get("results", ())}
        if drafts.in_draft_mode():  # diagnoses would complain of the draft's small sample
            numbers = experiment.measure(settings) if self.metrics(values) else {}
            results = [Result(experiment, settings, numbers, ())]
        else:
            results = [known.get(settings) or experiment.run(settings)]
        if pinned := self.pinned(task.form, task.files):
            with drafts.computing("exact"):
                results.append(known.get(pinned) or experiment.run(pinned))
        return results

    def readings(self, values: Values, results: list[Result[Any]], over_seeds: Any = ()) -> Part:
        names = self.metrics(values)
        helps = self.figures(values).helps(results[0].settings) if names else {}
        return part(readings(names, helps, results, over_seeds))

    def controls(
        self, groups: Mapping[str, Sequence[str]], form: Form, published: Published
    ) -> list[dict[str, Any]]:
        limits, choices = published.get("limits", {}), published.get("choices", {})
        return control_groups(groups, form, limits, choices)

    def panels(self, form: Form) -> list[list[Any]]:
        """The rows, with a description in place of each name."""
        plots = self.figures(form.values).plots
        # The browser rebuilds a panel whose description changes, so a zoom ends with its data.
        data = [form.values[name] for name in uploads.data_sources(form.parameters)]

        def panel(item: str | Sequence[str]) -> Any:
            if not isinstance(item, str):
                return [panel(name) for name in item]
            if item == PLAYERS:
                return {"kind": PLAYERS}
            if item not in plots and item not in form.parameters:
                raise KeyError(f"There is no plot {item!r}; choose from {', '.join(plots)}.")
            if item not in plots:
                return {"kind": "control", "control": control(item, form.parameters[item])}
            plot = plots[item]
            return {
                "kind": "network" if isinstance(plot, Animation) else "plot",
                "name": item,
                "data": [self.experiment_name(form.values), *data],
                **{key: getattr(plot, key) for key in ("title", "caption", "height", "width")},
                "playhead": plot.playhead,
                "pointer": plot.pointer and [control(n, form.parameters[n]) for n in plot.pointer],
            }

        return [[panel(item) for item in row] for row in self.rows(form.values)]

    def act(self, action: str, argument: Any, visitor: Visitor) -> dict[str, Any]:
        if action == "share":
            return dialogs.dialog("Share", self.share_tabs(visitor, argument))
        if action == "figure" and visitor.figure_html:
            form, (plot, control) = visitor.pages[self.name].form, argument
            chosen = [control] if control else [], [plot]
            html = visitor.figure_html(self.name, form.values, visitor.files(form), *chosen)
            return {"save": ("figure.html", html.encode())}
        return super().act(action, argument, visitor)

    def share_tabs(self, visitor: Visitor, hidden: str | None) -> dict[str, list[dialogs.Block]]:
        state = visitor.pages[self.name]
        form = replace(state.form, values=state.form.values | {"hide": ()})
        groups = self.layout(form, state.published)["controls"]
        in_view = [each for group in groups if not group["title"] for each in group["controls"]]
        labels = {each["name"]: each["label"] for each in in_view}
        link, plots = dialogs.link_blocks(visitor, labels, hidden), self.figures(form.values).plots
        titles = {n: plots[n].title for n in names_in(self.rows(form.values)) if n in plots}
        if not (titles and visitor.figure_html):
            return {"Link": link}
        kinds = {name: form.parameters[name] for name in labels}
        sliders = [name for name, each in kinds.items() if isinstance(each, Number)]
        others = [name for name, each in kinds.items() if isinstance(each, Choice | Switch)]
        controls = {name: labels[name] for name in (*sliders, *others)}
        return {"Link": link, "Figure": dialogs.figure_blocks(titles, controls, form)}


def _draw(plot: Plot, runs: list[Any], view: Any, last: _Drawn | None, *, large: bool) -> _Drawn:
    """The figure for the current settings in `runs`, and for the pinned ones that may follow."""
    inputs = (runs, large, drafts.in_draft_mode())
    if last and last.inputs == inputs and last.view_read.items() <= vars(view).items():
        return last
    frame, is_scene = list(last.frame) if last else [], isinstance(plot, Animation)
    with noting_reads() as reads:
        with signs.following(frame):
            figures = [plot.draw(runs[0], view)]
        if runs[-1] != runs[0] and not is_scene:
            with signs.following(list(frame)), drafts.computing("exact"):
                pinned = plot.draw(runs[-1], view)
            both = overlaid(pinned, figures[0])
            figures = [both] if both else [*figures, pinned]
    ready = [finished(figure, large=large) for figure in figures]
    is_same = len(ready) == 2 and ready[0] == ready[1]
    view_read = {name: getattr(view, name) for name in view.names_read(reads)}
    return _Drawn(inputs, view_read, frame, part(ready[:1] if is_same else ready))


def _wav(samples: Array) -> Part:
    from esncore.export.files import wav_bytes  # loads the audio library

    return part(wav_bytes(samples))
