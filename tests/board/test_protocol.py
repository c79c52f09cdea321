"""The board as a function of requests, with no host and no browser."""

import json
import subprocess
import sys
import threading

import pytest

from esncore import experiments, progress
from esncore.board.page import pages
from esncore.board.run_page import names_in
from esncore.board.state import Visitor
from esncore.experiments import sine
from esncore.export import files
from esncore.figures.plot import PLAYERS, figures_of
from tests.board.client import Client


def nrmse(preset="paper", **changes):
    result = sine.run(sine.EXPERIMENT.settings(preset, **changes))
    return pytest.approx(result.metrics["nrmse"], rel=6e-3)


def test_the_board_loads_no_host():
    code = (
        "import sys; from tests.board.client import Client; Client('sine').press('Equations');"
        "print([name for name in ('streamlit', 'starlette', 'esncore.ui') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_listing_the_pages_loads_no_slow_library():
    code = (
        "import sys; from esncore.board.page import pages; pages();"
        "print([name for name in ('sklearn', 'numba', 'pandas') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_experiment_has_a_page_and_the_home_page_leads_to_all():
    assert set(experiments.NAMES) < set(pages())
    tour = Client("home").parts["tour"]
    assert [group for group, _ in tour] == ["Learn", "The papers", "Your data"]
    stops = [href for _, stops in tour for href, _, invitation in stops if invitation]
    assert ["home", *stops] == list(pages()) and stops[0] == "lessons"


@pytest.mark.parametrize("name", experiments.NAMES)
def test_a_page_names_only_what_its_experiment_has(name):
    page, figures = pages()[name], figures_of(name)
    panels = {*figures.plots, *figures.sketches(), PLAYERS}
    assert {each for rows in page.tabs.values() for each in names_in(rows)} <= panels
    assert {*page.main, *page.task} <= set(page.form({}).values)
    assert set(page.metrics(page.form({}).values)) <= set(experiments.get(name).metrics)
    blocks = Client(name).press("Equations").reply["dialog"]["tabs"][""]
    assert any("<math" in html for _, html in blocks)
    assert not any(mark in html for _, html in blocks for mark in ("\\", "$", "**"))


def test_a_change_gives_the_runs_numbers_a_new_link_and_only_the_new_parts():
    client = Client("sine")
    assert (client.metric("nrmse"), client.link) == (nrmse(), "")
    before = client.reply["parts"]
    client.set(leak_rate=0.3)
    assert (client.metric("nrmse"), client.link) == (nrmse(leak_rate=0.3), "leak_rate=0.3")
    same = {name for name, digest in client.reply["parts"].items() if before[name] == digest}
    assert "figure:signals" in same and "figure:reconstruction" not in same
    assert client.send().reply["bodies"] == {}
    assert client.set(leak_rate=None).link == ""


def test_a_bad_link_gets_notices_until_the_next_change():
    client = Client("sine", "n_units=999999&leak_rate=nan&colour=red&strength=0.5")
    assert len(client.reply["notices"]) == 3
    assert client.metric("nrmse") == nrmse(strength=0.5)
    assert client.set(strength=0.6).reply["notices"] == []


def test_a_preset_follows_the_task_and_keeps_the_seed():
    client = Client("sine", "seed=2&leak_rate=0.3").press("Our best").set(distortion="scale")
    assert client.link == "preset=best&distortion=scale&seed=2"
    assert client.metric("nrmse") == nrmse("best", distortion="scale", seed=2)
    assert [button["pressed"] for button in client.parts["presets"]] == [False, True]
    assert client.press("Paper: Šakėnas 2010").link == "distortion=scale&seed=2"


def test_the_shared_link_spells_out_the_same_values():
    client = Client("sine", "preset=best&distortion=scale&present=on&tab=features")
    tabs = client.press("Share and save").reply["dialog"]["tabs"]
    address, _, link = dict(tabs["Link"])["code"].partition("?")
    assert address == "http://127.0.0.1/sine" and "qr" not in dict(tabs["Link"])
    assert all(f"{name}=" in link for name in sine.Settings.parameters())
    assert Client("sine", link).values == client.values
    public = Client("sine", visitor=Visitor("http://lectern.test/", is_public=True))
    assert public.press("Share and save").reply["dialog"]["tabs"]["Link"][0][0] == "qr"


def test_downloads_are_those_of_the_result_on_screen():
    client = Client("sine", "leak_rate=0.3")
    files = dict(client.press("Share and save").reply["dialog"]["tabs"]["Files"])["downloads"]
    assert {"script.py", "models.esn"} <= set(files)
    name, content = client.act("download", "script.py").saved()
    assert name == "script.py" and b"leak_rate=0.3" in content


def test_pin_and_seeds():
    client = Client("sine").press("Pin as A").set(leak_rate=0.2)
    assert client.parts["readings"]["comparison"] == "From A to B: Leak rate 0.7 → 0.2."
    (of_a,) = client.parts["readings"]["tiles"][0]["details"]
    assert float(of_a.removeprefix("A: ")) == nrmse()
    errors = [sine.run(sine.Settings(leak_rate=0.2, seed=s)).metrics["nrmse"] for s in range(5)]
    spread, _ = client.press("5 seeds").parts["readings"]["tiles"][0]["details"]
    assert float(spread.split()[1]) == pytest.approx(sorted(errors)[2], rel=6e-3)


@pytest.fixture
def held_up(monkeypatch):
    """Makes the sine page's jobs wait until `release` is set. `ended` is set when one ends."""
    page, release, ended = pages()["sine"], threading.Event(), threading.Event()
    work = page.work

    def slow(*arguments):
        try:
            while not release.wait(0.01):
                progress.report("Waiting")
            work(*arguments)
        finally:
            ended.set()

    client = Client("sine")
    monkeypatch.setattr(page, "work", slow)
    yield client, release, ended
    release.set()


def test_an_old_result_is_marked_and_cannot_be_saved_until_the_new_one_comes(held_up):
    client, release, _ = held_up
    client.send(changes={"leak_rate": 0.25})
    assert client.reply["busy"] and client.metric("nrmse") == nrmse()
    assert {"readings", "figure:errors", "diagnoses"} <= set(client.reply["stale"])
    assert "save" not in client.act("download", "result.json").reply
    release.set()
    assert client.rest().reply["stale"] == []
    assert client.metric("nrmse") == nrmse(leak_rate=0.25)


def test_leaving_a_page_ends_its_work(held_up):
    client, _, ended = held_up
    client.send(changes={"leak_rate": 0.25}).open("dynamics")
    assert ended.wait(60)


def test_a_new_server_needs_only_the_link():
    client = Client("sine").set(leak_rate=0.3).press("Pin as A").set(strength=0.5)
    before = client.values, client.parts["readings"]
    client.reconnect()
    assert (client.values, client.parts["readings"]) == before


def test_each_lesson_starts_from_its_own_values():
    client = Client("lessons", "lesson=echo&spectral_radius=0.9&present=on").press("Explain")
    assert client.parts["story"][0][0] == "Why"
    assert client.press("Next").link == "lesson=forgetting&present=on"


def test_speech_sends_four_clips_and_only_ours_again():
    client = Client("speech", "n_units=50")
    clips = {name: client.parts[f"sound:{name}"] for name in client.parts["players"]}
    assert [clip[:4] for clip in clips.values()] == [b"RIFF"] * 4
    client.set(g_spectrum=0.3)
    changed = [name for name, clip in clips.items() if client.parts[f"sound:{name}"] != clip]
    assert changed == ["resynthesized"]


def test_a_download_shows_progress_leaves_the_page_live_and_can_be_cancelled(monkeypatch):
    is_ready, make = threading.Event(), files.summary_json

    def slowly(result):
        while not is_ready.wait(0.005):
            progress.report("Adding up", 0.5)
        return make(result)

    monkeypatch.setattr(files, "summary_json", slowly)
    client = Client("sine", "leak_rate=0.3").send(action=("download", "result.json"))
    while client.reply["busy"]["doing"] != "Making the file: adding up":
        assert client.send().reply["busy"]
    assert client.reply["busy"]["fraction"] == 0.5
    (job,) = client.visitor.downloads
    assert not client.press("Cancel download").reply["busy"]
    assert job.collect(60) == ({}, True)

    client.send(action=("download", "result.json")).send(changes={"leak_rate": 0.6})
    while client.reply["stale"]:
        client.send()
    is_ready.set()
    while "save" not in client.send().reply:
        assert client.reply["busy"]
    assert json.loads(client.saved()[1])["settings"]["leak_rate"] == 0.3


def test_a_page_offers_our_best_only_beside_the_papers_result():
    client = Client("sine")
    offer = client.parts["heading"]["offer"]
    assert offer["isOn"] and not client.set(leak_rate=0.3).parts["heading"]["offer"]["isOn"]
    assert client.set(**offer["sets"]).link == "preset=best"
    assert not client.parts["heading"]["offer"]["isOn"]
    assert "offer" not in pages()["dynamics"].layout(pages()["dynamics"].form({}), {})["heading"]


@pytest.mark.parametrize("name", experiments.NAMES)
def test_research_tabs_are_folded_and_a_link_opens_them(name):
    page = pages()[name]
    for tab, label in page.tab_labels.items():
        (pressed,) = (
            b for b in page.layout(page.form({"tab": tab}), {})["tabs"] if b.get("pressed")
        )
        assert (pressed["label"], pressed["folded"]) == (label, label in page.research)
    assert set(page.research) <= set(list(page.tabs)[1:])
