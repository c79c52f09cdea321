"""The compiled loops' disk cache, tried on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import esncore
from esncore.numerics.kernel import compiling

RUN = """
from esncore import Reservoir
from esncore.numerics.kernel.loops import one_by_one
state = Reservoir(1, input_scale=1e9, leak_rate=1).fit_transform([1.0]).item()
print(abs(state), len(one_by_one.stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    skipped = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(esncore.__file__).parent, tmp_path / "esncore", ignore=skipped)


def output(package, script, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", script]
    printed = subprocess.check_output(command, cwd=package.parent, env=inherited | environment)
    return [float(word) for word in printed.split()]


def test_the_cache_is_used_until_a_file_of_the_kernel_changes(package):
    assert [output(package, RUN) for _ in range(2)] == [[1, 0], [1, 1]]
    vectors = package / "numerics" / "kernel" / "vectors.py"
    tanh = b"return build.fdiv(e, build.fadd(e, constant(2)))"
    vectors.write_bytes(vectors.read_bytes().replace(tanh, b"return constant(0.5)"))
    assert output(package, RUN) == [0.5, 0]


def test_each_vector_width_has_its_own_cache(monkeypatch):
    names = set()
    for width in (32, 64):
        monkeypatch.setattr(compiling, "VECTOR_BYTES", width)
        names.add(compiling._fingerprint.__wrapped__())
    assert len(names) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not find its cache by HOME")
def test_it_runs_where_no_cache_can_be_written(package):
    # A file in a folder's place stops even a user who may write everywhere.
    for folder in (package, package / "numerics" / "kernel"):
        (blocked := folder / "__pycache__").touch()
    script = f"""{RUN}
from esncore import dynamics
print(dynamics.lyapunov_exponent(Reservoir(1, leak_rate=1).fit([0.0]), [0.0] * 9))
print(int(one_by_one.stats.cache_path is None))
"""
    found = output(package, script, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert found == pytest.approx([1, 0, -0.10536, 1], abs=1e-4)
