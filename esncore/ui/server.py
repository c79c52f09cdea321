"""What the server adds to Streamlit's own: the scripts of the live board, and a warm start."""

import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from esncore.workers import allocator

STATIC = Path(__file__).parent / "static"


def routes() -> list[BaseRoute]:
    base = "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/"))])
    plotly = str(files("plotly") / "package_data")
    return [
        Mount(f"{base}/esncore/plotly", StaticFiles(directory=plotly)),
        Mount(f"{base}/esncore", StaticFiles(directory=STATIC)),
    ]


def _warm_up() -> None:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    # With many visitors, BLAS threads fight over the cores and everyone waits.
    threadpool_limits(1)

    from esncore import experiments

    sine = experiments.get("sine")
    sine.run(sine.settings())
    gc.freeze()  # keeps the libraries' objects out of every later collection


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    # Starlette would spill an upload over 1 MB into a temporary file.
    MultiPartParser.spool_max_size = (st.get_option("server.maxUploadSize") + 1) * 2**20
    allocator.share_one_heap()
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
    if pool := sys.modules.get("esncore.workers.pool"):
        pool.stop()
