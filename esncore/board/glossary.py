"""The field's words, each with its meaning. A page explains those that are on its screen."""

from typing import NamedTuple


class Term(NamedTuple):
    """`pattern` finds the word's forms. Python and JavaScript must both read it, ignoring case."""

    word: str
    pattern: str
    meaning: str


def _term(word: str, meaning: str, pattern: str = "") -> Term:
    return Term(word, rf"\b(?:{pattern or word + 's?'})\b", meaning)


TERMS = (
    _term("Unit", "A simple artificial neuron. It holds one number, its state."),
    _term("Weight", "The strength of one wire, between units or from a unit to the output."),
    _term("Reservoir", "Units that are wired to each other at random, and never trained."),
    _term("Readout", "The learned part: it multiplies each unit by a weight, and adds them up."),
    _term("Echo state network", "A fixed reservoir with a learned readout."),
    _term("Echo state property", "The reservoir forgets how it started, so only the input counts."),
    _term("Washout", "The first steps of a run. They still depend on the start, and are not used."),
    _term("Ridge", "A penalty on large weights in training.", "ridge|regulari[sz]ation"),
    _term("Spectral radius", "How strongly the units feed each other.", "radius"),
    _term("Leak rate", "How fast a unit follows: the share of its state that it replaces.", "leak"),
    _term("tanh", "The S-shaped curve with which a unit squashes its input into −1 to 1."),
    _term("Saturated", "Stuck near −1 or 1, where a unit hardly reacts.", r"saturat\w+"),
    _term("Feature", "A weighted sum of units, which picks out one thing about the input."),
    _term("Invariant", "Unchanged by the distortion.", "invarian(?:t|ce)"),
    _term("Held-out", "Kept out of training, so that the test is fair.", "held.out"),
    _term("NRMSE", "The typical error, as a share of the error of always guessing the average."),
    _term("NMSE", "The squared error, averaged over all the numbers of an answer."),
    _term(
        "PCA",
        "The usual way to shrink data: it keeps the mixtures that vary most.",
        "PCA|principal components?",
    ),
    _term("Linear", "Made only of weighted sums, with no curve in it.", "linear"),
    _term("Eigenvalue", "The factor by which one pattern of activity grows or fades in a step."),
    _term("Lyapunov exponent", "How fast a tiny disturbance grows. Below 0, it fades.", "Lyapunov"),
    _term("Embedding", "Giving each item a place on a map, with similar items close together."),
    _term("t-SNE", "A standard method that lays out such a map."),
    _term("Hidden layer", "The units between the input and the readout."),
    _term("Modality", "One kind of data, such as an image or a position.", "modalit(?:y|ies)"),
    _term("Activation", "The total input that drives a unit."),
    _term("Balancing", "Refitting the input weights, so that each kind of data has a set share."),
    _term("Spectrum", "How loud each frequency in a sound is.", "spectrum|spectra"),
    _term("MFCC", "One of a few numbers that outline a spectrum, as speech recognisers use them."),
    _term("LSD", "Log-spectral distance: how far two spectra are apart. 0 is perfect."),
    _term("dB", "Decibels, the scale of loudness."),
    _term("STOI", "A score of how easy speech is to understand. 1 is perfect."),
    _term("librosa", "A standard audio library, whose method we compare with ours."),
    _term("Seed", "The number that fixes every random draw, so that a run can be repeated."),
)
