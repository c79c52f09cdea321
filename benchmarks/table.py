"""Timing, and the Markdown table that the core and sweep benchmarks print."""

import platform
import time
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import joblib


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    result: str = ""
    target: str = ""
    is_met: bool = True


def best_time(work: Callable[[], Any], seconds: float = 0.5) -> float:
    """The best of at least two calls, and of more while `seconds` last, after an uncounted one."""
    work()
    times: list[float] = []
    while len(times) < 2 or sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def versus(work: str, ours: float, peers: dict[str, float], target: float, note: str = "") -> Row:
    name = min(peers, key=peers.__getitem__)
    ratio = peers[name] / ours
    result = f"{ratio:.1f}×" + (f" ({note})" if note else "")
    peer = f"{peers[name] * 1e3:.0f} ms, {name}"
    return Row(work, f"{ours * 1e3:.1f} ms", peer, result, f"{target:g}×", ratio >= target)


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    wide = " with AVX-512" if any("avx512f" in line for line in lines) else ""
    libraries = ("numpy", "numba", "scikit-learn", "reservoirpy", "jax", "rclib")
    return (
        f"{joblib.cpu_count()} cores of {names[0] if names else platform.machine()}{wide}; "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in libraries)
    )


def print_table(rows: Iterable[tuple[str, Row]]) -> None:
    print("| Row | Work | esncore | Fastest peer | Result | Target |\n" + "|---" * 6 + "|")
    for name, row in rows:
        target = row.target + ("" if row.is_met else " **missed**")
        print("|", " | ".join((name, *row[:4], target)), "|", flush=True)
    print(f"\n{hardware()}.")
