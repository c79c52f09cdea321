"""What the server adds to Streamlit's own: the board's routes, a guard, and a warm start."""

import gc
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from fnmatch import fnmatch
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from esncore import experiments
from esncore.ui import connection
from esncore.ui.address import is_loopback, url_for
from esncore.workers import memory, pool

_FIRST_PAGE_SECONDS = 2
# Enough for a class in which everyone has their own seed. The budget of memory can take it back.
_CACHE_BYTES = 450 * 2**20
# After each call into numpy, a thread may wait this long for one that runs Python. The usual
# 5 ms add up to seconds for a run beside an import.
_SWITCH_SECONDS = 0.0005
# The pattern matches under any base path.
_ROOT = "/{base:path}_esncore"
ROUTES = [
    WebSocketRoute(f"{_ROOT}/socket", connection.serve),
    *(
        Mount(f"{_ROOT}/{name}", StaticFiles(directory=str(files(package) / folder)))
        for name, package, folder in (
            ("plotly", "plotly", "package_data"),
            ("board", "esncore.board", "static"),
            ("host", "esncore.ui", "static"),
        )
    ),
]


def _answers_to(host: str) -> bool:
    """Another site can point its own name at this computer (DNS rebinding), so a server for this
    computer alone answers only to loopback names. A base path means that a proxy is in front.
    """
    if allowed := st.get_option("server.allowedHosts"):
        return any(fnmatch(urlsplit(f"//{host}").hostname or "", name) for name in allowed)
    is_private = is_loopback(url_for(st.get_option("server.address") or "0.0.0.0", 0))
    return not is_private or bool(st.get_option("server.baseUrlPath")) or is_loopback(f"//{host}")


def _refusing_other_names(app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse("To use this name, start esncore with --allow-host NAME.", 403)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_fine = scope["type"] == "lifespan" or _answers_to(Headers(scope=scope).get("host", ""))
        await (app if is_fine else refusal)(scope, receive, send)

    return guarded


def _uncompressed_on_this_computer(app: ASGIApp) -> ASGIApp:
    """Compressing plotly.js would hold up the first plot, and here it saves nothing."""

    async def plain(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and is_loopback(f"//{Headers(scope=scope).get('host', '')}"):
            scope["headers"] = [pair for pair in scope["headers"] if pair[0] != b"accept-encoding"]
        await app(scope, receive, send)

    return plain


MIDDLEWARE = [Middleware(_refusing_other_names), Middleware(_uncompressed_on_this_computer)]


def _prepare_first_page() -> None:
    import joblib
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    # With many visitors, BLAS threads fight over the cores and everyone waits.
    threadpool_limits(1)

    from esncore.experiments.stages import limit_cache
    from esncore.numerics.parallel import spare_cores

    limit_cache(_CACHE_BYTES)
    for _ in range(joblib.cpu_count() - 1):
        spare_cores.release()
    sine = experiments.get("sine")
    sine.run(sine.settings())


def _warm_up() -> None:
    gc.disable()  # imports make many objects and little garbage
    try:
        _prepare_first_page()
    finally:
        gc.freeze()  # keeps the libraries' objects out of every later collection
        gc.enable()
    time.sleep(_FIRST_PAGE_SECONDS)  # the browser needs the cores for its first page
    for name in experiments.NAMES:
        experiments.get(name).warm_up()
    gc.freeze()


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    memory.share_one_heap()
    sys.setswitchinterval(_SWITCH_SECONDS)
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
    pool.stop()
