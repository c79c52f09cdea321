"""The baseline: the sine page's first tab from Streamlit's own slider and chart."""

import streamlit as st

from esncore.experiments import sine
from esncore.experiments.sine.figures import PLOTS, View
from esncore.figures.axes import fitted

st.set_page_config(layout="wide")
radius = st.sidebar.slider("Spectral radius", 0.0, 2.0, 0.9, 0.01)
settings = sine.Settings(spectral_radius=radius)
for place, name in zip([*st.columns(2), st], ("signals", "reconstruction", "errors"), strict=True):
    place.plotly_chart(fitted(PLOTS[name].draw(settings, View())), height=230, key=name)
