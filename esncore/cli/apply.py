"""`esncore apply`: a saved model, on another file."""

from pathlib import Path

import esncore
from esncore.cli.flags import Parser, add_flags, given
from esncore.cli.terminal import progress_bar
from esncore.experiments.parameters import File
from esncore.experiments.shared.own_table import ReadingSettings
from esncore.export.applying import apply_models
from esncore.models.storage import replacing


def main(arguments: list[str]) -> None:
    parser = Parser("esncore apply", "Apply a run's model to another file, row by row.")
    parser.add_argument("models", type=Path, help="a run's models.esn, or the folder that has it")
    parser.add_argument("file", type=Path, help="a file with the columns that the model takes")
    parser.add_argument("--out", type=Path, metavar="OUT.csv", required=True, help="where to write")
    parser.add_argument(
        "--steps", type=int, default=0, metavar="N", help="for a forecast: add N rows past the end"
    )
    group = parser.add_argument_group("reading the file (by default as in training)")
    add_flags(group, ReadingSettings, with_defaults=False)
    options = parser.parse_args(arguments)
    changes = given(options, ReadingSettings)
    reading = {name: getattr(ReadingSettings(**changes), name) for name in changes}
    models = options.models / "models.esn" if options.models.is_dir() else options.models
    saved, file = esncore.load(models), File("File", "").convert(options.file)
    assert file
    if options.out.is_dir():
        raise ValueError(f"{options.out} is a folder; name a CSV file for --out.")
    if options.out.exists() and any(map(options.out.samefile, (models, options.file))):
        raise ValueError(f"The output would replace {options.out}; choose another name for --out.")
    with progress_bar():
        applied = apply_models(saved, file, options.steps, **reading)
        with replacing(options.out) as out:
            out.writelines(applied.csv_pieces())
    print(*applied.notes, sep="\n")
