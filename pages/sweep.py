from esncore.ui.sweep_board import SweepBoard

SweepBoard().show()
