"""Shows a pinned run A beside the current run B."""

from esncore.figures.plot import Figure


def overlaid(pinned: Figure, current: Figure) -> Figure | None:
    """`current` over the pinned run's marked curves, or None where it has no such curves."""
    marked = [trace for trace in pinned["data"] if trace.get("meta") == "compare"]
    if not marked:
        return None
    ghosts = [
        {
            **trace,
            "name": "A, pinned" if len(marked) == 1 else f"A: {trace['name']}",
            "showlegend": False,
            "legendgroup": "pinned",
            "opacity": 0.55,
            "line": {**trace.get("line", {}), "dash": "dot"},
        }
        for trace in marked
    ]
    ghosts[0] |= {"name": "A, pinned", "showlegend": True}
    return {**current, "data": [*current["data"], *ghosts]}
