"""The kinds of parameter. Sliders, links, flags, sweep axes and checks all derive from these."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from esncore.experiments.user_file import UserFile


class SettingError(ValueError):
    """A setting that cannot be used, explained in one sentence."""


@dataclass(frozen=True)
class Parameter:
    """A label and one line of help, both in plain words.

    `needs` names the values that other settings must have for this one to matter, such as
    `{"architecture": ("modular",)}`. The page hides it otherwise. A setting `of_file` describes
    one file, such as its columns, so the page resets it when another file comes.
    """

    label: str
    help: str
    _: KW_ONLY
    symbol: str = ""
    group: str = "More"
    needs: Mapping[str, tuple[Any, ...]] = field(default_factory=dict, hash=False)
    of_file: bool = False

    @property
    def accepts(self) -> str:
        """What a good value is, as the end of the sentence "It must be ..."."""
        raise NotImplementedError

    def convert(self, value: Any) -> Any:
        """A value, or its text, as the setting's type. Raises ValueError or TypeError."""
        raise NotImplementedError

    def matters(self, value_of: Callable[[str], Any]) -> bool:
        """Whether it has any effect, given the way to look up the other settings."""
        return all(value_of(other) in wanted for other, wanted in self.needs.items())

    def parse(self, name: str, value: Any) -> Any:
        try:
            return self.convert(value)
        except SettingError:
            raise
        except (ValueError, TypeError, OverflowError):
            shown = repr(value if isinstance(value, str) else str(value))[:40]
            raise SettingError(f"{name} must be {self.accepts}, not {shown}.") from None

    def to_text(self, value: Any) -> str:
        """The form that a link or a flag takes; `parse` reads it back exactly."""
        return str(value)


@dataclass(frozen=True)
class Number(Parameter):
    """A number from `low` to `high`. A `log` slider whose `low` is 0 gets a stop there.

    `up_to` names a setting at whose value the slider ends. With `auto`, 0 leaves it to the run.
    `stops_if` maps another setting and a value of it to the only stops that then differ in effect.
    """

    low: float = 0.0
    high: float = 1.0
    _: KW_ONLY
    log: bool = False
    integer: bool = False
    up_to: str = ""
    auto: bool = False
    stops_if: Mapping[tuple[str, Any], tuple[float, ...]] = field(default_factory=dict, hash=False)

    @property
    def accepts(self) -> str:
        kind = "a whole number" if self.integer else "a number"
        return f"{kind} from {self.low:.12g} to {self.high:.12g}{' (0: auto)' * self.auto}"

    def convert(self, value: Any) -> float:
        number = float(value)
        if isinstance(value, bool) or not (
            math.isfinite(number) and self.low <= number <= self.high
        ):
            raise ValueError
        if self.integer and not number.is_integer():
            raise ValueError
        return int(number) if self.integer else number


@dataclass(frozen=True)
class Choice(Parameter):
    """One of `options`, which maps each value to its label."""

    options: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def accepts(self) -> str:
        return f"one of {', '.join(self.options)}"

    def convert(self, value: Any) -> str:
        if value not in self.options:
            raise ValueError
        return str(value)


@dataclass(frozen=True)
class Switch(Parameter):
    """On or off."""

    @property
    def accepts(self) -> str:
        return "on or off"

    def convert(self, value: Any) -> bool:
        text = str(value).lower()
        if text not in ("on", "true", "1", "off", "false", "0"):
            raise ValueError
        return text in ("on", "true", "1")

    def to_text(self, value: Any) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Text(Parameter):
    """Free text, such as a missing-value marker."""

    max_length: int = 200

    @property
    def accepts(self) -> str:
        return f"text of at most {self.max_length} characters"

    def convert(self, value: Any) -> str:
        if len(str(value)) > self.max_length:
            raise ValueError
        return str(value)


@dataclass(frozen=True)
class Names(Parameter):
    """A tuple of names, such as columns. Its flag and its key in a link are repeated.

    Picking a name on the page takes it out of the setting that this one is `apart_from`.
    """

    _: KW_ONLY
    apart_from: str = ""

    @property
    def accepts(self) -> str:
        return "a name or a list of names"

    def convert(self, value: Any) -> tuple[str, ...]:
        return tuple(str(name) for name in ([value] if isinstance(value, str) else value))


Strokes = tuple[tuple[tuple[float, float], ...], ...]


@dataclass(frozen=True)
class Sketch(Parameter):
    """A drawing: strokes of (x, y) points from 0 to 1, with y downwards."""

    max_points: int = 1000

    @property
    def accepts(self) -> str:
        return f"a drawing of at most {self.max_points} points"

    def convert(self, value: Any) -> Strokes:
        if isinstance(value, str):
            value = [[p.split("-") for p in s.split("_")] for s in value.split("~") if s]
        strokes = tuple(
            tuple((round(float(x), 2), round(float(y), 2)) for x, y in stroke) for stroke in value
        )
        numbers = [number for stroke in strokes for point in stroke for number in point]
        if len(numbers) > 2 * self.max_points or not all(0 <= number <= 1 for number in numbers):
            raise ValueError
        return tuple(stroke for stroke in strokes if stroke)

    def to_text(self, value: Any) -> str:
        return "~".join("_".join(f"{x:g}-{y:g}" for x, y in stroke) for stroke in value)


@dataclass(frozen=True)
class File(Parameter):
    """A user's file or folder, or None. It never comes from a link.

    The page offers an upload for the `extensions`; a `folder` is for programs and flags only.
    Where an npy file will do, so does a DataFrame or an array.
    """

    extensions: tuple[str, ...] = ()
    folder: bool = False

    @property
    def accepts(self) -> str:
        return "the path of a folder" if self.folder else "the path of a file"

    def convert(self, value: Any) -> UserFile | None:
        if value is None or isinstance(value, UserFile):
            return value
        if "npy" in self.extensions and not isinstance(value, str | os.PathLike):
            from esncore.data.readers.npy import as_npy  # loads pandas

            try:
                return UserFile.from_bytes("data.npy", as_npy(value))
            except ValueError as error:
                raise SettingError(str(error)) from None
        path = Path(value)
        if not (path.is_dir() if self.folder else path.is_file()):
            kind = "folder" if self.folder else "file"
            raise SettingError(f"There is no {kind} {str(path)!r}; check the path.")
        return UserFile.from_path(path)
