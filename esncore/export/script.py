"""A run as a short Python program."""

from pathlib import Path
from textwrap import indent
from typing import Any

from esncore.experiments.experiment import Result
from esncore.experiments.user_file import UserFile
from esncore.export import names

_SCRIPT = """\
{imports}from esncore.experiments import {experiment}

{uploads}{settings}
result = {experiment}.run(settings)

for name, value in result.metrics.items():
    print(f"{{name}}: {{value:.6g}}")
"""
_UPLOADS = """\
# Download these files too, and keep them beside this script: {files}
folder = Path(globals().get("__file__", "")).parent  # in a notebook, the working folder

"""
_WITH_FILES = """\
try:
{settings}
except ValueError as missing_file:
    raise SystemExit(missing_file) from None"""


def python_script(result: Result[Any]) -> str:
    """Spells out every setting that matters. Users' text enters only as a string literal."""
    experiment, values = result.experiment.name, vars(result.settings)
    uploads = names.uploads(result)

    def expression(name: str) -> str:
        if name in uploads:
            return f"folder / {uploads[name]!r}"
        value = values[name]
        if isinstance(value, UserFile) and isinstance(value.content, Path):
            return repr(str(value.content.absolute()))
        return repr(value)

    used = [name for name in values if values[name] is not None and result.settings.matters(name)]
    arguments = "".join(f"    {name}={expression(name)},\n" for name in used)
    settings = f"settings = {experiment}.Settings(\n{arguments})"
    if any(isinstance(values[name], UserFile) for name in used):
        settings = _WITH_FILES.format(settings=indent(settings, "    "))
    return _SCRIPT.format(
        imports="from pathlib import Path\n\n" if uploads else "",
        experiment=experiment,
        uploads=_UPLOADS.format(files=", ".join(map(repr, uploads.values()))) if uploads else "",
        settings=settings,
    )
