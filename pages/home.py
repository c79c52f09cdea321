from esncore.board.home_page import HomePage

PAGE = HomePage(
    "Reservoir computing, live",
    "An echo state network is a tangle of units, wired at random, in which an input echoes. This "
    "reservoir is never trained. Only the readout learns, and it is just a weighted sum of units.",
    story=[
        ("Watch", "The orange input is a wave that wanders. The blue output is the wave alone."),
        ("Try it", "Drag the sliders, and click a unit."),
    ],
)
