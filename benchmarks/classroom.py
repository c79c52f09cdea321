"""A class on one server: `python -m benchmarks.classroom [--minutes 2]`.

Starts its own server on loopback and stops by itself. Each visitor speaks the browser's protocol;
a change is timed from sending it to holding its first picture, and then its exact figures.
"""

import argparse
import asyncio
import json
import math
import random
import time
from contextlib import asynccontextmanager

import numpy as np
import psutil
from websockets.asyncio.client import connect

from benchmarks.drags import WARMING_SECONDS
from esncore.workers.memory import resident_bytes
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

    async def exchange(self, content=b"", **fields):
        have = list(self.reply["parts"].values())
        request = {"page": self.page, "link": self.reply["link"], "have": have, **fields}
        await self.socket.send(json.dumps(request | {"size": len(content)}))
        for start in range(0, len(content), 2**20):
            await self.socket.send(content[start : start + 2**20])
        while isinstance(message := await self.socket.recv(), bytes):
            pass
        self.reply = json.loads(message)

    def has_picture(self):
        figures = {name for name in self.reply["parts"] if name.startswith("figure:")}
        return bool(figures - set(self.reply["stale"]))

    async def change(self, patience=math.inf, **changes):
        """Seconds to the first picture, and to the end of the work.

        A visitor who has a picture moves on after `patience` seconds; the end is then infinite.
        """
        start, first = time.monotonic(), math.inf
        await self.exchange(changes=changes)
        while self.reply["busy"]:
            if self.has_picture():
                first = min(first, waited := time.monotonic() - start)
                if waited > patience:
                    return first, math.inf
            await self.exchange()
        return min(first, time.monotonic() - start), time.monotonic() - start


@asynccontextmanager
async def visit(server, page):
    address = f"ws{server.url.removeprefix('http')}/_esncore/socket"
    async with connect(address, max_size=None, compression=None, ping_timeout=None) as socket:
        yield Visitor(socket, page)


def megabytes(server):
    process = psutil.Process(server.pid)
    return sum(map(resident_bytes, [process, *process.children(recursive=True)])) / 1e6


async def with_peak(server, *visits):
    """The visits' results, and the server's highest memory meanwhile."""
    everyone, peak = asyncio.gather(*visits), 0
    while not everyone.done():
        peak = max(peak, megabytes(server))
        await asyncio.sleep(0.05)
    return await everyone, peak


async def attend(server, page, seed, seconds, everyone_seated):
    rng, waits = random.Random(seed), []
    async with visit(server, page) as visitor:
        await visitor.change(seed=seed)
        await everyone_seated.wait()
        first = time.monotonic() + rng.uniform(0, EVERY_SECONDS)
        for turn in range(int(seconds / EVERY_SECONDS)):
            due = first + turn * EVERY_SECONDS + rng.uniform(-0.5, 0.5)
            await asyncio.sleep(due - time.monotonic())
            name, span = rng.choice(list(CHANGES[page].items()))
            change = {name: round(rng.uniform(*span), 4)}
            waits.append(await visitor.change(EVERY_SECONDS - 0.5, **change))
            assert not visitor.reply["error"], visitor.reply["error"]
    return waits


async def lesson(server, pages, seconds):
    """Every visitor's waits by page, and the server's highest memory in MB."""
    seated, waits = asyncio.Barrier(len(pages)), {}
    visits = [attend(server, page, seed, seconds, seated) for seed, page in enumerate(pages)]
    everyone, peak = await with_peak(server, *visits)
    for page, each in zip(pages, everyone, strict=True):
        waits.setdefault(page, []).extend(each)
    return waits, peak


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2, help="of mixed use, at most 30")
    minutes = min(parser.parse_args(arguments).minutes, 30)
    mixed = ["sine"] * 20 + ["dynamics", "digits"] * 3 + ["embedding"] * 2 + ["signal", "speech"]
    classes = {
        "30 on sine": (["sine"] * 30, 30),
        "30 on digits": (["digits"] * 30, 45),
        f"30 on six pages, {minutes:g} min": (mixed, 60 * minutes),
    }
    print("| Class | Page | Median ms | p95 ms | Exact in time | Peak MB |\n" + "|---" * 6 + "|")
    with driving.dashboard() as server:
        time.sleep(WARMING_SECONDS)
        for label, (pages, seconds) in classes.items():
            waits, peak = asyncio.run(lesson(server, pages, seconds))
            for page, each in waits.items():
                first, exact = np.transpose(each)
                median, p95 = np.percentile(first, [50, 95]) * 1000
                cells = f"{median:.0f} | {p95:.0f} | {np.isfinite(exact).mean():.0%} | {peak:.0f}"
                print(f"| {label} | {page} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
