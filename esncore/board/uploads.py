"""Uploads as values. A value names a file and its content, and the visitor's state has the bytes.

So a link, like a result, says which file it belongs to, and can never name a file on the server.
"""

from dataclasses import dataclass
from typing import Any

from esncore.board.links import Form, Values
from esncore.experiments.parameters import Choice, Names, Parameter, Text
from esncore.experiments.user_file import UserFile

_LONGEST_NAME = 255


@dataclass(frozen=True)
class Upload(Text):
    """Stands for a `File` setting on a page. Its value is a `reference`, or None."""

    max_length: int = 2 * _LONGEST_NAME
    extensions: tuple[str, ...] = ()

    def convert(self, value: Any) -> Any:
        return super().convert(value or "") or None

    def to_text(self, value: Any) -> str:
        return str(value or "")


def received(name: str, content: bytes) -> UserFile:
    return UserFile.from_bytes(name[-_LONGEST_NAME:], content)


def reference(file: UserFile) -> str:
    return f"{file.name}@{file.digest[:12]}"


def name_in(reference: str) -> str:
    return reference.rpartition("@")[0] or reference


def references(form: Form) -> dict[str, str]:
    """The files that the values name, by setting."""
    names = [name for name, each in form.parameters.items() if isinstance(each, Upload)]
    return {name: form.values[name] for name in names if form.values[name]}


def data_sources(parameters: dict[str, Parameter]) -> list[str]:
    """The settings that choose the data: the main upload, and the examples that stand in for it."""
    main = [name for name, each in parameters.items() if isinstance(each, Upload)][:1]
    examples = [
        name
        for name, each in parameters.items()
        if isinstance(each, Choice) and each.needs.keys() & main
    ]
    return main + examples


def outdated_by(changes: Values, form: Form, *, missing: dict[str, str], failed: bool) -> list[str]:
    """The settings that described the old data, if `changes` bring other data.

    `missing` holds the files that the values name and the server lacks. `failed` tells whether the
    last run was refused.
    """

    def is_new(name: str) -> bool:
        if changes.get(name) and name in missing:  # the awaited file, perhaps saved again since
            return name_in(str(changes[name])) != name_in(missing[name])
        return name in changes and changes[name] != form.values[name]

    files = [name for name, each in form.parameters.items() if isinstance(each, Upload)]
    if not any(map(is_new, sources := data_sources(form.parameters))):
        return ["pin"] if any(map(is_new, files)) else []
    outdated = [name for name, each in form.parameters.items() if each.of_file]
    if not form.values[sources[0]] and changes.get(sources[0]):
        # What a link set before the first upload was meant for it, but for an example's columns.
        outdated = [n for n in outdated if isinstance(form.parameters[n], Names) and not failed]
    return [*outdated, *files[1:], "pin"]
