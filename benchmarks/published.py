"""Builds the shipped course as a static site and drags it: `python -m benchmarks.published`.

With the folder of a finished site as its argument, it only drags.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np

from benchmarks.drags import WATCH, drag
from esncore.board.lessons import SHIPPED, read_lessons
from tests import driving

NOTE_FIRST_PAINT = """new MutationObserver(() => {
  if (document.querySelector("[data-drawn], .main-svg")) window.painted ??= [...asked];
}).observe(document, {subtree: true, attributes: true, childList: true});
const asked = [location.href];
new MutationObserver((changes) => asked.push(
  ...changes.flatMap((c) => [...c.addedNodes]).map((node) => node.src).filter(Boolean)
)).observe(document, {subtree: true, childList: true});"""


def transfer_to_first_paint(visitor):
    """The compressed bytes of every file that was asked for by then."""
    visitor.page.add_init_script(NOTE_FIRST_PAINT)
    urls = visitor.open("index.html").page.evaluate("painted")
    files = [Path(url2pathname(urlsplit(url).path)) for url in urls if url.startswith("file:")]
    return sum(len(gzip.compress(file.read_bytes())) for file in files)


def there_and_back(share):
    return np.interp(share, [0, 0.5, 1], [0.02, 0.98, 0.02]), 0.5


def circle(share):
    return 0.5 + 0.35 * np.cos(4 * np.pi * share), 0.5 + 0.35 * np.sin(4 * np.pi * share)


def drags(visitor):
    """Each slider's and map's repaints a second, with its number of stops."""
    for lesson in read_lessons(SHIPPED, check=False):
        page = visitor.open(f"index.html?lesson={lesson}").page
        page.wait_for_timeout(700)
        page.evaluate(WATCH)
        for track in page.locator(".esn-control input[type=range]").all():
            name, stops = track.get_attribute("aria-label"), int(track.get_attribute("max")) + 1
            yield drag(visitor, track, there_and_back), f"{lesson}: {name}", stops
        for pad in page.locator(".esn-pad").all():
            yield drag(visitor, pad, circle), f"{lesson}: the map", ""


def main(site):
    if not (site / "index.html").exists():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "esncore", "publish", "--out", site], check=True)
        print(f"Built in {time.perf_counter() - start:.0f} s.")
    with driving.chromium() as browser:
        visitor = driving.Visitor(browser, site.resolve().as_uri())
        print(f"The first lesson paints after {transfer_to_first_paint(visitor) / 1e6:.2f} MB.")
        print("| Control | Stops | Repaints a second |\n|---|---|---|")
        for rate, name, stops in sorted(drags(visitor), key=lambda row: row[0]):
            print(f"| {name} | {stops} | {rate:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else folder))
