"""The network at work: a scene of blocks and the links between them, which the browser plays.

Every state, weight and place is computed here; board/static/network.js only draws them.
"""

from esncore.figures.network.association import recalling
from esncore.figures.network.reservoir import running, two_runs

__all__ = ["recalling", "running", "two_runs"]
