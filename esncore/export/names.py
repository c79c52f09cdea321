"""The names of a run's files."""

import re
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from esncore.arrays import Array
from esncore.experiments.experiment import Experiment, Result
from esncore.experiments.user_file import UserFile

SUMMARY = "result.json"
SCRIPT = "script.py"
ARRAYS = "arrays.npz"
FEATURES = "features.npz"
MODELS = "models.esn"

_FORBIDDEN = '<>:"|?*'
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_BYTES = 200


def of_every_run(experiment: Experiment[Any]) -> list[str]:
    """The names that are known without running the experiment."""
    hooks = {ARRAYS: "arrays", FEATURES: "features", MODELS: "models"}
    declared = [n for n, h in hooks.items() if getattr(experiment, h) is not getattr(Experiment, h)]
    return [SUMMARY, SCRIPT, *declared]


def tables(result: Result[Any]) -> dict[str, dict[str, Array]]:
    return {f"{name}.csv": table for name, table in result.curves().items()}


def clips(result: Result[Any]) -> dict[str, Array]:
    return {f"{name}.wav": clip for name, clip in result.sounds().items()}


def uploads(result: Result[Any]) -> dict[str, str]:
    """For each setting that holds an upload, a name that no other file of the run has."""
    wanted = {
        setting: _portable(value.name)
        for setting, value in vars(result.settings).items()
        if isinstance(value, UserFile) and isinstance(value.content, bytes)
    }
    if not wanted:
        return {}
    ours = (*of_every_run(result.experiment), *tables(result), *clips(result))
    # Windows and macOS ignore the case of a name.
    taken, chosen = {name.casefold() for name in ours}, {}
    for setting, path in wanted.items():
        candidates = (path.name if n == 1 else f"{path.stem}-{n}{path.suffix}" for n in count(1))
        chosen[setting] = next(name for name in candidates if name.casefold() not in taken)
        taken.add(chosen[setting].casefold())
    return chosen


def output_for(file: UserFile) -> str:
    """For what a model makes of this file."""
    return f"{_portable(file.name).stem}-output.csv"


def _portable(name: str) -> PurePosixPath:
    """The last part of `name`, changed only where some system could not save it."""
    name = re.split(r"[/\\]", name)[-1]
    name = "".join(c if c.isprintable() and c not in _FORBIDDEN else "_" for c in name)
    name = name.encode()[-_MAX_BYTES:].decode(errors="ignore").strip(". ") or "upload"
    if _WINDOWS_DEVICE.match(name):
        name = f"_{name}"
    if name.lower().endswith((".py", ".pyc")):  # beside the script, Python could import it
        name += ".txt"
    return PurePosixPath(name)
