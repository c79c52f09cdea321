"""Drags every main slider in Chromium: `python -m benchmarks.drags [WORD ...]`.

Words pick the addresses that contain them, such as `digits` and `best`. Each drag lasts 3 s and
takes real mouse events. Each starts from another seed, so no value has been seen before.
"""

import sys
import time
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from benchmarks.sliders import Slider, sliders
from tests import driving

DRAG_SECONDS = 3
WARMING_SECONDS = 20
EVENTS_A_SECOND = 60
# Notes the time of every painted frame in which a plot's drawing changed, of every input, of
# every new sound, and of the moment from which the numbers and plots are exact.
WATCH = """() => {
  [window.paints, window.exact] = [[], undefined];
  let pending = false;
  const painted = () => { pending = false; paints.push(performance.now()); };
  const isDrawn = (c) => c.attributeName === "data-drawn" || c.target.closest?.(".cartesianlayer");
  new MutationObserver((changes) => {
    if (pending || !changes.some(isDrawn)) return;
    pending = true;
    requestAnimationFrame(painted);
  }).observe(document.body, {subtree: true, attributes: true, childList: true});
  const stage = document.querySelector(".esn-stage");
  stage && new MutationObserver(() => {
    const old = ".esn-draft, .esn-metrics.esn-stale, .esn-plot.esn-stale";
    if (document.querySelector(old)) window.exact = undefined;
    else window.exact ??= performance.now();
  }).observe(stage, {subtree: true, attributeFilter: ["class"]});
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (...times) {
    window.heard?.push(performance.now());
    start.apply(this, times);
  };
  for (const kind of ["pointerdown", "pointerup"]) {
    addEventListener(kind, () => (window[kind] = performance.now()), true);
  }
}"""


def drag(visitor, element, path):
    """Repaints a second along `path(share of the time)`."""

    def places():
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < DRAG_SECONDS:
            yield path(elapsed / DRAG_SECONDS)
            time.sleep(max(0, start + elapsed + 1 / EVENTS_A_SECOND - time.monotonic()))

    visitor.page.evaluate("paints.length = 0; window.heard = []")
    visitor.drag(element, places())
    return visitor.page.evaluate(
        "paints.filter((t) => t < pointerup).length / (pointerup - pointerdown) * 1000"
    )


def measure(visitor, slider, seed):
    """Repaints a second, and seconds from the release to the exact result.

    The hand goes from one end of the slider to the other, and back to near its default.
    """
    path = "" if slider.page == "home" else f"{slider.page}?{slider.link}&seed={seed}"
    visitor.open(path).page.evaluate(WATCH)
    track = visitor.control(slider.name).locator("input[type=range]")
    # The lowest controls lie under the buttons that stick to the bottom.
    track.evaluate(
        "(t, by) => t.closest('.esn-side').scrollBy(0, by)", max(0, track.bounding_box()["y"] - 600)
    )
    home = track.evaluate("track => track.value / track.max")
    near, far = (0.02, 0.98) if home < 0.5 else (0.98, 0.02)
    end = home + (0.06 if home < 0.5 else -0.06)
    turn = abs(far - near) / (abs(far - near) + abs(far - end))
    rate = drag(visitor, track, lambda t: (np.interp(t, [0, turn, 1], [near, far, end]), 0.5))
    return rate, visitor.rest().page.evaluate("Math.max(0, exact - pointerup) / 1000")


class Row(NamedTuple):
    slider: Slider
    rate: float
    release: float

    @property
    def most(self):
        """A slider cannot give more pictures than it has stops to pass."""
        return 1.4 * (len(self.slider.stops) - 1) / DRAG_SECONDS


def print_summary(rows):
    """The rates leave out the sliders with too few stops to reach their target."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.slider.page, "best" if "preset=best" in row.slider.link else "paper"].append(row)
    print("| Page | Preset | Repaints: lowest, median | Release: median, longest |")
    print("|---" * 4 + "|")
    for (page, preset), group in groups.items():
        rates = [row.rate for row in group if row.most >= row.slider.target] or [np.nan]
        waits = [row.release for row in group]
        print(
            f"| {page} | {preset} | {min(rates):.0f}, {np.median(rates):.0f} "
            f"| {np.median(waits):.2f} s, {max(waits):.2f} s |"
        )


def main(words):
    rows = []
    with driving.chromium() as browser, driving.dashboard() as server:
        visitor = driving.Visitor(browser, server.url)
        time.sleep(WARMING_SECONDS)
        for seed, slider in enumerate(list(sliders(*words)), 1):
            rows.append(row := Row(slider, *measure(visitor, slider, seed)))
            print(f"{slider}: {row.rate:.0f} a second, {row.release:.2f} s", file=sys.stderr)
    print("| Slider | Stops | Repaints a second | Target | Release to exact |")
    print("|---" * 5 + "|")
    for row in sorted(rows, key=lambda row: row.rate):
        slider, rate, release = row
        target = f"{slider.target}{' **missed**' * (rate < min(slider.target, row.most))}"
        print(f"| {slider} | {len(slider.stops)} | {rate:.0f} | {target} | {release:.2f} s |")
    print()
    print_summary(rows)


if __name__ == "__main__":
    main(sys.argv[1:])
