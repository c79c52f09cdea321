"""Carries the board's requests and replies over a WebSocket. A connection is a visit.

A message is any number of binary frames and then a text frame with its JSON. The frames of a
request are the pieces of one upload, and each frame of a reply is one of its buffers.
"""

from contextlib import suppress
from urllib.parse import urlsplit

import orjson
import streamlit as st
from anyio import CapacityLimiter, to_thread
from starlette.websockets import WebSocket, WebSocketDisconnect

from esncore.board.protocol import Request, answer
from esncore.board.state import Visitor
from esncore.data.readers.source import MAX_BYTES
from esncore.ui.address import shared_url

_POLICY_VIOLATION = 1008


async def serve(socket: WebSocket) -> None:
    if not _is_same_site(socket):
        await socket.close(_POLICY_VIOLATION)
        return
    await socket.accept()
    address = socket.query_params.get("address", "")
    for_others = shared_url(address, st.get_option("server.address") or "0.0.0.0")
    visitor = Visitor(for_others or address, is_public=bool(for_others))
    # An answer mostly waits for its job, so visitors should not also wait for threads.
    own_thread = CapacityLimiter(1)
    try:
        with suppress(WebSocketDisconnect):
            while True:
                request = await _receive(socket)
                reply = await to_thread.run_sync(answer, request, visitor, limiter=own_thread)
                del request  # or its upload would be held until the next one
                for buffer in reply.buffers:
                    await socket.send_bytes(buffer)
                await socket.send_text(reply.json.decode())
    finally:
        visitor.leave()


def _is_same_site(socket: WebSocket) -> bool:
    """Browsers let any site open a WebSocket, but they say which site it is."""
    origin = socket.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == socket.headers.get("host")


async def _receive(socket: WebSocket) -> Request:
    pieces, size = [], 0
    while piece := (message := await socket.receive()).get("bytes"):
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_BYTES:  # the page refuses such a file before sending
            raise WebSocketDisconnect
    if not message.get("text"):
        raise WebSocketDisconnect
    return Request(**orjson.loads(message["text"]), content=b"".join(pieces))
