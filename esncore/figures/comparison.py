"""Shows a pinned run A beside the current run B."""

from typing import Any

import numpy as np

from esncore.figures import colors
from esncore.figures.plot import Figure


def _marked(figure: Figure) -> list[dict[str, Any]]:
    return [trace for trace in figure["data"] if trace.get("meta") == "compare"]


def overlaid(pinned: Figure, current: Figure) -> Figure | None:
    """`current` with the pinned run's marked curves, or None where it has no such curves."""
    if not (marked := _marked(pinned)):
        return None
    ghosts: list[dict[str, Any]] = []
    for trace in marked:
        if any(np.array_equal(trace["y"], now["y"]) for now in _marked(current)):
            continue
        line = {**trace.get("line", {}), "dash": "dot", "width": 1.5}
        if len(marked) == 1:  # among several, the colour says which curve it is
            line["color"] = colors.INK
        legend = {"name": "A, pinned", "legendgroup": "pinned", "showlegend": not ghosts}
        ghosts.append({**trace, **legend, "mode": "lines", "opacity": 0.75, "line": line})
    return {**current, "data": [*current["data"], *ghosts]}
