"""Runs an experiment over a grid of one or two numeric settings, and several seeds.

    sine = experiments.get("sine")
    radii = parse_axis(sine, "spectral-radius=0.1:1.5:20")
    leaks = make_axis(sine, "leak_rate", 0.05, 1, 20, log=False)   # any of sweepable(sine)
    sweep = Sweep("sine", sine.settings(), (radii, leaks), n_seeds=3)

From a program or the command line, on this machine or on a Dask cluster:

    summary = write_csv(sweep, Path("map.csv"), jobs=None, scheduler=None)  # resumes the file

From a page, whose work must not hold up other visitors:

    landscape = Landscape(sweep)
    for outcomes in in_background(sweep):    # coarse to fine; leave the loop to stop
        landscape.add(outcomes)
        landscape.filled("nrmse"), landscape.best("nrmse"), landscape.fraction_done
    csv_bytes(sweep, outcomes)         # the file to download
    sweep.changes(place)               # a clicked cell's settings, as a dict
    if has_edge(sweep):
        edge_of_stability(sweep)       # {"spectral_radius": radii, "leak_rate": leaks}

`run_cell(sweep, cell)` is one run. Whatever cannot be swept raises a one-sentence ValueError.
"""

from esncore.sweep.csv_file import Summary, write_csv
from esncore.sweep.csv_layout import csv_bytes
from esncore.sweep.edge import edge_of_stability, has_edge
from esncore.sweep.grid import Axis, Cell, Sweep, make_axis, parse_axis, sweepable
from esncore.sweep.landscape import Landscape
from esncore.sweep.runs import Outcome, in_background, run_cell

__all__ = [
    "Axis",
    "Cell",
    "Landscape",
    "Outcome",
    "Summary",
    "Sweep",
    "csv_bytes",
    "edge_of_stability",
    "has_edge",
    "in_background",
    "make_axis",
    "parse_axis",
    "run_cell",
    "sweepable",
    "write_csv",
]
