"""Following the advice of each diagnosis of embedding, speech and table improves its complaint."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from esncore import experiments
from esncore.experiments.embedding.network import ASSOCIATION as EMBEDDING
from esncore.experiments.shared.diagnoses import saturated_share
from esncore.experiments.speech.network import ASSOCIATION as SPEECH
from esncore.experiments.table.experiment import ASSOCIATION as TABLE
from esncore.experiments.user_file import UserFile
from esncore.paths import ASSETS

X, NOISE = np.random.default_rng(0).uniform(-1, 1, (2, 400))
ASSOCIATIONS = {"embedding": EMBEDDING, "speech": SPEECH, "table": TABLE}
SMALL = {"embedding": {"n_units": 150}, "speech": {"n_units": 80, "voice": "cards"}, "table": {}}


def csv(**columns):
    return UserFile.from_bytes("data.csv", pd.DataFrame(columns).to_csv(index=False).encode())


UNRELATED = csv(x=X[:60], y=NOISE[:60])
TERMS = np.random.default_rng(0).normal(size=(12, 60))
WIDE = csv(**{f"c{i}": x for i, x in enumerate(TERMS)}, sum=TERMS[:4].sum(axis=0) + NOISE[:60])
CASES = [
    ("embedding", "drowned_out", "balancing", {"balancing": False}),
    ("embedding", "drowned_out", "g_image", {"g_image": 0.02}),
    ("embedding", "drowned_out", "label_share", {"label": True, "label_share": 0}),
    ("embedding", "drowned_out", "beta_image", {"beta_image": 1e5}),
    ("embedding", "saturated", "position_scale", {"position_scale": 100}),
    ("embedding", "saturated", "label_scale", {"label": True, "label_scale": 100}),
    ("embedding", "diverging", "alpha_image", {"image_scale": 10}),
    ("embedding", "diverging", "steady_label", {"label": True, "steady_label": False}),
    ("embedding", "not_settled", "g_image", {"g_image": 0.9}),
    (
        "embedding",
        "not_settled",
        "feedback_gain",
        {"preset": "best", "feedback_gain": 1, "population_code": False, "g_image": 0.2},
    ),
    ("embedding", "worse_than_mean", "balancing", {"balancing": False}),
    ("embedding", "worse_than_mean", "g_image", {"g_image": 1}),
    ("embedding", "overfitting", "alpha_position", {"label": True, "steady_label": False}),
    ("speech", "diverging", "balancing", {"balancing": False}),
    ("speech", "drowned_out", "g_spectrum", {"g_spectrum": 0.02}),
    ("speech", "drowned_out", "pitch_share", {"pitch": True, "pitch_share": 0.99}),
    ("speech", "saturated", "input_scale", {"input_scale": 100}),
    ("speech", "saturated", "pitch_scale", {"pitch": True, "pitch_scale": 100}),
    ("speech", "not_settled", "g_spectrum", {"g_spectrum": 0.97}),
    (
        "speech",
        "worse_than_mean",
        "pitch_share",
        {"pitch": True, "pitch_share": 0.99, "n_units": 150},
    ),
    (
        "speech",
        "overfitting",
        "alpha_mfcc",
        {
            "n_units": 300,
            "input_scale": 10,
            "rehearsals": 1,
            "feedback_gain": 0.1,
            "corpus": "tiny",
        },
    ),
    ("table", "drowned_out", "balance", {"balance": 0.01}),
    ("table", "saturated", "input_scale", {"input_scale": 10}),
    ("table", "not_settled", "input_scale", {"input_scale": 10}),
    ("table", "diverging", "alpha", {"file": UNRELATED, "alpha": 0.1, "input_scale": 3}),
    ("table", "overfitting", "alpha", {"file": WIDE, "group_b": "sum", "alpha": 0.1}),
]


@pytest.fixture
def corpus(tmp_path):
    samples, rate = soundfile.read(ASSETS / "speech" / "allison" / "invalid.flac")
    for number in range(3):
        (tmp_path / f"s{number}").mkdir()
        soundfile.write(tmp_path / f"s{number}" / "a.wav", samples[number * rate :][:rate], rate)
    return tmp_path


def diagnosis(name, s, code):
    return next((d for d in experiments.get(name).diagnose(s) if d.code == code), None)


def followed(s, found):
    """The settings after doing what the message says."""
    advice, value = found.message.rpartition(":")[2], getattr(s, found.control)
    assert s.parameters()[found.control].label.lower() in advice.lower()
    assert s.matters(found.control)
    if "switch" in advice:
        value = True
    elif named := re.search(r"(?:to|towards) ([\d.]+)\.$", advice):
        value = float(named[1])
    else:
        value *= 100 if "hundredfold" in advice else 10 if "raise" in advice else 0.1
    return replace(s, **{found.control: value})


def complaint(association, s, found):
    """The size of what the diagnosis complains of."""
    network, errors = association.network(s), association.all_errors(s)
    if found.code == "drowned_out":
        return 1 / (min(network.shares_.values()) + 1e-9)
    if found.code == "saturated":
        return saturated_share(np.vstack(network.transform(association.training_sample(s))))
    if found.code == "overfitting":
        return max(each.held_out / each.training for each in errors.values())
    (name,) = (
        n for n, words in association.recalled.items() if f"of the {words} " in found.message
    )
    if found.code == "not_settled":
        return np.mean(~association.held_out_recall(s, name).sample_settled)
    return errors[name].held_out


@pytest.mark.parametrize(("name", "code", "control", "changes"), CASES)
def test_the_advice_improves_the_complaint(name, code, control, changes, corpus):
    changes = SMALL[name] | changes | ({"corpus": corpus} if "corpus" in changes else {})
    s = experiments.get(name).settings(**changes)
    found = diagnosis(name, s, code)
    assert found.control == control
    before, after = (complaint(ASSOCIATIONS[name], x, found) for x in (s, followed(s, found)))
    assert after < 0.99 * before


def test_speech_without_balancing_is_told_to_switch_it_on():
    s = experiments.get("speech").settings(balancing=False, voice="cards")
    assert {d.control for d in experiments.get("speech").diagnose(s)} == {"balancing"}


def test_a_file_that_is_left_out_of_a_corpus_is_used_once_it_is_moved(corpus):
    (corpus / "loose.wav").write_bytes((corpus / "s0" / "a.wav").read_bytes())
    settings = experiments.get("speech").settings
    assert diagnosis("speech", settings(corpus=corpus, n_units=20), "left_out")
    (corpus / "loose.wav").rename(corpus / "s1" / "loose.wav")
    assert not diagnosis("speech", settings(corpus=corpus, n_units=20), "left_out")


@pytest.mark.parametrize(("code", "every"), [("outlier", 400), ("unnamed_marker", 20)])
def test_a_marker_that_is_entered_as_the_missing_value_spoils_nothing(code, every):
    file = csv(x=X, y=np.where(np.arange(400) % every == 1, -999, X**3))
    s = experiments.get("table").settings(file=file, n_units=50)
    assert diagnosis("table", s, code).control == "missing"
    result = experiments.get("table").run(replace(s, missing="-999"))
    assert not result.diagnoses
    assert result.metrics["error_b"] < 0.1


def test_unrelated_columns_are_told_to_give_way_to_related_ones():
    file = csv(x=X[:60], y=NOISE[:60], z=X[:60] ** 3)
    s = experiments.get("table").settings(file=file, group_a="x", group_b="y")
    assert diagnosis("table", s, "worse_than_mean").control == "group_b"
    assert not experiments.get("table").diagnose(replace(s, group_b="z"))


def test_rows_that_are_merely_sorted_show_their_association_when_held_out_at_random():
    x = np.sort(X) + 0.002 * NOISE
    s = experiments.get("table").settings(file=csv(x=x, y=x + 0.1 * np.sin(40 * x)), n_units=50)
    assert diagnosis("table", s, "no_evidence").control == "split"
    result = experiments.get("table").run(replace(s, split="random"))
    assert not result.diagnoses
    assert max(result.metrics.values()) < 0.3
