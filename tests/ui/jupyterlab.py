"""Starts JupyterLab on loopback and drives a notebook in it, for tests and benchmarks."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests import driving

EXAMPLE = Path(__file__).parents[2] / "examples" / "live_pages.ipynb"
# It asks no other host for news, updates or extensions.
FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
]


@contextmanager
def jupyterlab(folder):
    """Serves `folder`, and keeps all of its own files there too."""
    home, port, token = folder / "jupyter", driving.free_port(), secrets.token_hex()
    settings = home / "lab" / "user-settings" / "@jupyterlab" / "apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | dict.fromkeys(places, str(home)) | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", f"--port={port}", *FLAGS]
    with driving.running(command, port, cwd=folder, env=env, stderr=subprocess.DEVNULL) as server:
        server.token = token
        yield server


class Notebook(driving.Visitor):
    """A person with one notebook open."""

    def __init__(self, browser, server, name, **options):
        super().__init__(browser, server.url, **options)
        self.page.goto(f"{server.url}/lab/tree/{name}?token={server.token}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def command(self, name, **arguments):
        script = "async ([name, args]) => void (await jupyterapp.commands.execute(name, args))"
        self.page.evaluate(script, [name, arguments])

    def python(self, expression):
        """The expression's `repr` in the notebook's kernel."""
        script = """async (value) => {
          const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
          const reply = await kernel.requestExecute({ code: "", user_expressions: { value } }).done;
          return reply.content.user_expressions.value;
        }"""
        reply = self.page.evaluate(script, expression)
        assert reply["status"] == "ok", reply["evalue"]
        return reply["data"]["text/plain"]

    def board(self, page):
        """The first board that shows this page, once it has come to rest."""
        stage = self.page.locator(f".esn-stage[data-page={page}][aria-busy=false]")
        board = self.page.locator(".esn-notebook", has=stage).first
        board.scroll_into_view_if_needed()
        return board
