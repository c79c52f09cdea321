"""A class on one server: `python -m benchmarks.classroom [--minutes 10]`.

Starts its own server on loopback and stops by itself. Each visitor speaks the browser's protocol;
a change is timed from sending it to holding its finished figures.
"""

import argparse
import asyncio
import json
import random
import time

import numpy as np
import psutil
from websockets.asyncio.client import connect

from tests import driving

EVERY_SECONDS = 3
RESERVOIR = {"spectral_radius": (0.1, 1.2), "leak_rate": (0.05, 1)}
CHANGES = {
    "sine": {**RESERVOIR, "input_scale": (0.02, 1), "strength": (0.2, 2)},
    "digits": RESERVOIR,
    "dynamics": {**RESERVOIR, "input_scale": (0.02, 5)},
    "signal": RESERVOIR,
    "embedding": {"g_image": (0.1, 0.9)},
    "speech": {"g_spectrum": (0.1, 0.9)},
}


class Visitor:
    def __init__(self, socket, page):
        self.socket, self.page, self.reply = socket, page, {"link": "", "parts": {}}

    async def exchange(self, changes):
        have = list(self.reply["parts"].values())
        request = {"page": self.page, "link": self.reply["link"], "changes": changes, "have": have}
        await self.socket.send(json.dumps(request))
        while isinstance(message := await self.socket.recv(), bytes):
            pass
        self.reply = json.loads(message)

    async def change(self, **changes):
        await self.exchange(changes)
        while self.reply["busy"]:
            await self.exchange({})
        assert changes.items() <= self.reply["values"].items()
        assert not self.reply["error"], self.reply["error"]


async def attend(url, page, seed, seconds, everyone_seated):
    rng, waits = random.Random(seed), []
    async with connect(f"ws{url.removeprefix('http')}/_esncore/socket", max_size=None) as socket:
        visitor = Visitor(socket, page)
        await visitor.change(seed=seed)
        await everyone_seated.wait()
        first = time.monotonic() + rng.uniform(0, EVERY_SECONDS)
        for turn in range(int(seconds / EVERY_SECONDS)):
            due = first + turn * EVERY_SECONDS + rng.uniform(-0.5, 0.5)
            await asyncio.sleep(due - time.monotonic())
            name, span = rng.choice(list(CHANGES[page].items()))
            start = time.monotonic()
            await visitor.change(**{name: round(rng.uniform(*span), 4)})
            waits.append(time.monotonic() - start)
    return waits


async def lesson(server, pages, seconds):
    """Every visitor's waits by page, and the server's highest memory in MB."""
    seated, process, peak = asyncio.Barrier(len(pages)), psutil.Process(server.pid), 0
    visits = [attend(server.url, page, i, seconds, seated) for i, page in enumerate(pages)]
    everyone = asyncio.gather(*visits)
    async with asyncio.timeout(2 * seconds + 120):
        while not everyone.done():
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            await asyncio.sleep(0.1)
    waits = {}
    for page, each in zip(pages, await everyone, strict=True):
        waits.setdefault(page, []).extend(each)
    return waits, peak / 1e6


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of mixed use, at most 30")
    minutes = min(parser.parse_args(arguments).minutes, 30)
    mixed = ["sine"] * 20 + ["dynamics", "digits"] * 3 + ["embedding"] * 2 + ["signal", "speech"]
    classes = {
        "30 on sine": (["sine"] * 30, 30),
        "30 on sine, 5 on digits": (["sine"] * 30 + ["digits"] * 5, 30),
        f"30 on six pages, {minutes:g} min": (mixed, 60 * minutes),
    }
    print("| Class | Page | Median ms | p95 ms | Peak memory MB |\n|---|---|---|---|---|")
    with driving.dashboard() as server:
        for label, (pages, seconds) in classes.items():
            waits, peak = asyncio.run(lesson(server, pages, seconds))
            for page, each in waits.items():
                median, p95 = np.percentile(each, [50, 95]) * 1000
                print(f"| {label} | {page} | {median:.0f} | {p95:.0f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
