"""A shared server under its heaviest visitors: `python -m benchmarks.fairness [WORD]`.

Each case starts its own server on loopback. A word picks the cases whose name has it.
"""

import asyncio
import sys
import time

import numpy as np

from benchmarks.classroom import megabytes, visit, with_peak
from benchmarks.drags import WARMING_SECONDS
from esncore import experiments
from tests import driving

PATIENCE_SECONDS = 60


async def large_uploads(server):
    """11 visitors each upload a table of 190 MB"""
    values = np.random.default_rng(0).normal(size=(1000, 16))
    rows = "".join(",".join(f"{value:.8f}" for value in row) + "\n" for row in values).encode()
    header, everyone_done = ",".join(f"c{k}" for k in range(16)), asyncio.Barrier(11)

    async def upload(number):
        async with visit(server, "signal") as visitor:
            await visitor.change()
            content = f"{number}{header}\n".encode() + rows * (190_000_000 // len(rows))
            await visitor.exchange(content, upload=["file", "large.csv"])
            was_taken = bool(visitor.reply["values"]["file"])
            await visitor.change()
            await everyone_done.wait()
            return was_taken and not visitor.reply["error"]

    were_run, peak = await with_peak(server, *map(upload, range(11)))
    await asyncio.sleep(3)
    return f"{sum(were_run)} run, the rest refused; {megabytes(server):.0f} MB after leaving", peak


async def most_units(server):
    """30 visitors set Units to its maximum, for a minute"""

    async def run(seed):
        name = experiments.NAMES[seed % len(experiments.NAMES)]
        parameters = experiments.get(name).settings_type.parameters()
        sizes = {n: parameters[n].high for n in ("n_units", "n_hidden") if n in parameters}
        async with visit(server, name) as visitor:
            try:
                await asyncio.wait_for(visitor.change(seed=seed, **sizes), PATIENCE_SECONDS)
            except TimeoutError:
                return "still waiting"
            return "refused" if visitor.reply["error"] else "done"

    outcomes, peak = await with_peak(server, *map(run, range(30)))
    return ", ".join(f"{outcomes.count(each)} {each}" for each in sorted(set(outcomes))), peak


async def two_heavy(server):
    """Two visitors run the largest digits on five seeds, and a third changes the radius"""

    async def heavy(seed):
        async with visit(server, "digits") as visitor:
            await visitor.change(n_units=2000, n_train=9000, seeds=True, seed=10 * seed)

    async def ordinary():
        async with visit(server, "digits") as visitor:
            await visitor.change()
            alone = [await visitor.change(spectral_radius=0.5 + k / 50) for k in range(3)]
            others, waits = [asyncio.create_task(heavy(seed)) for seed in (1, 2)], []
            for k in range(10):
                await asyncio.sleep(2)
                waits.append(await visitor.change(spectral_radius=0.7 + k / 50))
            for task in others:
                task.cancel()
            return max(exact for _, exact in waits) - np.median([exact for _, exact in alone])

    (delay,), peak = await with_peak(server, ordinary())
    return f"the exact result is delayed by {delay:.1f} s at most", peak


async def leaving_sweeper(server):
    """A visitor starts a sweep of the largest digits and leaves, and another sweeps the sine"""

    async def both():
        async with visit(server, "sweep") as second:
            await second.change(edge=False)
            _, alone = await second.change(seed=1)
            async with visit(server, "sweep") as first:
                await first.exchange(changes={"experiment": "digits"})
                await first.exchange(changes={"n_units": 2000})
                await asyncio.sleep(5)
            return alone, (await second.change(seed=2))[1]

    ((alone, after),), peak = await with_peak(server, both())
    return f"it takes {after:.1f} s, and {alone:.1f} s alone", peak


def main(word=""):
    print("| Case | Outcome | Peak MB |\n|---|---|---|")
    for case in (large_uploads, most_units, two_heavy, leaving_sweeper):
        if word in case.__name__:
            with driving.dashboard() as server:
                time.sleep(WARMING_SECONDS)
                outcome, peak = asyncio.run(case(server))
            print(f"| {case.__doc__} | {outcome} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
