"""A user's file as a setting: equal to another when its name and content are."""

import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self


@dataclass(frozen=True)
class UserFile:
    """A path on disk, or an upload that stays in memory."""

    name: str
    digest: str
    content: Path | bytes = field(compare=False, repr=False)

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        return cls(name, hashlib.sha256(content).hexdigest(), content)

    @classmethod
    def from_path(cls, path: Path) -> Self:
        # Sizes and times stand in for content, so an oversized file is refused without a read.
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        stats = [(file.resolve(), file.stat()) for file in files if file.is_file()]
        stamps = [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats]
        return cls(str(path), hashlib.sha256(repr(stamps).encode()).hexdigest(), path)

    def source(self) -> Path | BinaryIO:
        """What the readers take: the path, or a fresh named buffer."""
        if isinstance(self.content, Path):
            return self.content
        buffer = io.BytesIO(self.content)
        buffer.name = self.name
        return buffer

    def __str__(self) -> str:
        return self.name
