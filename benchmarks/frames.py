"""The server's share of a drag, with no browser: `python -m benchmarks.frames [WORD ...]`.

Words pick the addresses that contain them, such as `digits` and `best`. Times are in processor
milliseconds, so other programs hardly disturb them: the median and the slowest of some frames over
the slider's range, and the exact result after a release at the middle one.
"""

import statistics
import sys
import time

import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
from threadpoolctl import threadpool_limits

from benchmarks.sliders import sliders
from esncore.experiments.stages import clear_cache
from tests.board.client import Client


def milliseconds(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(slider):
    clear_cache()
    client = Client(slider.page, slider.link)
    values = [
        slider.stops[int(share * len(slider.stops))] for share in (0.15, 0.35, 0.9, 0.75, 0.55)
    ]
    frames = [milliseconds(lambda v=v: client.drag(**{slider.name: v})) for v in values]
    kind = "draft" if client.parts["draft"] else "exact"
    exact = milliseconds(lambda: client.send().rest())
    return f"{statistics.median(frames):.0f} | {max(frames):.0f} | {kind} | {exact:.0f}"


def main(words):
    threadpool_limits(1)  # as on the server
    print("| Slider | Frame | Slowest | Kind | Release | Repaints wanted |\n" + "|---" * 6 + "|")
    for slider in sliders(*words):
        print(f"| {slider} | {measure(slider)} | {slider.target} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
