import csv
import io

import pytest

from tests.board.client import Client


def test_a_cell_opens_the_run_that_the_table_has_for_it():
    client = Client("sweep", "preset=best&distortion=scale&n_pairs=2&cells=2&edge=off")
    assert client.reply["notices"] == []
    _, table = client.press("Download CSV").saved()
    rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    (row,) = (r for r in rows if (r["spectral_radius"], r["leak_rate"]) == ("0.1", "1.0"))
    page, _, link = client.act("open", "0,1").reply["open"].partition("?")
    assert client.open(page, link).metric("nrmse") == pytest.approx(float(row["nrmse"]), rel=6e-3)
    assert len(rows) == 4


def test_a_stopped_sweep_goes_on_after_a_reload():
    client = Client("sweep", "cells=2&n_units=10&edge=off&stopped=on")
    assert client.parts["notes"][0].startswith("Best: ")


def test_the_edge_of_stability_is_offered_only_where_it_can_be_drawn():
    def is_offered(link):
        client = Client("sweep", f"{link}&cells=2&n_units=10").set(stopped=True)
        return "edge" in client.controls()

    assert is_offered("experiment=sine")
    assert not is_offered("experiment=sine&y=input_scale")
    assert not is_offered("experiment=forecast")
