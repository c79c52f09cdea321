"""`esncore run`: one experiment, without a browser."""

import sys
from pathlib import Path
from typing import Any

from esncore.cli.flags import Parser, parse_with_settings
from esncore.cli.terminal import progress_bar
from esncore.experiments.experiment import Experiment, Result
from esncore.export import files


def main(arguments: list[str]) -> None:
    parser = Parser("esncore run", "Run one experiment. Name it to see its settings here.")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write data, models and figures")
    parser.add_argument("--no-figures", action="store_true", help="leave the figures out of --out")
    experiment, settings, options = parse_with_settings(parser, arguments)
    with progress_bar():
        result = experiment.run(settings)
        if options.out:
            _write(experiment, result, options.out, figures=not options.no_figures)
    if options.json:
        print(files.summary_json(experiment, result), end="")
        return
    width = max(map(len, result.metrics))
    for name, value in result.metrics.items():
        print(f"{name:{width}}  {value:<10.4g}  {experiment.metrics[name].label}")
    from esncore.figures.plot import figures_of

    for note in figures_of(experiment.name).notes(result.settings):
        print(note)
    for diagnosis in result.diagnoses:
        print(diagnosis.message)


def _write(
    experiment: Experiment[Any], result: Result[Any], folder: Path, *, figures: bool
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in files.downloads(experiment, result).items():
        (folder / name).write_bytes(make())
    if figures:
        from esncore.export.pictures import NoBrowserError, write_figures

        try:
            write_figures(experiment.name, result, folder / "figures")
        except NoBrowserError as error:
            print(f"esncore: {error}", file=sys.stderr)
