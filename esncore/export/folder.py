"""A folder that holds one whole run, among any files of the user's own.

A manifest lists the files that were written, with their checksums. Only a file that still matches
it is ever replaced or removed.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

MANIFEST = ".esncore-manifest.json"
FIGURES = "figures"
_MAX_NAMED = 3


@dataclass(frozen=True)
class OutputFolder:
    """`inputs` are the files and folders that the run reads. They always stay as they are."""

    path: Path
    inputs: tuple[Path, ...] = ()

    def check(self, names: Iterable[str]) -> None:
        """Raise a ValueError if files of these names cannot be written without a loss."""
        nearest = next(p for p in (self.path, *self.path.parents) if os.path.lexists(p))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise ValueError(f"{nearest} is not a folder that you can write to; choose another.")
        replaceable = self._replaceable()
        obstacles = {self._obstacle(name) for name in (*names, MANIFEST) if name not in replaceable}
        if in_the_way := sorted(filter(None, obstacles)):
            raise ValueError(self._refusal(in_the_way))

    def write(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Put these files in place of the earlier run's, or change nothing if that fails."""
        new, old = (self.path / f".esncore-{age}-{uuid.uuid4().hex}" for age in ("new", "old"))
        checksums = {}
        try:
            for name, content in files:
                self._stage(new, name, content)
                checksums[name] = hashlib.sha256(content).hexdigest()
            self._stage(new, MANIFEST, json.dumps({"sha256": checksums}, indent=2).encode())
            self.check(checksums)
            outgoing = [(name, self.path, old) for name in self._replaceable()]
            self._move_all(outgoing + [(name, new, self.path) for name in (MANIFEST, *checksums)])
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)
            for folder in (old / FIGURES, old, self.path / FIGURES):
                with suppress(OSError):  # only an empty one goes
                    folder.rmdir()

    def _stage(self, staging: Path, name: str, content: bytes) -> None:
        with _blaming(self.path / name):
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            with (staging / name).open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

    def _move_all(self, moves: list[tuple[str, Path, Path]]) -> None:
        """Move each name from one folder to another, and move all back after any failure."""
        begun = []
        try:
            for name, source, target in moves:
                begun.append((source / name, target / name))
                with _blaming(self.path / name):
                    (target / name).parent.mkdir(parents=True, exist_ok=True)
                    (source / name).rename(target / name)
        except BaseException:
            for before, after in reversed(begun):
                if not before.exists():
                    after.rename(before)
            raise

    def _manifest(self) -> dict[str, str] | None:
        try:
            return dict(json.loads((self.path / MANIFEST).read_bytes())["sha256"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _replaceable(self) -> list[str]:
        """The earlier run's files that are unchanged and that this run does not read."""
        if (checksums := self._manifest()) is None:
            return []
        # Names come from the folder, so that no manifest can point outside it.
        found = {
            path.relative_to(self.path).as_posix(): path
            for folder in (self.path, self.path / FIGURES)
            if folder == self.path or not folder.is_symlink()
            for path in folder.glob("*")
            if path.is_file() and not path.is_symlink()
        }
        return [
            name
            for name, path in found.items()
            if name == MANIFEST
            or (name in checksums and not self._is_input(path) and _sha256(path) == checksums[name])
        ]

    def _is_input(self, path: Path) -> bool:
        places = [
            place for place in (path, path.parent, *path.parent.resolve().parents) if place.exists()
        ]
        return any(place.samefile(given) for place in places for given in self.inputs)

    def _obstacle(self, name: str) -> str | None:
        """What lies where this file, or its subfolder, would go."""
        subfolder = (self.path / name).parent
        if subfolder != self.path and (subfolder.is_symlink() or subfolder.is_file()):
            return subfolder.name
        return name if os.path.lexists(self.path / name) else None

    def _refusal(self, names: list[str]) -> str:
        if read := [self.path / name for name in names if self._is_input(self.path / name)]:
            return (
                f"The results would replace {read[0]}, which this run reads; choose another folder."
            )
        listed = ", ".join(str(self.path / name) for name in names[:_MAX_NAMED])
        if len(names) > _MAX_NAMED:
            listed += f" and {len(names) - _MAX_NAMED} more"
        if self._manifest() is None:
            why = "esncore has no record of writing (earlier versions kept none)"
        else:
            why = "esncore did not write or you have changed since"
        return (
            f"The results would replace {listed}, which {why}; "
            f"move or delete {'it' if len(names) == 1 else 'them'}, or choose another folder."
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """A failed write names no file, or a temporary one that the user never sees."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
