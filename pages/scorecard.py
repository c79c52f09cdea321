from esncore.ui import scorecard

scorecard.show()
