"""The settings of the experiment on the user's own table."""

from dataclasses import dataclass
from typing import Annotated

from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice, File, Names, Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import own_table
from esncore.experiments.user_file import UserFile


@dataclass(frozen=True)
class Settings(BaseSettings):
    file: Annotated[UserFile | None, File("Table", "One sample a row.", own_table.EXTENSIONS)] = (
        None
    )
    group_a: Annotated[
        tuple[str, ...],
        Names(
            "First group",
            "With none picked: the first half, or what the second group leaves.",
            group="Data",
            apart_from="group_b",
            of_file=True,
        ),
    ] = ()
    group_b: Annotated[
        tuple[str, ...],
        Names(
            "Second group",
            "With none picked: the columns that the first group leaves.",
            group="Data",
            apart_from="group_a",
            of_file=True,
        ),
    ] = ()
    missing: own_table.Missing = ""
    decimal: own_table.Decimal = "auto"
    sheet: own_table.Sheet = ""
    header_line: own_table.HeaderLine = 0
    split: Annotated[
        str,
        Choice(
            "Held-out rows",
            "Which quarter to test on. Random rows flatter a table whose neighbours are alike.",
            {"blocks": "Five stretches", "last": "The last", "random": "At random"},
            group="Data",
        ),
    ] = "blocks"
    balance: Annotated[
        float,
        Number(
            "First group's share",
            "How much of the hidden layer's input it gives. The second gives the rest.",
            0.01,
            0.99,
            symbol="g",
            group="Network",
        ),
    ] = 0.5
    n_units: Annotated[int, shared.varied(shared.Units, high=1000)] = 200
    input_scale: shared.InputScale = 1.0
    alpha: Annotated[
        float,
        Number(
            "Readout ridge",
            "Higher gives smoother estimates. On auto it is chosen on the training rows.",
            0,
            1000,
            symbol="α",
            auto=True,
            log=True,
            group="Network",
        ),
    ] = 0.0
    seed: shared.Seed = 0
