"""The parts of figures that several experiments share. Each has its own `figures.py` too."""
