"""What a person waits for, with real mouse events in Chromium: `python -m benchmarks.browser`."""

import math
import os
import statistics
import tempfile
import time
from pathlib import Path

from esncore.board.page import pages
from tests import driving

# Notes the time of every painted frame in which a plot's drawing changed, and of every input.
WATCH = """() => {
  window.paints = [];
  let pending = false;
  const painted = () => { pending = false; paints.push(performance.now()); };
  new MutationObserver((changes) => {
    if (pending || !changes.some((c) => c.target.closest?.(".cartesianlayer"))) return;
    pending = true;
    requestAnimationFrame(() => setTimeout(painted));
  }).observe(document.body, {subtree: true, attributeFilter: ["d", "href"], childList: true});
  document.addEventListener("loadstart", () => (window.heard = performance.now()), true);
  for (const kind of ["pointerdown", "pointerup"]) {
    addEventListener(kind, () => (window[kind] = performance.now()), true);
  }
}"""
# Quick enough that a slider has more stops to pass than frames can be drawn.
DRAG_SECONDS = 1.5


def repaints_a_second(visitor, element, *, span=(0.04, 0.96), round_trip=False):
    def places():
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < DRAG_SECONDS:
            x = span[0] + (span[1] - span[0]) * elapsed / DRAG_SECONDS
            yield x, 0.5 + 0.35 * math.sin(3 * elapsed) * round_trip

    visitor.page.evaluate("paints.length = 0")
    visitor.drag(element, places())
    return visitor.page.evaluate(
        "paints.filter((t) => t < pointerup).length / (pointerup - pointerdown) * 1000"
    )


def seconds_to_paint(visitor, element, *, rest):
    """Medians over clicks on values not seen before: to the plots, and to the audio."""
    plots, audio = [], []
    for share in (0.23, 0.61, 0.33, 0.52, 0.41):
        visitor.page.evaluate("paints.length = 0; window.heard = NaN")
        visitor.drag(element, [(share, 0.5)])
        visitor.page.wait_for_function("paints.length > 0")
        rest()
        visitor.page.wait_for_timeout(500)
        plots.append(visitor.page.evaluate("paints[0] - pointerdown") / 1000)
        audio.append(visitor.page.evaluate("heard - pointerdown") / 1000)
    return statistics.median(plots), statistics.median(audio)


def slider(visitor, name):
    return visitor.control(name).locator("input[type=range]")


def watched(visitor, path):
    visitor.open(path).page.evaluate(WATCH)
    visitor.page.wait_for_timeout(500)
    return visitor


def row(action, value, target):
    print(f"| {action} | {value} | {target} |", flush=True)


def wait_for_plot(visitor):
    visitor.page.wait_for_selector(".esn-graph .main-svg, .score")


def starts(browser):
    with tempfile.TemporaryDirectory() as empty:
        # No compiled kernels yet, as after installing.
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        for label, target in (("very first start", "10 s"), ("later starts", "4 s")):
            visitor, start = driving.Visitor(browser, ""), time.monotonic()
            with driving.dashboard(env=environment) as server:
                visitor.page.goto(server.url)
                wait_for_plot(visitor)
                row(f"command to first plot, {label}", f"{time.monotonic() - start:.1f} s", target)
                if target == "4 s":
                    first_visits(visitor)
            visitor.page.context.close()


def first_visits(visitor):
    for name in list(pages())[1:]:
        visitor.page.wait_for_timeout(1000)
        start = time.monotonic()
        visitor.page.get_by_test_id("stHeader").get_by_role("link", name=name.title()).click()
        visitor.page.wait_for_selector(f"[data-page={name}] .main-svg, [data-page={name}] .score")
        row(f"first visit to {name}", f"{time.monotonic() - start:.1f} s", "2 s")


def stock(browser):
    flags = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
    with driving.streamlit(Path(__file__).with_name("stock_sine.py").resolve(), *flags) as server:
        visitor = driving.Visitor(browser, server.url)
        visitor.page.goto(server.url)
        visitor.page.locator(".scatterlayer .trace").nth(6).wait_for()
        visitor.page.wait_for_timeout(1000)
        visitor.page.evaluate(WATCH)
        track = visitor.page.get_by_test_id("stSlider").locator("> div").last
        seconds, _ = seconds_to_paint(visitor, track, rest=lambda: None)
        row("stock Streamlit sine: change the radius", f"{seconds:.2f} s", "baseline")
        rate = repaints_a_second(visitor, track, span=(0.41, 0.9))
        row("stock Streamlit sine: drag the radius", f"{rate:.0f} a second", "baseline")
        visitor.page.context.close()


def changes(visitor):
    def drag(page, name, target, **options):
        rate = repaints_a_second(visitor, slider(visitor.rest(), name), **options)
        row(f"{page}: drag {name}", f"{rate:.0f} a second", target)

    def change(page, name, target):
        plots, audio = seconds_to_paint(visitor, slider(visitor.rest(), name), rest=visitor.rest)
        heard = "" if math.isnan(audio) else f", audio {audio:.2f} s"
        row(f"{page}: change {name}", f"{plots:.2f} s{heard}", target)

    watched(visitor, "sine")
    change("sine", "spectral_radius", "")
    for name in ("spectral_radius", "leak_rate", "strength"):
        drag("sine", name, "10; aim 20")
    drag("sine", "input_scale", "10; aim 20")
    watched(visitor, "dynamics")
    drag("dynamics", "spectral_radius", "10; aim 20")
    watched(visitor, "digits")
    drag("digits", "n_features", "10")
    change("digits", "spectral_radius", "0.5 s")
    change("digits", "leak_rate", "0.5 s")
    watched(visitor, "embedding")
    change("embedding", "g_image", "0.3 s")
    pad = visitor.page.locator(".esn-pad").first
    rate = repaints_a_second(visitor, pad, span=(0.1, 0.9), round_trip=True)
    row("embedding: drag over the map", f"{rate:.0f} a second", "30")
    watched(visitor, "speech")
    change("speech", "g_spectrum", "0.5 s, audio 1 s")


def main():
    print("| Action | Measured | Target |\n|---|---|---|")
    with driving.chromium() as browser:
        starts(browser)
        stock(browser)
        with driving.dashboard() as server:
            changes(driving.Visitor(browser, server.url))


if __name__ == "__main__":
    main()
