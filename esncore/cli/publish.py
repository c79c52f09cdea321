"""`esncore publish`: the course as a static site, or a figure as one file."""

import argparse
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import joblib

from esncore.board import uploads
from esncore.board.lessons import FOLDER_VARIABLE, SHIPPED, read_lessons
from esncore.board.links import Form, from_query
from esncore.board.page import pages
from esncore.cli.flags import Parser
from esncore.cli.terminal import progress_bar
from esncore.experiments.user_file import UserFile
from esncore.publish.course import publish_course
from esncore.publish.document import check_writable
from esncore.publish.figure import figure_html
from esncore.publish.grid import MOST_STOPS
from esncore.workers import pool


def main(arguments: list[str]) -> None:
    parser = Parser("esncore publish", "Write pages that work with no server and no Python.")
    parser.add_argument(
        "link", nargs="?", metavar="LINK", help="a page's link; without it, the course"
    )
    parser.add_argument(
        "--out", type=Path, required=True, help="a folder, or FIGURE.html for a link"
    )
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="your own lesson files")
    for flag, help in (
        ("--control", "a setting that the figure's reader can change"),
        ("--plot", "a plot of the figure; default: those of the link's tab"),
    ):
        parser.add_argument(flag, nargs="+", action="extend", default=[], metavar="NAME", help=help)
    parser.add_argument(
        "--file",
        type=Path,
        action="append",
        default=[],
        help="your data, which the figure then contains",
    )
    parser.add_argument(
        "--stops",
        type=int,
        default=MOST_STOPS,
        metavar="N",
        help="the most for a slider; default: %(default)s",
    )
    options = parser.parse_args(arguments)
    if options.stops < 3:
        parser.error("--stops must be at least 3")
    if options.link is None and (options.control or options.plot or options.file):
        parser.error("--control, --plot and --file are for a figure, so give a LINK before them")
    with progress_bar(always=True):
        report = _course(options) if options.link is None else _figure(options)
    print(report)


def _course(options: argparse.Namespace) -> str:
    if options.out.suffix == ".html":
        raise ValueError("A course needs a folder for --out; for one figure, give a LINK.")
    workers = partial(pool.on_processes, count=joblib.cpu_count())
    recordings = publish_course(options.lessons or SHIPPED, options.out, workers, options.stops)
    size = sum(path.stat().st_size for path in options.out.rglob("*") if path.is_file())
    lines = [f"{options.out / 'index.html'}: {len(recordings)} lessons in {size / 1e6:.1f} MB."]
    for name, recording in recordings.items():
        if recording.has_unreachable_goal:
            lines.append(f"No computed stop meets the goal of {name!r}; narrow its `ranges`.")
    return "\n".join(lines)


def _figure(options: argparse.Namespace) -> str:
    if options.out.suffix.lower() not in (".html", ".htm") or options.out.is_dir():
        raise ValueError("A figure is one file, so --out must end in .html.")
    if options.lessons:
        read_lessons(options.lessons)
        os.environ[FOLDER_VARIABLE] = str(options.lessons.resolve())
    page, form = _opened(options.link)
    files = _files(form, options.file)
    check_writable(options.out)
    controls, plots = ([n.replace("-", "_") for n in ns] for ns in (options.control, options.plot))
    workers = partial(pool.on_threads, count=joblib.cpu_count())
    values = form.values | {name: uploads.reference(file) for name, file in files.items()}
    html = figure_html(page, values, files, controls, plots, workers, options.stops)
    options.out.write_text(html, encoding="utf-8")
    names = " and ".join(str(path) for path in options.file)
    data = f"It contains data from {names}, which anyone who gets it can read."
    data = data if files else "It contains none of your data."
    return f"{options.out}: {len(html) / 1e6:.1f} MB. {data}"


def _opened(link: str) -> tuple[str, Form]:
    """The link is only read. Nothing is fetched from its address."""
    address = urlsplit(link)
    name = address.path.rstrip("/").rpartition("/")[2] or "home"
    known = [name for name, page in pages().items() if name not in ("sweep", "scorecard")]
    if name not in known:
        raise ValueError(f"The link must lead to one of the pages {', '.join(known)}.")
    given = from_query(address.query)
    form = pages()[name].form(given)
    if unknown := [each for each in given if each not in form.values]:
        raise ValueError(f"The link's {unknown[0][:40]!r} is not a setting of {name}.")
    if form.notices:
        raise ValueError(f"In the link, {form.notices[0].rpartition(' Using ')[0]}")
    return name, form


def _files(form: Form, paths: list[Path]) -> dict[str, UserFile]:
    """The named files go to the page's uploads in their order."""
    settings = [name for name, each in form.parameters.items() if isinstance(each, uploads.Upload)]
    if len(paths) > len(settings):
        raise ValueError(f"This page takes {len(settings) or 'no'} --file.")
    files = dict(zip(settings, paths, strict=False))
    for setting, reference in uploads.references(form).items():
        if setting not in files:
            raise ValueError(
                f"The link is for your file {uploads.name_in(reference)!r}. To put its data into "
                "the figure, name it with --file."
            )
    if missing := [path for path in paths if not path.is_file()]:
        raise ValueError(f"There is no file {missing[0]}.")
    # Its name alone, so that the figure does not tell where the file is kept.
    return {name: replace(UserFile.from_path(path), name=path.name) for name, path in files.items()}
