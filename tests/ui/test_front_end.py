from esncore.board import front_end
from tests import driving
from tests.board.client import Client

HOST = """
import { Board } from "../board/board.js";
export function start(reply) {
  const host = { ask: async () => reply, show() {}, plotly: Promise.resolve(Plotly) };
  document.body.append(new Board("sine", "", host).element);
}
"""


def test_one_file_from_the_disk_shows_a_styled_board_and_fetches_nothing(browser, tmp_path):
    client = Client("sine")
    client.bodies = {}
    reply = client.send().reply | {"notices": ["</script><!-- is only text"]}
    (tmp_path / "host.js").write_text(HOST)
    start = f"{front_end.script(tmp_path / 'host.js')}.then((host) => host.start(reply))"
    scripts = [front_end.plotly_js(), f"const reply = {front_end.literal(reply)}", start]
    html = "".join(f"<script>{each}</script>" for each in scripts)
    (tmp_path / "one.html").write_text(f"<!doctype html><meta charset=utf-8>{html}", "utf-8")

    visitor, fetched = driving.Visitor(browser, tmp_path.as_uri()), []
    visitor.page.on("request", lambda request: fetched.append(request.url))
    visitor.open("one.html").page.wait_for_selector(".esn-graph .scatterlayer path")
    assert visitor.page.locator(".esn").evaluate("e => getComputedStyle(e).display") == "grid"
    assert "</script><!-- is only text" in visitor.status()
    assert [url for url in fetched if not url.startswith("blob:")] == [f"{visitor.url}/one.html"]
    assert visitor.errors == []
    visitor.page.context.close()
