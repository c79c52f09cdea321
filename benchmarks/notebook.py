"""A drag in JupyterLab, as `benchmarks.drags` makes it: `python -m benchmarks.notebook`."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.drags import WATCH, drag
from tests import driving
from tests.ui.jupyterlab import EXAMPLE, Notebook, jupyterlab


def main():
    print("| Slider in JupyterLab | Repaints a second | Release to exact |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, driving.chromium() as browser:
        shutil.copy(EXAMPLE, folder)
        with jupyterlab(Path(folder)) as server:
            notebook = Notebook(browser, server, EXAMPLE.name)
            notebook.command("notebook:run-all-cells")
            notebook.board("signal")
            board = notebook.board("sine")
            notebook.page.evaluate(WATCH)
            for name in ("leak_rate", "spectral_radius"):
                track = board.locator(f"[data-name={name}] input[type=range]")
                rate = drag(notebook, track, lambda share: (0.05 + 0.9 * share, 0.5))
                notebook.board("sine")
                release = notebook.page.evaluate("Math.max(0, exact - pointerup) / 1000")
                print(f"| sine, {name} | {rate:.0f} | {release:.2f} s |")


if __name__ == "__main__":
    main()
