"""`esncore run`: one experiment, without a browser."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from esncore.cli.flags import Parser, parse_with_settings
from esncore.cli.terminal import progress_bar
from esncore.experiments.experiment import Experiment, Result
from esncore.experiments.settings import BaseSettings
from esncore.experiments.user_file import UserFile
from esncore.export import files, names
from esncore.export.folder import OutputFolder
from esncore.export.pictures import BrowserError, picture_names, pictures
from esncore.figures.plot import figures_of


def main(arguments: list[str]) -> None:
    parser = Parser("esncore run", "Run one experiment. Name it to see its settings here.")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write data, models and figures")
    parser.add_argument("--no-figures", action="store_true", help="leave the figures out of --out")
    experiment, settings, options = parse_with_settings(parser, arguments)
    with progress_bar():
        if options.out:
            result = _run_into(options.out, experiment, settings, figures=not options.no_figures)
        else:
            result = experiment.run(settings)
    if options.json:
        print(files.summary_json(result), end="")
        return
    width = max(map(len, result.metrics))
    for name, value in result.metrics.items():
        print(f"{name:{width}}  {value:<10.4g}  {experiment.metrics[name].label}")
    for note in figures_of(experiment.name).notes(result.settings):
        print(note)
    for diagnosis in result.diagnoses:
        print(diagnosis.message)


def _run_into(
    path: Path, experiment: Experiment[Any], settings: BaseSettings, *, figures: bool
) -> Result[Any]:
    inputs = [value.content for value in vars(settings).values() if isinstance(value, UserFile)]
    folder = OutputFolder(path, tuple(each for each in inputs if isinstance(each, Path)))
    folder.check(names.of_every_run(experiment))
    if figures:
        folder.check(picture_names(experiment.name))
    result = experiment.run(settings)
    downloads = files.downloads(result)
    folder.check(downloads)  # only the run tells the names of its tables and sounds

    def contents() -> Iterator[tuple[str, bytes]]:
        yield from ((name, make()) for name, make in downloads.items())
        if figures:
            try:
                yield from pictures(result).items()
            except BrowserError as error:
                print(f"esncore: {error}", file=sys.stderr)

    folder.write(contents())
    return result
