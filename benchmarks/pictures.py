"""The README's recording of a real drag: `python -m benchmarks.pictures`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests import driving

RECORDING = Path(__file__).parents[1] / "docs" / "drag.gif"
# A headless browser draws no mouse pointer.
POINTER = """() => {
  const dot = document.body.appendChild(document.createElement("div"));
  dot.style.cssText = `position: fixed; z-index: 9999999; width: 30px; height: 30px; margin: -15px;
    border-radius: 50%; background: #e69f0066; pointer-events: none`;
  addEventListener("pointermove", (e) => (dot.style.inset = `${e.y}px auto auto ${e.x}px`), true);
}"""


def record(visitor, element, places):
    """A frame for each (x, y) share of the element's box, once its plots are drawn."""
    visitor.page.evaluate(POINTER)
    box, mouse = element.bounding_box(), visitor.page.mouse
    for index, (x, y) in enumerate(places):
        mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if index == 0:
            mouse.down()
        yield Image.open(io.BytesIO(visitor.rest().page.screenshot())).convert("RGB")
    mouse.up()


def main():
    with driving.chromium() as browser, driving.dashboard() as server:
        visitor = driving.Visitor(browser, server.url).open("sine")
        slider = visitor.control("leak_rate").locator("input[type=range]")
        frames = list(record(visitor, slider, [(x, 0.5) for x in np.linspace(0.69, 0.1, 22)]))
        pad = visitor.open("embedding").page.locator(".esn-pad")
        turns = np.linspace(0, 2 * np.pi, 30)
        circle = zip(0.5 + 0.3 * np.cos(turns), 0.5 + 0.3 * np.sin(turns), strict=True)
        frames += record(visitor, pad, circle)
    first, *rest = (frame.quantize(128, Image.Quantize.FASTOCTREE) for frame in frames)
    first.save(RECORDING, save_all=True, append_images=rest, duration=140, loop=0)


if __name__ == "__main__":
    main()
