"""The base of every experiment's frozen settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import cache, partial
from typing import TYPE_CHECKING, Any, get_type_hints

from esncore.experiments.parameters import Parameter
from esncore.experiments.user_file import UserFile

_reads: ContextVar[set[str] | None] = ContextVar("reads", default=None)


@dataclass(frozen=True)
class BaseSettings:
    """Subclass as a frozen dataclass of `name: Annotated[type, Parameter] = default` fields.

    Values may be given as text; they are converted and checked.
    """

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            object.__setattr__(self, name, parameter.parse(name, getattr(self, name)))

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        hints = get_type_hints(cls, include_extras=True)
        return {field.name: hints[field.name].__metadata__[-1] for field in fields(cls)}

    def as_dict(self) -> dict[str, Any]:
        """Every value, fit for JSON: a file stands as its name."""
        return {
            name: value.name if isinstance(value, UserFile) else value
            for name, value in vars(self).items()
        }

    def matters(self, name: str) -> bool:
        """Whether the setting has any effect beside the others' current values."""
        return self.parameters()[name].matters(partial(getattr, self))

    @classmethod
    def names_read(cls, reads: set[str]) -> tuple[str, ...]:
        """Its settings among what `noting_reads` collected. `vars` could have read any of them."""
        return tuple(name for name in cls.parameters() if name in reads or "__dict__" in reads)

    if not TYPE_CHECKING:  # mypy would stop checking attribute names

        def __getattribute__(self, name):
            if (reads := _reads.get()) is not None:
                reads.add(name)
            return object.__getattribute__(self, name)


def note_read(name: str) -> None:
    if (reads := _reads.get()) is not None:
        reads.add(name)


@contextmanager
def noting_reads() -> Iterator[set[str]]:
    """Collect the names of the settings that the block reads, hidden from any outer block."""
    reads: set[str] = set()
    token = _reads.set(reads)
    try:
        yield reads
    finally:
        _reads.reset(token)
