"""Starts the dashboard on loopback and drives it in Chromium, for tests and benchmarks."""

import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    # No name is looked up, and lectern.test stands for a server on the class's network.
    "--host-resolver-rules=MAP lectern.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Scripts that let a test see which sounds a page starts, and which files it saves.
NOTE_SOUNDS = """() => {
  window.started = [];
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (when, offset) {
    started.push({ when, offset, duration: this.buffer.duration, context: this.context });
    start.call(this, when, offset);
  };
}"""
NOTE_SAVED_FILES = """() => {
  window.saved = [];
  const create = URL.createObjectURL;
  URL.createObjectURL = (blob) => saved.push(blob) && create(blob);
}"""


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS)


def chromium_path():
    found = (shutil.which(name) for name in (os.environ.get("BROWSER_PATH", ""), *CHROMIUM_NAMES))
    return next(filter(None, found), None)


def require(path, program):
    """Skips the test without the program; CI must have it."""
    import pytest

    if not path:
        reason = f"{program} is not on the PATH"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def wave_csv(column, period=5):
    quoted = column.replace('"', '""')
    rows = (f"{step},{math.sin(step / period) + math.sin(step / 13):.4f}" for step in range(1500))
    return "\n".join([f'step,"{quoted}"', *rows]).encode()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, **options):
    """A server process, from when it listens on `port` until the block ends."""
    options.setdefault("cwd", tempfile.gettempdir())
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                socket.create_connection(("127.0.0.1", port)).close()
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command} did not start") from None
                time.sleep(0.02)
        process.url = f"http://127.0.0.1:{port}"
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


def dashboard(*flags, port=None, **options):
    port = port or free_port()
    command = [sys.executable, "-m", "esncore", "--no-browser", "--port", port, *flags]
    return running(command, port, stdout=subprocess.DEVNULL, **options)


def streamlit(script, *flags, **options):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.port", port, *flags]
    return running([*command, "--server.headless=true"], port, stdout=subprocess.DEVNULL, **options)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


class Visitor:
    """One person's browser."""

    def __init__(self, browser, url, **options):
        self.url, self.errors = url, []
        options.setdefault("viewport", {"width": 1280, "height": 720})
        self.page = browser.new_page(**options)
        self.page.set_default_timeout(int(os.environ.get("BROWSER_TIMEOUT_MS", 45_000)))
        self.page.on("pageerror", self._note_error)

    def _note_error(self, error):
        if "/_esncore/" in (error.stack or ""):  # Streamlit's own scripts are not under test
            self.errors.append(error.stack)

    def open(self, path):
        self.page.goto(f"{self.url}/{path}")
        return self.rest()

    def choose_page(self, name):
        from esncore.board.page import pages

        header, group = self.page.get_by_test_id("stHeader"), pages()[name].group
        header.get_by_text(group or name.title(), exact=True).first.click()
        if group:
            self.page.get_by_role("menuitem", name=name.title()).click()

    def go(self, name):
        """Change page as a person does, keeping the visit."""
        self.choose_page(name)
        self.page.wait_for_selector(f".esn-stage[data-page={name}]")
        return self.rest()

    def rest(self):
        self.page.wait_for_selector(".esn-stage[aria-busy=false]")
        return self

    def control(self, name):
        control = self.page.locator(f".esn-control[data-name={name}]")
        control.evaluate("element => element.closest('details')?.setAttribute('open', '')")
        return control

    def value(self, name):
        return float(self.control(name).locator("input[type=number]").input_value())

    def type(self, name, value):
        field = self.control(name).locator("input[type=number], input[type=text]")
        field.fill(str(value))
        field.press("Enter")
        return self.rest()

    def press(self, label):
        if self.page.locator(".esn-folded:not(:visible)", has_text=label).count():
            self.page.locator(".esn-unfold").click()
        self.page.get_by_role("button", name=label, exact=True).click()
        return self.rest()

    def dialog(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()
        self.page.locator(".esn-dialog[open]").wait_for()
        return self.page.locator(".esn-dialog")

    def upload(self, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(".esn-file-control button").first.click()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
        self.page.locator(".esn-status", has_text=name).wait_for()
        return self.rest()

    def drag(self, element, places, pause=0.0):
        """Real mouse events through (x, y) shares of the element's box."""
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        for index, (x, y) in enumerate(places):
            self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if index == 0:
                self.page.mouse.down()
            time.sleep(pause)
        self.page.mouse.up()
        return self

    def slide(self, name, shares, pause=0.0):
        slider = self.control(name).locator("input[type=range]")
        return self.drag(slider, [(share, 0.5) for share in shares], pause)

    def metric(self, name):
        text = self.page.locator(f"[data-metric={name}] dd").first.inner_text()
        return float(text.replace("−", "-"))

    def status(self):
        return self.page.locator(".esn-status").text_content()

    def graph(self, name):
        return self.page.locator(f"[data-plot={name}] .esn-graph").first

    def picture(self, name, layer=0):
        """What a network's canvas shows: layer 0 holds still, and layer 1 moves."""
        canvas = self.page.locator(f"[data-plot={name}][data-drawn] canvas").nth(layer)
        return canvas.evaluate("canvas => canvas.toDataURL()")

    def link(self, **expected):
        """The address bar's query, once it has the expected values."""
        for name, value in expected.items():
            self.page.wait_for_function(
                "([name, value]) => new URLSearchParams(location.search).get(name) === value",
                arg=[name, value],
            )
        return parse_qs(urlsplit(self.page.url).query)
