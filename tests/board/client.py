"""The browser's side of the board's protocol, for tests that need no browser."""

import json

from esncore.board.protocol import Request, answer
from esncore.board.state import Visitor


class Client:
    """Keeps a link and the parts that it was sent, as static/channel.js does."""

    def __init__(self, page, link="", visitor=None):
        self.visitor, self.bodies = visitor or Visitor("http://127.0.0.1/"), {}
        self.open(page, link)

    def open(self, page, link=""):
        self.page, self.link = page, link
        return self.send().rest()

    def send(self, **fields):
        request = Request(self.page, self.link, have=list(self.bodies), **fields)
        answered = answer(request, self.visitor)
        self.reply, self.buffers = json.loads(answered.json), answered.buffers
        files = {digest: self.buffers[place] for digest, place in self.reply["files"].items()}
        known = self.bodies | self.reply["bodies"] | files
        self.parts = {name: known[digest] for name, digest in self.reply["parts"].items()}
        self.bodies = {digest: known[digest] for digest in self.reply["parts"].values()}
        self.link, self.values = self.reply["link"], self.reply["values"]
        return self

    def rest(self):
        while self.reply["busy"]:
            self.send()
        return self

    def set(self, **changes):
        return self.send(changes=changes).rest()

    def drag(self, **changes):
        """One frame of a drag; `send().rest()` lets go."""
        self.send(changes=changes, is_dragging=True)
        while self.reply["busy"]:
            self.send(is_dragging=True)
        return self

    def upload(self, name, content, setting="file"):
        return self.send(upload=(setting, name), content=content).rest()

    def press(self, label):
        rows = (self.parts.get(row, ()) for row in ("presets", "tabs", "tools", "actions"))
        (button,) = (each for row in rows for each in row if each["label"] == label)
        return self.act(*button["action"]) if "action" in button else self.set(**button["sets"])

    def act(self, action, argument=None):
        self.send(action=(action, argument))
        while action == "download" and self.visitor.downloads:
            self.send()
        return self

    def reconnect(self):
        """As after a restart of the server, with nothing sent again but the link."""
        self.visitor.leave()
        self.visitor = Visitor(self.visitor.address)
        return self.send().rest()

    def saved(self):
        name, place = self.reply["save"]
        return name, self.buffers[place]

    def metric(self, name):
        (tile,) = (each for each in self.parts["readings"]["tiles"] if each["name"] == name)
        return float(tile["value"].replace("−", "-"))

    def controls(self):
        return {
            each["name"]: each for group in self.parts["controls"] for each in group["controls"]
        }
