"""The README's recording of the network at work: `python -m benchmarks.pictures`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests import driving

RECORDING = Path(__file__).parents[1] / "docs" / "network.gif"
FRAME_MS = 70
# A screenshot takes longer than a frame, so the page's clock is wound by hand.
HOLD_THE_CLOCK = """() => {
  let [now, next] = [performance.now()];
  window.requestAnimationFrame = (tick) => void (next = tick);
  window.wind = (ms) => next?.((now += ms));
}"""


def record(visitor, path, control, stops):
    """A frame for each share of the control's slider, which a real mouse drags there."""
    page = visitor.open(path).page
    page.locator("[data-block=probe] button").click()
    box = visitor.control(control).locator("input[type=range]").bounding_box()
    page.evaluate(HOLD_THE_CLOCK)
    page.wait_for_timeout(200)
    for index, share in enumerate(stops):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if index == 0:
            page.mouse.down()
        while page.locator(".esn-stage").get_attribute("aria-busy") == "true":
            page.wait_for_timeout(50)
        page.wait_for_timeout(50)
        page.evaluate(f"wind({FRAME_MS})")
        picture = page.screenshot(clip={"x": 10, "y": 48, "width": 1260, "height": 530})
        yield Image.open(io.BytesIO(picture)).convert("RGB").resize((1008, 424), Image.LANCZOS)
    page.mouse.up()


def main():
    with driving.chromium() as browser, driving.dashboard() as server:
        visitor = driving.Visitor(browser, server.url, color_scheme="dark")
        stops = np.interp(
            np.arange(72), [0, 18, 34, 40, 56, 71], [0.45, 0.45, 0.1, 0.1, 0.45, 0.45]
        )
        frames = list(record(visitor, "", "spectral_radius", stops))
    palette = frames[len(frames) // 8].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(RECORDING, save_all=True, append_images=rest, duration=FRAME_MS, loop=0)


if __name__ == "__main__":
    main()
