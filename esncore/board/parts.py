"""The pieces of a reply, in the form in which they are sent and recognised."""

from hashlib import blake2b
from typing import Any, NamedTuple

import orjson


class Part(NamedTuple):
    """JSON or, if `is_binary`, a file. The browser says by `digest` which parts it has already."""

    digest: str
    body: bytes
    is_binary: bool


def part(content: Any) -> Part:
    is_binary = isinstance(content, bytes)
    body = content if is_binary else orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Part(blake2b(body, digest_size=8).hexdigest(), body, is_binary)
