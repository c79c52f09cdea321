"""The dashboard as an ASGI app: `esncore` or `streamlit run app.py` serves it."""

import streamlit as st

from esncore.ui import server, shell

app = st.App(
    shell.main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan
)
