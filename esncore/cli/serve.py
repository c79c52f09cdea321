"""`esncore`: the dashboard."""

import errno
import os
import runpy
import socket
import threading
import time
import tomllib
import webbrowser
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from esncore.cli.flags import Parser
from esncore.paths import APP_ROOT
from esncore.ui.address import hosts_for_others, is_loopback, url_for
from esncore.workers import memory

FIRST_PORT = 8501


def main(arguments: list[str]) -> None:
    parser = Parser(
        "esncore",
        "Start the dashboard.",
        epilog="Without a browser: esncore run, esncore sweep, esncore reproduce, esncore publish.",
    )
    parser.add_argument("--port", type=int, help=f"default: the first free from {FIRST_PORT}")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets your network in")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--base-path", default="", metavar="PATH", help="serve under this path")
    parser.add_argument(
        "--allow-host", action="append", metavar="NAME", help="answer to a proxy's name too"
    )
    parser.add_argument(
        "--memory",
        type=float,
        default=memory.DEFAULT_GIGABYTES,
        metavar="GB",
        help="what several visitors may use together; default: %(default)g",
    )
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="your own lesson files")
    parser.add_argument("--version", action="version", version=version("esncore"))
    options = parser.parse_args(arguments)
    if not options.memory >= memory.DEFAULT_GIGABYTES:
        raise ValueError(f"--memory must be at least {memory.DEFAULT_GIGABYTES:g} (GB).")
    memory.budget.size = options.memory * 1e9
    port, path = _free_port(options.host, options.port), options.base_path.strip("/")
    if options.lessons:
        from esncore.board.lessons import FOLDER_VARIABLE, read_lessons

        read_lessons(options.lessons)  # a mistake in a file is better told here
        os.environ[FOLDER_VARIABLE] = str(options.lessons.resolve())

    own_host = "127.0.0.1" if options.host in ("0.0.0.0", "::") else options.host
    url = f"{url_for(own_host, port)}/{path}"
    print(f"esncore is at {url}\n{_audience(options.host, port, path)}", flush=True)
    if not options.no_browser:
        threading.Thread(target=_open_when_up, args=(own_host, port, url), daemon=True).start()

    # Streamlit hides this option. In the environment it does no harm if a release drops it.
    os.environ["STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE"] = "true"
    shipped = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    config = dict(_dotted(shipped)) | {
        "server.address": options.host,
        "server.port": port,
        "server.baseUrlPath": path,
        "server.headless": True,
        "logger.level": "warning",
    }
    if options.allow_host:
        config["server.allowedHosts"] = ["localhost", own_host, *options.allow_host]
    runpy.run_path(str(APP_ROOT / "app.py"))["app"].run(config=config)


def _audience(host: str, port: int, path: str) -> str:
    if is_loopback(url_for(host, port)):
        return "Only this computer can reach it. Ctrl-C stops it."
    urls = [f"\n  {url_for(each, port)}/{path}" for each in hosts_for_others(host)]
    return (
        "Anyone who can reach this computer over the network can use it, with no password "
        f"and no encryption. Ctrl-C stops it.{''.join(urls)}"
    )


def _free_port(host: str, wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65536:
        raise ValueError(f"--port must be from 1 to 65535, not {wanted}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in [wanted] if wanted else range(FIRST_PORT, FIRST_PORT + 1000):
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            # Windows refuses the ports that it has reserved as if for lack of permission.
            is_reserved = isinstance(error, PermissionError) and not wanted
            if error.errno != errno.EADDRINUSE and not is_reserved:
                raise ValueError(f"Cannot listen on {host}: {error.strerror}.") from None
        else:
            return port
    raise ValueError(f"Port {wanted or FIRST_PORT} is in use; choose another with --port.")


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _open_when_up(host: str, port: int, url: str) -> None:
    for _ in range(600):
        try:
            socket.create_connection((host, port)).close()
        except OSError:
            time.sleep(0.05)
        else:
            webbrowser.open(url)
            return
