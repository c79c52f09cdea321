import io
import json
import pickle
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import esncore
from esncore import InvariantFeatures, Reservoir, load, save
from esncore.models import storage

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXAMPLES = runpy.run_path(str(FIXTURES / "models.py"))
U, PAIRED, predictions = EXAMPLES["U"], EXAMPLES["PAIRED"], EXAMPLES["predictions"]
VERSIONS = range(1, storage.VERSION + 1)


@pytest.fixture(scope="module")
def models():
    return EXAMPLES["fitted"]()


def saved(model):
    save(model, buffer := io.BytesIO())
    return buffer.getvalue()


def rewritten(content, change, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(buffer, "w", compression) as new,
    ):
        new.writestr("model.json", json.dumps(json.loads(old.read("model.json")) | change))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    return buffer.getvalue()


def layout(value):
    """The names and types of all that a model stores."""
    if isinstance(value, dict):
        return {key: layout(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [layout(part) for part in value]
    if type(value).__module__.startswith("esncore"):
        return type(value).__name__, layout(storage._state(value))
    return value.ndim if isinstance(value, np.ndarray) else type(value).__name__


def test_every_public_estimator_has_an_example(models):
    public = {name for name in esncore.__all__ if hasattr(getattr(esncore, name), "fit")}
    assert public <= {type(model).__name__ for model in models.values()}


def test_predictions_are_identical(models, tmp_path):
    save(models, tmp_path / "all.esn")
    one_by_one = {name: load(io.BytesIO(saved(model))) for name, model in models.items()}
    for loaded in (load(str(tmp_path / "all.esn")), one_by_one):
        for name, expected in predictions(models).items():
            assert_array_equal(predictions(loaded)[name], expected, strict=True)


@pytest.mark.parametrize("version", VERSIONS)
def test_files_of_every_version_still_predict(version):
    found = predictions(load(FIXTURES / f"version{version}.esn"))
    with np.load(FIXTURES / f"version{version}.npz") as expected:
        for name in expected:
            assert_allclose(found[name], expected[name], atol=1e-6, err_msg=name)


@pytest.mark.parametrize("version", VERSIONS)
def test_attributes_do_not_change_without_a_migration(models, version):
    """If this fails, see esncore/models/migrations.py."""
    old = load(FIXTURES / f"version{version}.esn")
    for each in (old, models):
        predictions(each)  # some attributes are computed on first use
    assert layout(old) == layout({name: models[name] for name in old})


def test_migrations_run_in_order(monkeypatch):
    content = rewritten(saved("v1"), {"version": 1})
    monkeypatch.setattr(storage, "VERSION", 3)
    monkeypatch.setattr(storage, "MIGRATIONS", {1: lambda t: t + " v2", 2: lambda t: t + " v3"})
    assert load(io.BytesIO(content)) == "v1 v2 v3"


def test_partial_fit_goes_on():
    original = InvariantFeatures(half_life=20).partial_fit(U[:30], PAIRED[:30])
    loaded = load(io.BytesIO(saved(original)))
    first, second = (m.partial_fit(U[30:], PAIRED[30:]).transform(U) for m in (original, loaded))
    assert_array_equal(first, second)


@pytest.mark.parametrize("version", VERSIONS)
def test_partial_fit_goes_on_from_every_version(version):
    old = load(FIXTURES / f"version{version}.esn")["features"].partial_fit(U**2, PAIRED)
    new = InvariantFeatures(2).fit(U, PAIRED).partial_fit(U**2, PAIRED)
    assert_allclose(old.transform(U), new.transform(U), atol=1e-9)


def test_private_attributes_are_not_stored_but_the_output_container_is():
    reservoir = Reservoir(5).set_output(transform="pandas").fit(U)
    content = saved(reservoir)
    reservoir._scratch = {"cannot be saved"}
    assert b'"_' not in zipfile.ZipFile(io.BytesIO(saved(reservoir))).read("model.json")
    assert load(io.BytesIO(content)).transform(U).equals(reservoir.transform(U))


@pytest.mark.parametrize("seed", [np.int64(3), np.random.default_rng(3), np.random.RandomState(3)])
def test_a_loaded_model_refits_as_the_original_would(seed):
    original = Reservoir(5, random_state=seed).fit(U)
    loaded = load(io.BytesIO(saved(original)))
    assert_array_equal(loaded.transform(U), original.transform(U))
    loaded = clone(loaded)
    assert_array_equal(loaded.fit_transform(U), original.fit_transform(U))


def test_a_failed_save_leaves_the_old_file_alone(models, tmp_path, monkeypatch):
    save(models["dense"], path := tmp_path / "model.esn")
    before = path.read_bytes()
    with pytest.raises(ValueError, match="A set cannot be saved"):
        save({"odd": set()}, path)

    def disk_full(*args, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", disk_full)
    with pytest.raises(OSError, match=r"No space.*model\.esn"):
        save(models["sparse"], path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_truncated_files(models):
    content = saved(models["sparse"])
    for end in [*range(50), *range(50, len(content), 37)]:
        with pytest.raises(ValueError, match="truncated or damaged"):
            load(io.BytesIO(content[:end]))


def test_a_changed_byte_never_changes_a_prediction(models):
    content, expected = saved(models["sparse"]), models["sparse"].transform(U)
    for place in range(0, len(content), 7):
        damaged = bytearray(content)
        damaged[place] ^= 0x11
        try:
            loaded = load(io.BytesIO(damaged))
        except ValueError as error:
            assert "; " in str(error)
        else:
            assert_array_equal(loaded.transform(U), expected)


def test_foreign_newer_and_altered_files(models):
    ours = saved(models["dense"])
    cases = [
        ("not an esncore model", pickle.dumps(models["dense"])),
        ("not an esncore model", (FIXTURES / "version1.npz").read_bytes()),
        ("not an esncore model", rewritten(ours, {"format": "other"})),
        ("newer format 99", rewritten(ours, {"version": 99})),
        ("damaged", rewritten(ours, {"model": {"pathlib.Path": {}}})),
        ("damaged", rewritten(saved(np.zeros(10**5)), {}, zipfile.ZIP_DEFLATED)),
    ]
    for cause, content in cases:
        with pytest.raises(ValueError, match=cause):
            load(io.BytesIO(content))
