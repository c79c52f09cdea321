"""The course teaches each term before it uses it, and a first screen explains its own."""

import re

import pytest

from esncore import experiments
from esncore.board.glossary import TERMS
from esncore.board.page import pages

# The words with which the course teaches each term.
TAUGHT_AS = {
    "Unit": "a unit, a tiny artificial neuron",
    "Weight": "by a number, its weight",
    "Reservoir": "wired at random and never trained: this is the reservoir",
    "Readout": "the readout is learned. It multiplies each unit",
    "Echo state network": "is called an echo state network",
    "Echo state property": "that forgets its start has the echo state property",
    "Washout": "The washout is the time",
    "Ridge": "the ridge is a penalty on large weights",
    "Spectral radius": "The spectral radius sets how strong",
    "Leak rate": "The leak rate is how fast",
    "tanh": "curve called tanh",
    "Saturated": "stuck near either end is saturated",
    "Feature": "A feature is a weighted sum of units",
    "Invariant": "does not change is called invariant",
    "Held-out": "a held-out signal, one that was kept out of training",
    "NRMSE": "(NRMSE) How far off the answer is",
    "NMSE": "Mean squared error of the position",
    "PCA": "PCA, the usual way to shrink data",
    "Lyapunov exponent": "in Lyapunov times. In one of those, chaos makes any small error",
    "t-SNE": "a standard method called t-SNE",
    "Modality": "kinds of data, or modalities",
    "Activation": "The activation is the total input",
    "Balancing": "Balancing gives the image and the position an equal share",
    "Spectrum": "A spectrum says how loud each frequency is",
    "MFCC": "numbers called MFCCs outline it",
    "dB": "in decibels (dB)",
    "LSD": "LSD is the error",
    "STOI": "STOI is how clear the words are",
    "librosa": "librosa is the classic one",
}


def panels(rows):
    for item in rows:
        yield from panels(item) if isinstance(item, list) else [item]


def passages(page, given):
    """The texts of a screen in the order of reading, each with its title."""
    form = page.form(given)
    layout, metrics = page.layout(form, {}), page.experiment(form.values).metrics
    yield f"{layout['heading']['title']} {layout['heading']['summary']}"
    for lead, text, *choices in layout.get("story", ()):
        yield " ".join([lead, text, *(each["label"] for row in choices for each in row)])
    for group in (group for group in layout["controls"] if not group["title"]):
        yield from (f"{each['label']} {each['help']}" for each in group["controls"])
    shown = (metrics[name] for name in page.metrics(form.values))
    yield from (f"{each.label} {each.help}" for each in shown)
    yield from (f"{p.get('title', '')} {p.get('caption', '')}" for p in panels(layout["rows"]))


@pytest.fixture(scope="module")
def course():
    page = pages()["lessons"]
    screens = ({"lesson": name, "explain": on} for name in page.lessons for on in (False, True))
    return [" ".join(text.split()) for given in screens for text in passages(page, given)]


@pytest.mark.parametrize("term", TERMS, ids=lambda term: term.word)
def test_the_first_passage_that_uses_a_term_teaches_it(course, term):
    first = next((text for text in course if re.search(term.pattern, text, re.IGNORECASE)), None)
    if term.word in TAUGHT_AS:
        assert TAUGHT_AS[term.word] in first
    else:
        assert first is None, "teach it there, and add it to TAUGHT_AS"


def test_start_here_teaches_the_fields_own_terms():
    path = [each for each in pages()["lessons"].lessons.values() if each.chapter == "Start here"]
    text = " ".join(" ".join(f"{each.about} {each.explain}".split()) for each in path)
    for word in ("Echo state network", "Echo state property", "Readout", "Washout", "Ridge"):
        assert TAUGHT_AS[word] in text


@pytest.mark.parametrize("name", ["home", *experiments.NAMES])
def test_every_abbreviation_on_a_first_screen_is_in_the_glossary(name):
    text = " ".join(passages(pages()[name], {}))
    for term in TERMS:
        text = re.sub(term.pattern, "", text, flags=re.IGNORECASE)
    assert set(re.findall(r"\b[A-Z]{2,}s?\b", text)) <= {"CSV", "TSV", "WAV", "NPY", "ECG"}
