"""The equations, and what a visitor can take home. static/dialog.js draws them.

A dialog has tabs, and each tab is a list of blocks such as `("text", ...)` or `("code", ...)`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

from esncore.board.links import Form
from esncore.board.state import Visitor
from esncore.board.uploads import name_in, references
from esncore.data.readers.source import MAX_BYTES
from esncore.experiments.experiment import Result
from esncore.experiments.user_file import UserFile

Block = tuple[str, Any]
SHARE_HELP = "A link to what you see."
_NO_RESULT = "There is no result for these settings yet."
_APPLY = "Apply the model to another file"


def dialog(title: str, tabs: dict[str, list[Block]]) -> dict[str, Any]:
    return {"dialog": {"title": title, "tabs": tabs}}


def failure(text: str) -> dict[str, Any]:
    return dialog("That did not work", {"": [("text", text)]})


def equations(text: str) -> dict[str, Any]:
    """`text` has paragraphs, **bold** words, and LaTeX between single or double dollar signs."""
    from latex2mathml.converter import convert

    def marked_up(paragraph: str) -> str:
        if paragraph.startswith("$$"):
            return convert(paragraph.strip("$\n"), display="block")
        pieces = paragraph.split("$")
        pieces[::2] = [re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", escape(p)) for p in pieces[::2]]
        pieces[1::2] = map(convert, pieces[1::2])
        return "".join(pieces)

    return dialog("Equations", {"": [("html", marked_up(p)) for p in text.strip().split("\n\n")]})


def link_blocks(visitor: Visitor, hideable: Mapping[str, str], hidden: str | None) -> list[Block]:
    """`hidden` lists the controls that the link hides, if the visitor has chosen that."""
    form = visitor.pages[visitor.page].form
    names = (",".join(form.values["hide"]) if hidden is None else hidden).split(",")
    names = [name for name in names if name]
    form = replace(form, values=form.values | {"hide": (",".join(names),) if names else ()})
    labels = {"navigation": "Page list", **hideable}
    address = f"{visitor.address}{visitor.page}"
    spelt_out = {n: value for n, value in form.values.items() if value != ""} | form.changed
    blocks: list[Block] = [_qr_code(address, form)] if visitor.is_public else []
    blocks += [
        ("text", "This link spells out every setting, so it outlives a change of defaults."),
        ("code", f"{address}?{form.query(spelt_out)}"),
        ("hide", [(name, label, name in names) for name, label in labels.items()]),
    ]
    if files := " and ".join(repr(name_in(each)) for each in references(form).values()):
        warning = f"{files} does not travel with the link: whoever opens it is asked for the file."
        blocks.append(("warning", warning))
    return blocks


def figure_blocks(plots: Mapping[str, str], controls: Mapping[str, str], form: Form) -> list[Block]:
    """The titles of the plots and the labels of the controls to choose from, by name."""
    files = " and ".join(repr(name_in(each)) for each in references(form).values())
    text = (
        "One HTML file for slides or a course page. Its slider works with no server and no "
        "network, because every stop is computed now. A slow experiment takes a few minutes."
    )
    warning = f"The file will contain data from {files}, which anyone who gets it can read."
    choice = {
        "plots": list(plots.items()),
        "controls": [*controls.items(), ("", "None")],
        "label": f"Save with the data from {files}" if files else "Save figure.html",
    }
    return [("text", text), *[("warning", warning)] * bool(files), ("figure", choice)]


def _qr_code(address: str, form: Form) -> Block:
    """For phones, so without the projector's look, and short enough to scan from the back row."""
    import segno

    query = form.query({name: value for name, value in form.changed.items() if name != "present"})
    try:
        code = segno.make(f"{address}?{query}".rstrip("?"), error="l", micro=False)
    except segno.DataOverflowError:
        return "text", "This link is too long for a QR code."
    return "qr", code.png_data_uri(scale=12, border=3)


def result_tabs(result: Result[Any] | None) -> dict[str, list[Block]]:
    """The script and the files of the result on screen."""
    from esncore.export.files import downloads
    from esncore.export.script import python_script

    if result is None:
        none_yet: list[Block] = [("text", _NO_RESULT)]
        return {"Python": none_yet, "Files": none_yet}
    return {
        "Python": [("text", "This prints the numbers on screen."), ("code", python_script(result))],
        "Files": [
            ("downloads", list(downloads(result))),
            ("text", "To save a figure as SVG or PNG, use the buttons beside its title."),
        ],
    }


def apply_choice(result: Result[Any] | None, outcome: Sequence[Block] = ()) -> dict[str, Any]:
    """Asks for a file. `outcome` tells how the last one went."""
    from esncore.data.readers.cells import listed

    if result is None or result.experiment.column_maps is None:
        return failure(_NO_RESULT)
    maps = result.experiment.column_maps(result.settings)
    uses = " ".join(f"From {listed(m.inputs, 8)} it makes {listed(m.outputs, 8)}." for m in maps)
    text = (
        f"This is the model on screen. {uses} Your file's columns are found by name, and you get "
        "a CSV file with a row for each of its rows."
    )
    return dialog(_APPLY, {"": [("text", text), ("apply", MAX_BYTES), *outcome]})


def applied(result: Result[Any] | None, file: UserFile) -> dict[str, Any]:
    from esncore.export.applying import apply_models
    from esncore.export.names import output_for

    if result is None:
        return failure(_NO_RESULT)
    try:
        made = apply_models(result.models(), file)
    except ValueError as error:
        return apply_choice(result, [("warning", str(error))])
    name, content = output_for(file), b"".join(made.csv_pieces())
    notes = [("text", note) for note in (f"Saved as {name!r}.", " ".join(made.notes))]
    return {"save": (name, content)} | apply_choice(result, notes)
