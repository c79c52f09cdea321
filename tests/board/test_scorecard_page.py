import threading
from dataclasses import replace

import pytest

from esncore import progress
from esncore.board.links import from_query
from esncore.board.page import pages
from esncore.scorecard import card, compute
from tests.board.client import Client


@pytest.fixture
def page(monkeypatch):
    for name in ("recomputation", "recomputed"):
        monkeypatch.setattr(pages()["scorecard"], name, None)


def test_a_verdict_picks_its_rows():
    saved, client = card.load_saved(), Client("scorecard")
    assert client.parts["html"].count('<th scope="row">') == len(saved.rows())
    for verdict, count in saved.counts().items():
        assert client.set(verdict=verdict).parts["html"].count('<th scope="row">') == count
    assert client.press("Download JSON").saved()[1].decode() == saved.to_json()


def test_every_link_is_accepted_by_its_page():
    for link in {ours.link for row in card.load_saved().rows() for ours in (row.paper, row.best)}:
        name, _, query = link.partition("?")
        form = pages()[name].form(given := from_query(query))
        assert not form.notices and set(given) <= set(form.values), link


def test_visitors_share_one_recomputation(page, monkeypatch):
    may_finish, calls = threading.Event(), []

    def work(in_background):
        calls.append(in_background)
        progress.report("Half way", 0.5)
        may_finish.wait(60)
        return replace(card.load_saved(), version="9.9")

    monkeypatch.setattr(compute, "compute", work)
    first, second = Client("scorecard"), Client("scorecard")
    assert first.parts["notes"][0].startswith("Saved by esncore")
    first.press("Recompute")
    second.press("Recompute")
    while second.send().reply["busy"]["fraction"] != 0.5:
        pass
    may_finish.set()
    for client in (first, second):
        assert client.rest().parts["notes"][0].startswith("Recomputed here by esncore 9.9")
    assert calls == [True]


def test_a_failed_recomputation_says_so_and_can_start_again(page, monkeypatch):
    monkeypatch.setattr(compute, "compute", lambda in_background: 1 / 0)
    client = Client("scorecard").press("Recompute").rest()
    assert "could not be computed" in client.reply["error"] and client.reply["stale"] == []
    assert not client.parts["tools"][0]["disabled"]
