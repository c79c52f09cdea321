"""`esncore sweep`: an experiment over a grid of settings, into a CSV file."""

from pathlib import Path

from esncore.cli.flags import Parser, mention_idle, parse_with_settings
from esncore.sweep import Sweep, parse_axis, write_csv


def main(arguments: list[str]) -> None:
    parser = Parser("esncore sweep", "Run a grid of settings. Run it again to resume it.")
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="NAME=LOW:HIGH:STEPS",
        help="an axis, such as leak-rate=0.05:1:20; give one or two",
    )
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="runs for each cell")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="cores to use; default: all")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster's scheduler")
    experiment, settings, options = parse_with_settings(parser, arguments)
    axes = tuple(parse_axis(experiment, text) for text in options.vary)
    mention_idle(settings, [axis.name for axis in axes])
    sweep = Sweep(experiment.name, settings, axes, options.seeds)
    summary = write_csv(sweep, options.out, jobs=options.jobs, scheduler=options.scheduler)
    if summary.n_failed == summary.n_rows:
        raise ValueError(f"Every run failed; the error column of {options.out} says why.")
    resumed = f", {summary.n_resumed} from before" if summary.n_resumed else ""
    failed = f", {summary.n_failed} failed (see the error column)" if summary.n_failed else ""
    print(f"{options.out}: {summary.n_rows} rows{resumed}{failed}.")
