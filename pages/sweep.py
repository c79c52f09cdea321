from esncore.board.sweep_page import SweepPage

PAGE = SweepPage(
    "sweep", "Map the error over any one or two settings.", order=70, group="Your data"
)
