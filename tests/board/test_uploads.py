"""A result belongs to its file, and so do the settings that describe the file."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from esncore.experiments import signal, stages
from esncore.experiments.user_file import UserFile
from esncore.export.files import wav_bytes
from tests.board.client import Client
from tests.driving import wave_csv

FILES = {"one.csv": wave_csv("p"), "two.csv": wave_csv("q", period=3), "words.csv": b"a\nb\nc\n"}


def test_a_refused_file_leaves_the_last_result_marked_as_old():
    client = Client("signal").upload("one.csv", FILES["one.csv"])
    client.upload("words.csv", FILES["words.csv"])
    assert "words.csv" in client.reply["error"]
    assert {"readings", "notes", "figure:signals"} <= set(client.reply["stale"])
    assert client.set(file=None).reply["stale"] == []
    assert client.visitor.uploads == {}


def test_a_link_asks_for_its_file_and_keeps_its_settings_until_that_comes():
    owner = Client("signal").upload("one.csv", FILES["one.csv"]).set(column=["p"], missing="-9")
    other = Client("signal", owner.link)
    assert "'one.csv'" in other.reply["error"] and "readings" not in other.parts
    other.set(strength=0.5).upload("one.csv", FILES["one.csv"])
    assert other.parts["readings"] == owner.set(strength=0.5).parts["readings"]
    assert other.link == owner.link


def test_a_link_cannot_name_a_file_on_the_server():
    assert "upload" in Client("signal", f"file={__file__}").reply["error"]
    assert "corpus" not in Client("speech", "corpus=/&tab=errors&n_units=20").values


def test_columns_in_a_link_are_for_the_first_upload_but_the_examples_are_not():
    client = Client("signal", "column=p&missing=-9").upload("one.csv", FILES["one.csv"])
    assert (client.values["column"], client.values["missing"]) == (["p"], "-9")
    client = Client("signal", "example=lorenz&column=x").upload("one.csv", FILES["one.csv"])
    assert (client.values["column"], client.reply["error"]) == ([], "")


def test_a_sweep_takes_the_upload_of_the_experiments_page():
    client = Client("signal").upload("one.csv", FILES["one.csv"]).set(column=["p"])
    file = client.values["file"]
    client.open("sweep", "experiment=signal&cells=2&edge=off")
    assert (client.values["file"], client.values["column"]) == (file, ["p"])
    assert client.open("signal", client.act("open", "0,0").reply["open"].partition("?")[2])
    assert (client.values["file"], client.reply["error"]) == (file, "")


class Visit(RuleBasedStateMachine):
    """Any order of uploads, refusals, changes, pins, tabs and lost connections."""

    def __init__(self):
        super().__init__()
        self.client, self.file, self.is_lost = (
            Client("signal", "n_units=10&method=paper"),
            None,
            False,
        )

    def assert_starts_afresh(self):
        values = self.client.values
        assert (values["column"], values["pin"]) == ([], "")

    @rule(name=st.sampled_from(list(FILES)))
    def upload(self, name):
        before = self.client.values
        self.client.upload(name, FILES[name])
        if name == self.file:
            assert self.client.values == before
        elif self.file:
            self.assert_starts_afresh()
            assert self.client.values["decimal"] == "auto"
        self.file, self.is_lost = name, False

    @precondition(lambda self: self.file)
    @rule()
    def remove(self):
        self.client.set(file=None)
        self.file, self.is_lost = None, False
        self.assert_starts_afresh()

    @precondition(lambda self: not self.file)
    @rule()
    def other_example(self):
        self.client.set(example="lorenz" if self.client.values["example"] != "lorenz" else None)
        self.assert_starts_afresh()

    @rule()
    def pick_a_column(self):
        if (control := self.client.controls().get("column")) and control["options"]:
            self.client.set(column=control["options"][-1:])

    @rule(change=st.sampled_from([("strength", 0.5), ("decimal", "point"), ("decimal", "comma")]))
    def change(self, change):
        self.client.set(**dict([change]))

    @rule(label=st.sampled_from(["Pin as A", "Data", "Features", "Overview"]))
    def press(self, label):
        self.client.press(label)

    @rule()
    def lose_the_connection(self):
        before = self.client.values
        assert self.client.reconnect().values == before
        self.is_lost = bool(self.file)

    @invariant()
    def shows_the_current_run_or_marks_what_it_shows(self):
        client = self.client
        computed = {name for name in client.parts if name.startswith(("figure:", "readings"))}
        if client.reply["error"]:
            assert computed <= set(client.reply["stale"])
            assert not self.is_lost or repr(self.file) in client.reply["error"]
            return
        assert not self.is_lost and not client.reply["stale"]
        names = signal.Settings.parameters().keys() - {"file", "pair"}
        file = self.file and UserFile.from_bytes(self.file, FILES[self.file])
        expected = signal.run(signal.Settings(file=file, **{n: client.values[n] for n in names}))
        assert client.metric("nrmse") == pytest.approx(expected.metrics["nrmse"], rel=6e-3)
        assert not self.file or self.file in client.parts["notes"][0]


TestVisit = Visit.TestCase
TestVisit.settings = settings(
    max_examples=25, stateful_step_count=12, derandomize=True, deadline=None, database=None
)


def test_a_file_for_which_the_server_has_no_room_changes_nothing():
    client = Client("signal", "strength=0.5").upload("one.csv", None)
    assert "no room" in str(client.reply["dialog"]) and client.link == "strength=0.5"


def test_nothing_of_an_upload_outlasts_its_visitor():
    client = Client("signal").upload("private.csv", FILES["one.csv"])
    assert "private.csv" in str(list(stages._cache))
    client.visitor.leave()
    assert "private.csv" not in str(list(stages._cache)) and not client.visitor.uploads


def test_a_stage_that_ends_after_its_file_was_dropped_is_not_kept():
    file = UserFile.from_bytes("late.csv", b"1")
    stages.stage(lambda s: stages.forget(s.file))(signal.Settings(file=file))
    assert "late.csv" not in str(list(stages._cache))


def test_a_files_own_controls_wait_for_a_file():
    client = Client("signal")
    assert "decimal" not in client.controls()
    assert "decimal" in client.upload("one.csv", FILES["one.csv"]).controls()


def test_the_second_recording_goes_with_the_first():
    client = Client("signal").upload("one.csv", FILES["one.csv"])
    client.upload("other.csv", wave_csv("p", period=4), "pair").set(file=None)
    assert (client.values["pair"], client.reply["error"]) == (None, "")


def test_a_link_says_so_when_it_is_given_other_data_under_the_same_name():
    link = Client("signal").upload("one.csv", FILES["one.csv"]).link
    assert Client("signal", link).upload("one.csv", FILES["one.csv"]).reply["notices"] == []
    assert (
        "differs" in Client("signal", link).upload("one.csv", FILES["two.csv"]).reply["notices"][0]
    )


@pytest.mark.filterwarnings("ignore:The file is cut short")
@pytest.mark.parametrize(("page", "setting"), [("signal", "file"), ("speech", "clip")])
def test_a_recording_that_is_cut_short_is_read_and_says_so(page, setting):
    whole = wav_bytes(np.random.default_rng(0).uniform(-0.5, 0.5, 64_000))
    client = Client(page, "n_units=20").upload("cut.wav", whole[: len(whole) // 2], setting)
    assert "cut short, to 50%" in " ".join(client.parts["notes"])
