"""A run as files. Pages offer them for download, and `esncore run --out` writes them."""

import csv
import io
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import soundfile

import esncore
from esncore.arrays import Array
from esncore.data.spectra import SAMPLE_RATE
from esncore.experiments.experiment import Experiment, Result
from esncore.export.script import python_script


def summary_json(experiment: Experiment[Any], result: Result[Any]) -> str:
    summary = {
        "experiment": experiment.name,
        "settings": result.settings.as_dict(),
        "metrics": result.metrics,
        "diagnoses": [asdict(diagnosis) for diagnosis in result.diagnoses],
    }
    return json.dumps(summary, indent=2, allow_nan=False) + "\n"


def wav_bytes(samples: Array) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(samples, -1, 1), SAMPLE_RATE, format="WAV", subtype="PCM_16")
    return buffer.getvalue()


def npz_bytes(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _as_text(cell: Any) -> Any:
    """Keeps a spreadsheet from running a user's text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def csv_bytes(columns: Mapping[str, Array]) -> bytes:
    text = io.StringIO()
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    csv.writer(text).writerows(map(_as_text, row) for row in (columns, *rows))
    return text.getvalue().encode()


def _model_bytes(models: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    esncore.save(dict(models), buffer)
    return buffer.getvalue()


def downloads(experiment: Experiment[Any], result: Result[Any]) -> dict[str, Callable[[], bytes]]:
    """Each file's name, with the function that makes it."""
    made: dict[str, Callable[[], bytes]] = {
        "result.json": summary_json(experiment, result).encode,
        "script.py": python_script(experiment, result.settings).encode,
    }
    for name, arrays in {"arrays": result.arrays(), "features": result.features()}.items():
        if arrays:
            made[f"{name}.npz"] = partial(npz_bytes, arrays)
    made |= {f"{name}.csv": partial(csv_bytes, table) for name, table in result.curves().items()}
    made |= {f"{name}.wav": partial(wav_bytes, clip) for name, clip in result.sounds().items()}
    if models := result.models():
        made["models.esn"] = partial(_model_bytes, models)
    return made
