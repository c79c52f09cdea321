"""`esncore.show` from Python's side, with no browser."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import esncore
from esncore.experiments import signal, sine

WAVE = np.sin(np.arange(600) / 5)


def tell(page, kind, **fields):
    """What the kernel sends in answer to a view's message."""
    sent = []
    page.send = lambda content, buffers=(): sent.append((content, buffers))
    page._receive(page, {"kind": kind, **fields}, [])
    return sent


def test_settings_and_result_are_those_of_a_plain_run():
    page = esncore.show("sine", leak_rate=0.123456789012, distortion="scale", tab="features")
    settings = sine.Settings(leak_rate=0.123456789012, distortion="scale")
    assert page.settings == settings and page.result == sine.run(settings)
    page.update(preset="best", leak_rate=None)
    assert page.settings == sine.EXPERIMENT.settings("best", distortion="scale")


@pytest.mark.parametrize("data", [WAVE, pd.DataFrame({"level": WAVE})], ids=["array", "frame"])
def test_data_in_memory_is_the_pages_file(data):
    assert esncore.show("signal", data).result == signal.run(signal.Settings(file=data))
    assert esncore.show("signal", file=data).settings == signal.Settings(file=data)


def test_new_data_drops_the_old_columns():
    page = esncore.show("signal", pd.DataFrame({"a": WAVE, "b": WAVE}), column=["b"])
    assert page.settings.column == ("b",)
    page.update(pd.DataFrame({"c": WAVE}))
    assert page.settings.column == ()


def test_a_sweep_takes_its_experiments_settings():
    assert esncore.show("sweep", experiment="dynamics", n_units=20).settings.n_units == 20


@pytest.mark.parametrize(
    ("page", "arguments", "sentence"),
    [
        ("cosine", {}, "no page 'cosine'"),
        ("sine", {"leak": 1}, "no setting 'leak'"),
        ("sine", {"leak_rate": 7}, "leak_rate must be"),
        ("sine", {"data": WAVE}, "takes no data"),
        ("signal", {"data": "nowhere.csv"}, "no file 'nowhere.csv'"),
    ],
)
def test_a_mistake_gets_a_sentence(page, arguments, sentence):
    with pytest.raises(ValueError, match=sentence):
        esncore.show(page, **arguments)


def test_a_link_opens_in_place_and_back_returns():
    page = esncore.show("sine", leak_rate=0.3)
    tell(page, "open", href="dynamics?n_units=20")
    assert (page._page, page._previous_page, page.settings.n_units) == ("dynamics", "sine", 20)
    tell(page, "back")
    assert (page._page, page._previous_page, page.settings.leak_rate) == ("sine", "", 0.3)


def test_a_view_with_an_old_link_gets_the_kernels_values():
    page = esncore.show("sine", leak_rate=0.3)
    request = {"page": "sine", "link": "leak_rate=0.9", "changes": {"seed": 2}}
    ((news, (reply,)),) = tell(page, "ask", id="1", request=request)
    assert news == {"id": "1", "link": json.loads(reply)["link"]}
    assert (page.settings.leak_rate, page.settings.seed) == (0.3, 2)
    tell(page, "leave")
    assert page._visitor.pages["sine"].job is None and page.settings.seed == 2


def test_without_anywidget_only_the_call_fails_and_says_what_to_install():
    code = "import sys; sys.modules['anywidget'] = None; from esncore import show; show()"
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install anywidget" in failed.stderr.splitlines()[-1]
