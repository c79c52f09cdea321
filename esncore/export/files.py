"""A run as files. Pages offer them for download, and `esncore run --out` writes them."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import soundfile

import esncore
from esncore import spreadsheet
from esncore.arrays import Array
from esncore.data.spectra import SAMPLE_RATE
from esncore.experiments.experiment import Result
from esncore.export import names
from esncore.export.script import python_script


def downloads(result: Result[Any]) -> dict[str, Callable[[], bytes]]:
    """Each file's name, with the function that makes it. The run's uploads are among them."""
    makers: dict[str, Callable[[], bytes]] = {
        names.SUMMARY: lambda: summary_json(result).encode(),
        names.SCRIPT: lambda: python_script(result).encode(),
        names.ARRAYS: lambda: npz_bytes(result.arrays()),
        names.FEATURES: lambda: npz_bytes(result.features()),
        names.MODELS: lambda: _model_bytes(result.models()),
    }
    made = {name: makers[name] for name in names.of_every_run(result.experiment)}
    made |= {name: partial(csv_bytes, table) for name, table in names.tables(result).items()}
    made |= {name: partial(wav_bytes, clip) for name, clip in names.clips(result).items()}
    for setting, name in names.uploads(result).items():
        made[name] = partial(bytes, getattr(result.settings, setting).content)
    return made


def summary_json(result: Result[Any]) -> str:
    summary = {
        "experiment": result.experiment.name,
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
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def csv_bytes(columns: Mapping[str, Array]) -> bytes:
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return csv_rows([columns, *rows])


def csv_rows(rows: Iterable[Iterable[Any]], line_end: str = "\r\n") -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator=line_end)
    writer.writerows(map(spreadsheet.as_text, row) for row in rows)
    text = buffer.getvalue()
    # ASCII needs no byte order mark, which numpy would take for part of the first name.
    return text.encode("ascii" if text.isascii() else spreadsheet.ENCODING)


def _model_bytes(models: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    esncore.save(dict(models), buffer)
    return buffer.getvalue()
