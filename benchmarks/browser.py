"""What else a person waits for in Chromium, beside the sliders: `python -m benchmarks.browser`."""

import math
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.drags import WARMING_SECONDS, WATCH, drag
from esncore.board.page import pages
from tests import driving

NOTE_NETWORK_FRAMES = """() => {
  window.drawnIn = new Set();
  const pen = document.querySelectorAll(".esn-scene canvas")[1].getContext("2d");
  const { reset } = pen;
  pen.reset = () => drawnIn.add(document.timeline.currentTime) && reset.call(pen);
}"""


def row(action, value, target):
    print(f"| {action} | {value} | {target} |", flush=True)


def starts(browser):
    with tempfile.TemporaryDirectory() as empty:
        # No compiled kernels yet, as after installing.
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        for label, target in (("very first start", "10 s"), ("later starts", "4 s")):
            visitor, start = driving.Visitor(browser, ""), time.monotonic()
            with driving.dashboard(env=environment) as server:
                visitor.page.goto(server.url)
                visitor.page.wait_for_selector(".esn-network[data-drawn]")
                row(f"command to first plot, {label}", f"{time.monotonic() - start:.1f} s", target)
                if label == "very first start":
                    time.sleep(max(0, start + WARMING_SECONDS - time.monotonic()))
                    first_visit(visitor, "speech", f", {WARMING_SECONDS} s after that start")
                else:
                    for name in list(pages())[1:]:
                        visitor.page.wait_for_timeout(1000)
                        first_visit(visitor, name)
            visitor.page.context.close()


def first_visit(visitor, name, when=""):
    start = time.monotonic()
    visitor.choose_page(name)
    visitor.page.wait_for_selector(f"[data-page={name}] :is(.main-svg, .score, [data-drawn])")
    row(f"first visit to {name}{when}", f"{time.monotonic() - start:.1f} s", "2 s")


def stock(browser):
    flags = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
    with driving.streamlit(Path(__file__).with_name("stock_sine.py").resolve(), *flags) as server:
        visitor = driving.Visitor(browser, server.url)
        visitor.page.goto(server.url)
        visitor.page.locator(".scatterlayer .trace").nth(6).wait_for()
        visitor.page.wait_for_timeout(1000)
        visitor.page.evaluate(WATCH)
        track = visitor.page.get_by_test_id("stSlider").locator("> div").last
        rate = drag(visitor, track, lambda t: (0.1 + 0.8 * t, 0.5))
        row("drag the sine's radius in stock Streamlit", f"{rate:.0f} a second", "baseline")
        visitor.page.context.close()


def pointer(visitor):
    visitor.open("embedding").page.evaluate(WATCH)
    pad = visitor.page.locator(".esn-pad").first
    rate = drag(visitor, pad, lambda t: (0.1 + 0.8 * t, 0.5 + 0.35 * math.sin(9 * t)))
    row("drag over the map of digits", f"{rate:.0f} a second", "30")


def network(visitor):
    """A frame counts if the network was drawn in it."""
    for link in ("", "sine?tab=two-runs"):
        page = visitor.open(link).page
        page.evaluate(NOTE_NETWORK_FRAMES)
        page.wait_for_timeout(3000)
        playing = page.evaluate("drawnIn.size") / 3
        page.evaluate(WATCH)
        page.evaluate("drawnIn.clear()")
        track = visitor.control("spectral_radius").locator("input[type=range]")
        drag(visitor, track, lambda t: (0.05 + 0.5 * t, 0.5))
        dragged = page.evaluate("drawnIn.size / (pointerup - pointerdown) * 1000")
        rates = f"{playing:.0f} frames a second; {dragged:.0f} during a drag"
        row(f"the network plays on {link or 'home'}", rates, "60")


def sound(visitor):
    """A move waits for the sound under way and then for its own, so for two gaps at most."""
    for name in ("g_spectrum", "n_mfcc", "pitch_shift"):
        link = "speech?pitch=on" if name == "pitch_shift" else "speech"
        visitor.open(link).page.evaluate(WATCH)
        visitor.page.locator("[data-sound=resynthesized]").click()
        track, waits = visitor.control(name).locator("input[type=range]"), []
        for share in (0.23, 0.81, 0.13, 0.62, 0.71):
            visitor.page.evaluate("window.heard = []")
            visitor.drag(track, [(share, 0.5)], 0.5).rest()
            waits.append(visitor.page.evaluate("heard[0] - pointerdown") / 1000)
        drag(visitor, track, lambda t: (0.05 + 0.9 * t, 0.5))
        gaps = np.diff(visitor.page.evaluate("heard.filter((t) => t < pointerup)")) / 1000
        value = f"{np.median(waits):.2f} s; in a drag, a new sound every {np.median(gaps):.2f} s"
        row(f"hear a change of {name}", value, "0.3 s")


def main():
    print("| Action | Measured | Target |\n|---|---|---|")
    with driving.chromium() as browser:
        starts(browser)
        stock(browser)
        with driving.dashboard() as server:
            visitor = driving.Visitor(browser, server.url)
            pointer(visitor)
            network(visitor)
            sound(visitor)


if __name__ == "__main__":
    main()
