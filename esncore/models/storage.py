"""Saves fitted models as an uncompressed zip of `model.json` and npy arrays, with no pickle.

Only public attributes are stored. Loading builds only the classes listed here, and runs nothing
from the file.
"""

import json
import math
import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from esncore.arrays import Array
from esncore.models.migrations import MIGRATIONS

FORMAT = "esncore model"
VERSION = 3

# The names on the left are in users' files: when a class moves, change only the right.
CLASSES = {
    "Forecaster": "esncore.models.forecast.forecaster.Forecaster",
    "ForecastLoop": "esncore.models.forecast.loop.Loop",
    "ForecastNetwork": "esncore.models.forecast.loop.Network",
    "ForecastScaling": "esncore.models.forecast.scaling.Scaling",
    "GatedReadout": "esncore.models.gated.GatedReadout",
    "HiddenStateAssociator": "esncore.models.association.associator.HiddenStateAssociator",
    "InvariantFeatures": "esncore.models.invariance.InvariantFeatures",
    "ModularReservoir": "esncore.models.modular.ModularReservoir",
    "Reservoir": "esncore.models.reservoir.Reservoir",
    "Readout": "esncore.models.readout.Readout",
    "Reconstructor": "esncore.models.reconstructor.Reconstructor",
    "DigitModel": "esncore.experiments.digits.model.DigitModel",
    "SignalModel": "esncore.experiments.signal.model.SignalModel",
    "SpeechModel": "esncore.experiments.speech.model.SpeechModel",
    "Moments": "esncore.numerics.moments.Moments",
    "InvariantSolution": "esncore.models.invariance.Solution",
    "ColumnMap": "esncore.experiments.column_map.ColumnMap",
    "Reading": "esncore.experiments.column_map.Reading",
    "GroupRecall": "esncore.experiments.table.recall.GroupRecall",
    "Cascade": "esncore.models.cascade.estimator.Cascade",
    "CascadeLayer": "esncore.models.cascade.layer.Layer",
    "CascadeFilteredInput": "esncore.models.cascade.features.FilteredInput",
    "CascadeFilteredCorrection": "esncore.models.cascade.features.FilteredCorrection",
    "CascadeGainControl": "esncore.models.cascade.features.GainControl",
    "CascadeStates": "esncore.models.cascade.features.States",
    "CascadeSteadyDrift": "esncore.models.cascade.features.SteadyDrift",
    "AssociatorCode": "esncore.models.association.population.PopulationCode",
    "AssociatorLayer": "esncore.models.association.layer.Layer",
    "AssociatorNetwork": "esncore.models.association.recall.Network",
    "AssociatorReadout": "esncore.models.association.recall.FeedbackReadout",
    "AssociatorScaling": "esncore.models.association.inputs.Scaling",
}
_NAMES = {home: name for name, home in CLASSES.items()}
_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
_INDEX = "model.json"

Target = str | os.PathLike[str] | IO[bytes]


def save(model: Any, path: Target) -> None:
    """Write an estimator, or a dict of named ones, to a path or a binary buffer.

    A file at `path` is replaced whole or not at all.
    """
    arrays: list[Array] = []
    index = json.dumps({"format": FORMAT, "version": VERSION, "model": _encode(model, arrays)})
    if not isinstance(path, str | os.PathLike):
        _write(path, index, arrays)
        return
    with replacing(path) as file:
        _write(file, index, arrays)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole."""
    target = Path(path).resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def load(path: Target) -> Any:
    """What `save` wrote. It predicts the same, and `partial_fit` goes on where it stopped."""
    is_path = isinstance(path, str | os.PathLike)
    name = repr(Path(str(path if is_path else getattr(path, "name", "buffer"))).name)
    if not isinstance(path, str | os.PathLike):
        return _read(path, name)
    with Path(path).open("rb") as file:
        return _read(file, name)


def _write(file: IO[bytes], index: str, arrays: list[Array]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), index)
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                # The order in memory is kept, since it decides how products are rounded.
                npy.write_array(member, np.array(array, order="K"), allow_pickle=False)


def _read(file: IO[bytes], name: str) -> Any:
    foreign = ValueError(f"{name} is not an esncore model; choose a file written by esncore.save.")
    file.seek(0)
    start = file.read(30 + len(_INDEX))  # a zip's first name follows 30 bytes of header
    is_cut_early = len(start) < 30 + len(_INDEX) and b"PK\3\4".startswith(start[:4])
    if not is_cut_early and not (start.startswith(b"PK\3\4") and start.endswith(_INDEX.encode())):
        raise foreign
    size = file.seek(0, os.SEEK_END)
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > size:
                raise ValueError("compressed")
            index = json.loads(archive.read(_INDEX))
            is_ours = isinstance(index, dict) and index.get("format") == FORMAT
            if is_ours and index["version"] <= VERSION:
                tree = index["model"]
                for version in range(index["version"], VERSION):
                    tree = MIGRATIONS[version](tree)
                return _decode(tree, archive)
    except Exception as error:  # zip, JSON, numpy and scipy each have their own
        raise ValueError(f"{name} is truncated or damaged; copy or save it again.") from error
    if not is_ours:
        raise foreign
    raise ValueError(
        f"{name} is in the newer format {index['version']} and this esncore reads up to "
        f"{VERSION}; upgrade esncore."
    )


def _encode(value: Any, arrays: list[Array]) -> Any:
    """Plain values stand for themselves; all else is `{kind: content}`."""

    def each(values: Any) -> list[Any]:
        return [_encode(part, arrays) for part in values]

    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays.append(np.asarray(value))
        return {"array" if isinstance(value, np.ndarray) else "scalar": len(arrays) - 1}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": each(value)}
    if isinstance(value, Mapping):
        return {"dict": [each(item) for item in value.items()]}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return {"sparse": each([rows.data, rows.indices, rows.indptr, rows.shape])}
    if isinstance(value, np.random.Generator):
        return {"generator": _encode(value.bit_generator.state, arrays)}
    if isinstance(value, np.random.RandomState):
        return {"random_state": _encode(value.get_state(legacy=False), arrays)}
    if name := _NAMES.get(f"{type(value).__module__}.{type(value).__qualname__}"):
        return {name: {key: _encode(part, arrays) for key, part in _state(value).items()}}
    raise ValueError(
        f"A {type(value).__name__} cannot be saved; give an esncore estimator or a dict of them."
    )


def _state(model: Any) -> dict[str, Any]:
    """A dataclass's fields, or an estimator's parameters, fitted attributes and `set_output`."""
    if is_dataclass(model):
        return {field.name: getattr(model, field.name) for field in fields(model)}
    fitted = {key: part for key, part in vars(model).items() if key[-1] == "_" and key[0] != "_"}
    output = vars(model).get("_sklearn_output_config", {}).get("transform", "default")
    chosen = {} if output == "default" else {"set_output": output}
    return {**model.get_params(deep=False), **fitted, **chosen}


def _decode(tree: Any, archive: zipfile.ZipFile) -> Any:
    if not isinstance(tree, dict):
        return tree
    ((kind, content),) = tree.items()

    def each(trees: Any) -> list[Any]:
        return [_decode(part, archive) for part in trees]

    match kind:
        case "array":
            return _read_array(archive, content)
        case "scalar":
            return _read_array(archive, content)[()]
        case "list":
            return each(content)
        case "tuple":
            return tuple(each(content))
        case "dict":
            return dict(map(each, content))
        case "sparse":
            *parts, shape = each(content)
            matrix = sparse.csr_array(tuple(parts), shape=shape)
            matrix.check_format(full_check=True)  # the kernel trusts the indices
            return matrix
        case "generator" | "random_state":
            return _random_source(kind, _decode(content, archive))
    module, _, class_name = CLASSES[kind].rpartition(".")
    model = object.__new__(getattr(import_module(module), class_name))
    if output := content.pop("set_output", None):
        model.set_output(transform=output)
    vars(model).update(zip(content, each(content.values()), strict=True))
    return model


def _read_array(archive: zipfile.ZipFile, number: int) -> Array:
    info = archive.getinfo(f"{number}.npy")
    with archive.open(info) as member:
        npy.read_magic(member)
        shape, _, dtype = npy.read_array_header_1_0(member)
        # With the sizes equal, nothing huge is allocated, and the read reaches the checksum.
        if member.tell() + math.prod(shape) * dtype.itemsize != info.file_size:
            raise ValueError("wrong size")
    with archive.open(info) as member:
        return npy.read_array(member, allow_pickle=False)


def _random_source(kind: str, state: dict[str, Any]) -> Any:
    bits = {name: getattr(np.random, name) for name in _BIT_GENERATORS}[state["bit_generator"]]()
    if kind == "generator":
        bits.state = state
        return np.random.Generator(bits)
    source = np.random.RandomState(bits)
    source.set_state(state)
    return source
