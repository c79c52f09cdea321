"""Every table of docs/performance.md: `python -m benchmarks`."""

import subprocess
import sys

# A process each, so that one's threads and memory do not weigh on the next.
for name in (
    "core",
    "speech",
    "drags",
    "browser",
    "notebook",
    "published",
    "classroom",
    "fairness",
    "sweep",
):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
