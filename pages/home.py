import streamlit as st

from esncore.ui.home_board import HomeBoard
from esncore.ui.shell import page

TOUR = {
    "lessons": "New here? A 45-minute course: predict, try it, read why.",
    "dynamics": "What radius, leak and input scale do to a reservoir.",
    "sine": "Features that ignore drift, and how they are found.",
    "digits": "Straighten handwriting that jumps up and down.",
    "embedding": "Drag over a map of digits, or draw your own.",
    "speech": "Hear a voice rebuilt from 13 numbers a frame.",
    "signal": "Invariant features of your own series or recording.",
    "table": "Recall some columns of your table from the others.",
    "sweep": "Map the error over any one or two settings.",
    "scorecard": "Every claim of both papers, and whether it holds.",
}

HomeBoard(
    "Reservoir computing, live",
    "A reservoir is a fixed, random network whose echoes of an input are so rich that a weighted "
    "sum of them can solve hard problems. esncore runs two papers on it, and shows what every "
    "setting does as you move it.",
    story=[
        ("Try it", "Drag the slider. The orange input wanders; the blue answer stays on the wave."),
        ("How?", "It has learned which mixtures of its units the drift leaves alone."),
    ],
).show()

with st.container(key="tour"):
    for name, invitation in TOUR.items():
        st.page_link(page(name), label=f"**{name.title()}** {invitation}", width="stretch")
