"""Drives the system's Firefox over WebDriver BiDi. Playwright needs a patched build of its own."""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import connect

from tests import driving

# It looks up no name and asks no proxy, and saves files in its own profile.
PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", {folder});
"""


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.call("session.new", capabilities={})

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        script = f"JSON.stringify(({expression}) ?? null)"
        target = {"context": self.tab}
        reply = self.call("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not self.evaluate(f"!!({condition})"):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def open(self, url):
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 720}
        self.call("browsingContext.setViewport", context=self.tab, viewport=size)
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")
        self.wait_for("document.querySelector('.esn-stage[aria-busy=false]')")

    def drag(self, element, places):
        """Real mouse events through (x, y) shares of the element's box."""
        self.evaluate(f"void {element}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{element}.getBoundingClientRect()")
        points = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in places]
        moves = [{"type": "pointerMove", "x": x, "y": y, "duration": 100} for x, y in points]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [moves[0], down, *moves[1:], up]}
        self.call("input.performActions", context=self.tab, actions=[mouse])

    def click(self, element):
        self.drag(element, [(0.5, 0.5)])


@contextmanager
def launched():
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    driving.require(program, "Firefox")
    port = driving.free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text(PREFERENCES.format(folder=json.dumps(profile)))
        command = [program, "--headless", "--profile", profile, "--remote-debugging-port", port]
        with (
            driving.running(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
            connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket,
        ):
            yield Firefox(socket)
