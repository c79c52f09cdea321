"""Published files in Chromium, from a plain web server and from the disk."""

import shutil
import sys
from functools import partial

import pytest

from esncore.publish.course import publish_course
from esncore.workers import pool
from tests import driving
from tests.board.client import Client

WORDS = 'predict = "Guess."\ndo = "Try."\nexplain = "Because."\n'
LESSONS = {
    "1-memory": """title = "<b>Memory</b>"
experiment = "dynamics"
controls = ["spectral_radius"]
plots = ["network", "memory"]
choices = ["Longer", "Shorter"]
answer = "Longer"
goal = { metric = "memory_capacity", above = 6 }
settings = { n_units = 20, spectral_radius = 0.1 }""",
    "2-map": """title = "Map"
experiment = "embedding"
plots = [["sketch", "map", "morph"]]
settings = { n_units = 30 }""",
    "3-voice": """title = "Voice"
experiment = "speech"
plots = ["players"]
settings = { n_units = 20 }""",
}
THREADS = partial(pool.on_threads, count=1)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    for name, text in LESSONS.items():
        (folder / f"{name}.toml").write_text(WORDS + text)
    out = tmp_path_factory.mktemp("host") / "a course" / "site"
    publish_course(folder, out, THREADS, most_stops=6)
    return out


def test_an_exercise_on_a_static_host_gives_the_dashboards_numbers_and_a_link_that_proves_it(
    site, visit
):
    out, port, requests = site, driving.free_port(), []
    command = [sys.executable, "-m", "http.server", port, "--bind", "127.0.0.1"]
    with driving.running(command, port, cwd=out.parents[1]) as server:
        student = visit(f"{server.url}/a%20course/site")
        student.page.on("request", lambda request: requests.append(request.url))
        page = student.open("").page
        assert page.locator("h1").inner_text() == "1. <b>Memory</b>"
        wires = student.picture("network")
        assert not page.locator(".esn-met").count()
        student.press("Longer").type("spectral_radius", 0.93).press("Explain")
        radius = student.value("spectral_radius")
        assert radius != 0.93 and student.picture("network") != wires
        assert "You predicted it" in page.locator(".esn-story").inner_text()
        link = student.dialog("Share").locator("code").inner_text()
        lecturer = visit(link.partition("/?")[0]).open(f"?{link.partition('?')[2]}")
        assert lecturer.page.locator(".esn-met").is_visible()
    assert all(url.removeprefix("blob:").startswith(server.url) for url in requests)
    live = Client("dynamics", f"n_units=20&spectral_radius={radius}")
    assert lecturer.metric("memory_capacity") == live.metric("memory_capacity")


def test_the_map_and_the_sound_work_from_the_disk(site, visit):
    visitor = visit(site.as_uri()).open("index.html?lesson=map&n_units=7")
    page = visitor.page
    assert "n_units" in visitor.status() and "“Draw a digit” is left out" in visitor.status()
    digit = visitor.graph("morph").locator("image")
    before = digit.get_attribute("href")
    visitor.drag(page.locator(".esn-pad"), [(0.5, 0.5), (0.9, 0.8)]).rest()
    assert digit.get_attribute("href") != before and "x" in visitor.link(lesson="map")
    page.evaluate(driving.NOTE_SOUNDS)
    visitor.press("Next").page.locator("[data-sound=resynthesized]").click()
    page.wait_for_function("started.length && started[0].duration > 1")


def test_back_returns_to_the_last_step_as_it_was_left(site, visit):
    visitor = visit(site.as_uri()).open("index.html?utm_source=mail")
    assert "utm_source" not in visitor.status()
    visitor.control("spectral_radius").locator("input[type=number]").press("ArrowUp")
    radius = visitor.rest().value("spectral_radius")
    assert 0.1 < radius < 1
    visitor.link(spectral_radius=f"{radius:g}")
    visitor.press("Next").link(lesson="map")
    visitor.page.go_back()
    visitor.page.locator("h1", has_text="Memory").wait_for()
    assert visitor.value("spectral_radius") == radius
    visitor.page.go_forward()
    visitor.page.locator("h1", has_text="Map").wait_for()


def test_publishing_again_replaces_the_site_and_nothing_else(site, tmp_path):
    lessons, out = tmp_path / "lessons", shutil.copytree(site, tmp_path / "site")
    lessons.mkdir()
    (lessons / "memory.toml").write_text(WORDS + LESSONS["1-memory"].replace("= 6", "= 60"))
    (out / "frames" / "notes.js").write_text("mine")
    (recording,) = publish_course(lessons, out, THREADS, most_stops=3).values()
    assert recording.has_unreachable_goal
    assert len(list((out / "frames").iterdir())) == 4 and (out / "frames" / "notes.js").exists()
    (out / "index.html").write_text("<p>My own page</p>")
    with pytest.raises(ValueError, match="would be lost"):
        publish_course(lessons, out, THREADS)


def test_share_saves_one_file_that_fills_a_slides_frame(visit, tmp_path):
    lecturer = visit().open("dynamics?n_units=20&tab=memory")
    dialog = lecturer.dialog("Share and save")
    dialog.get_by_role("button", name="Figure").click()
    dialog.get_by_label("Control").select_option("leak_rate")
    with lecturer.page.expect_download() as download:
        dialog.get_by_role("button", name="Save figure.html").click()
        dialog.get_by_role("button", name="Cancel").wait_for()
    download.value.save_as(tmp_path / "figure.html")
    lecturer.page.keyboard.press("Escape")

    reader = visit(tmp_path.as_uri(), viewport={"width": 680, "height": 480}).open("figure.html")
    reader.slide("leak_rate", [0.7, 0.5, 0.3]).rest()
    lecturer.type("leak_rate", reader.value("leak_rate"))
    assert reader.metric("memory_capacity") == lecturer.metric("memory_capacity")
    plot, size = reader.graph("memory").bounding_box(), "[scrollWidth, scrollHeight]"
    assert plot["width"] > 620 and plot["height"] > 300
    assert reader.page.locator("html").evaluate(f"({{scrollWidth, scrollHeight}}) => {size}") == [
        680,
        480,
    ]
