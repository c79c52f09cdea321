"""Carries the board's requests and replies over a WebSocket. A connection is a visit.

A request is a text frame of JSON, whose `size` says how many bytes of an upload follow in binary
frames. A reply is a binary frame for each of its buffers, and then a text frame of JSON.
"""

import io
from contextlib import suppress
from urllib.parse import urlsplit

import orjson
import streamlit as st
from anyio import CapacityLimiter, to_thread
from starlette.websockets import WebSocket, WebSocketDisconnect

from esncore.board.protocol import Request, answer
from esncore.board.state import Visitor
from esncore.data.readers.source import MAX_BYTES
from esncore.publish.figure import figure_html
from esncore.ui.address import shared_url
from esncore.workers import memory

_POLICY_VIOLATION = 1008


async def serve(socket: WebSocket) -> None:
    if not _is_same_site(socket):
        await socket.close(_POLICY_VIOLATION)
        return
    await socket.accept()
    address = socket.query_params.get("address", "")
    for_others = shared_url(address, st.get_option("server.address") or "0.0.0.0")
    visitor = Visitor(for_others or address, is_public=bool(for_others), figure_html=figure_html)
    # An answer mostly waits for its job, so visitors should not also wait for threads.
    own_thread = CapacityLimiter(1)
    try:
        with suppress(WebSocketDisconnect), memory.budget.visit(visitor):
            while True:
                request = await _receive(socket, visitor)
                reply = await to_thread.run_sync(answer, request, visitor, limiter=own_thread)
                del request  # or its upload would be held until the next one
                memory.budget.hold_uploads(visitor, visitor.upload_bytes())
                for buffer in reply.buffers:
                    await socket.send_bytes(buffer)
                await socket.send_text(reply.json.decode())
    finally:
        visitor.leave()
        memory.release_freed_memory()


def _is_same_site(socket: WebSocket) -> bool:
    """Browsers let any site open a WebSocket, but they say which site it is."""
    origin = socket.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == socket.headers.get("host")


async def _receive(socket: WebSocket, visitor: Visitor) -> Request:
    fields = orjson.loads(await socket.receive_text())
    size, content = fields.pop("size", 0), io.BytesIO()
    fits = size <= MAX_BYTES and memory.budget.hold_uploads(visitor, visitor.upload_bytes() + size)
    while size > 0:
        size -= len(piece := await socket.receive_bytes())
        if fits:
            content.write(piece)
    return Request(**fields, content=content.getvalue() if fits else None)
