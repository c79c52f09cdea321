from esncore.board.home_page import HomePage

PAGE = HomePage(
    "Reservoir computing, live",
    "A reservoir is a fixed, random network whose echoes of an input are so rich that a weighted "
    "sum of them can solve hard problems. esncore runs two papers on it, and shows what every "
    "setting does as you move it.",
    story=[
        ("Try it", "Drag the slider. The orange input wanders; the blue answer stays on the wave."),
        ("How?", "It has learned which mixtures of its units the drift leaves alone."),
    ],
)
