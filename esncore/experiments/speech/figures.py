"""The speech experiment's figures (Emmerich et al. 2012, Fig. 3 and Table 1)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from esncore.arrays import Array
from esncore.data import spectra
from esncore.data.readers.audio import audio_notes
from esncore.data.readers.limits import MAX_SECONDS
from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.speech.data import corpus, held_out, held_out_speakers
from esncore.experiments.speech.model import PIECE_FRAMES, recall_in_pieces
from esncore.experiments.speech.network import ASSOCIATION, recall_of
from esncore.experiments.speech.network_view import NETWORK
from esncore.experiments.speech.settings import Settings
from esncore.experiments.speech.sound import VERSIONS, clip_level, clip_samples, clip_scores, sound
from esncore.experiments.stages import stage
from esncore.figures import association, colors, parts
from esncore.figures.plot import Figure, Figures, Plot

_TITLES = dict(zip(VERSIONS, ("Original", "True spectrum", "librosa", "Ours"), strict=True))
_LEVELS = (-60, 30)  # dB
_MAX_COLUMNS = 400
_KHZ = spectra.FREQUENCIES / 1000
_FRAME_SECONDS = spectra.HOP / spectra.SAMPLE_RATE


@dataclass(frozen=True)
class View(BaseSettings):
    """What to look at."""

    time: Annotated[float, Number("Time", "The frame to show, in seconds.", 0, MAX_SECONDS)] = 0.3
    lane: Annotated[float, Number("Height", "The marker's height; it picks nothing.", -2, 2)] = 0.0


def notes(s: Settings) -> list[str]:
    if s.clip:
        seconds = len(held_out(s)[0].samples) / spectra.SAMPLE_RATE
        return [
            f"Testing on {s.clip.name}, {seconds:.1f} s, in place of the held-out voice. "
            "The network never trains on it.",
            *audio_notes(s.clip.source()),
        ]
    if s.corpus is None:
        return []
    unseen = len(held_out_speakers(s))
    return [f"Trained on {len(corpus(s).speakers) - unseen} speakers; {unseen} are held out."]


def helps(s: Settings) -> dict[str, str]:
    unequal = "The same for librosa's classic method, which gets only the MFCCs and not the pitch."
    return {"lsd_db_classic": unequal} if s.pitch else {}


def players(s: Settings) -> dict[str, str]:
    numbers = {
        "original": f"{spectra.HOP} samples",
        "true_spectrum": f"{len(_KHZ)} bins",
        "classic": f"{s.n_mfcc} MFCCs",
        "resynthesized": f"{s.n_mfcc} MFCCs" + " + 1 pitch" * s.pitch,
    }
    captions = {}
    for version, title in _TITLES.items():
        lsd, stoi = clip_scores(s, version)
        heard = "too short" if stoi is None else f"{stoi:.2f}"
        captions[version] = f"{title}: {numbers[version]} a frame\nLSD {lsd:.1f} dB, STOI {heard}"
    return captions


def _stride(s: Settings) -> int:
    """A long clip's pictures show one frame in so many."""
    return -(-len(held_out(s)[0].level) // _MAX_COLUMNS)


def spectrograms(s: Settings, view: View) -> Figure:
    traces, axes, labels, stride = [], {}, [], _stride(s)
    for index, (version, title) in enumerate(_TITLES.items()):
        level = clip_level(s, version, stride)
        number, left = str(index + 1) if index else "", index / len(VERSIONS)
        place = {"dx": stride * _FRAME_SECONDS, "dy": _KHZ[1], "xaxis": f"x{number}"}
        traces.append(parts.raster(level.T, *_LEVELS, colors.LEVEL_SCALE, zsmooth="fast", **place))
        span = (0, len(level) * place["dx"])
        axes[f"xaxis{number}"] = parts.axis("Seconds", span, domain=[left, left + 0.235])
        labels.append(parts.label(title, left, 1, xanchor="left", yanchor="bottom"))
    y = parts.axis("kHz", (0, _KHZ[-1]))
    return parts.figure(traces, axes.pop("xaxis"), y, annotations=labels, **axes)


def waveforms(s: Settings, view: View) -> Figure:
    original, ours = clip_samples(s, "original"), clip_samples(s, "resynthesized")
    seconds, peak = np.arange(len(original)) / spectra.SAMPLE_RATE, np.abs(original).max()
    traces = [
        parts.line(original / peak + 1, "Original", colors.TRUTH, x=seconds, width=1),
        parts.line(np.clip(ours / peak, -1, 1) - 1, "Ours", colors.OURS, x=seconds, width=1),
    ]
    x = parts.axis("Seconds", (0, seconds[-1]))
    return parts.figure(traces, x, parts.picture_axis(range=[-2, 2]))


def _frame(s: Settings, view: View) -> int:
    return min(round(view.time / _FRAME_SECONDS), len(held_out(s)[0].level) - 1)


def frame_spectrum(s: Settings, view: View) -> Figure:
    def level(version: str) -> Array:
        return np.asarray(clip_level(s, version, 1)[_frame(s, view)])

    traces = [
        parts.line(level("original"), "True", colors.TRUTH, x=_KHZ),
        parts.line(level("classic"), "librosa", colors.PCA, x=_KHZ, width=1.2),
        parts.line(level("resynthesized"), "Ours", colors.OURS, x=_KHZ, compare=True),
    ]
    return parts.figure(
        traces, parts.axis("kHz", (0, _KHZ[-1])), parts.axis("dB", including=_LEVELS)
    )


@stage
def _recalled_mfcc(s: Settings, start: int, n_frames: int) -> Array:
    """The normalised MFCCs that are recalled for a stretch of the clip."""
    clip = {name: [xs[0][start:][:n_frames]] for name, xs in ASSOCIATION.held_out(s).items()}
    recall = recall_in_pieces(ASSOCIATION.network_for(s, "mfcc"), clip, "mfcc")
    return np.asarray(recall.estimates["mfcc"])


def frame_mfcc(s: Settings, view: View) -> Figure:
    frame = _frame(s, view)
    truth = ASSOCIATION.held_out(s)["mfcc"][0][frame]
    n_frames = PIECE_FRAMES if s.recurrent else 1  # only recurrence needs the earlier frames
    estimate = _recalled_mfcc(s, frame - frame % n_frames, n_frames)[frame % n_frames]
    traces = [
        parts.line(truth, "True", colors.TRUTH, width=3, mode="lines+markers"),
        parts.line(estimate, "Ours", colors.OURS, mode="lines+markers", compare=True),
    ]
    x = parts.axis("Coefficient", (-0.5, s.n_mfcc - 0.5))
    return parts.figure(traces, x, parts.axis("Normalised", including=(-3, 3)))


def shares(s: Settings, view: View) -> Figure:
    return association.shares(ASSOCIATION.network_for(s, "mfcc"))


def errors(s: Settings, view: View) -> Figure:
    return association.errors(ASSOCIATION.all_errors(s))


def residuals(s: Settings, view: View) -> Figure:
    curves = {
        f"Recall of the {what}": recall_of(s, name).residuals.max(axis=1)
        for name, what in ASSOCIATION.recalled.items()
    }
    return association.residuals(curves, ASSOCIATION.network_for(s, "mfcc"))


PLOTS = {
    "network": NETWORK,
    "spectrograms": Plot(
        "Four ways to the same sentence",
        "Bright is loud. The true spectrum is the best that a method can reach, and librosa is the "
        "classic one. LSD is the error, and STOI is how clear the words are, up to 1.",
        spectrograms,
        playhead=True,
        height=360,
    ),
    "waveforms": Plot(
        "Drag along the sound",
        "The original, and the sound made from the recalled spectra. The marker picks a frame.",
        waveforms,
        height=200,
        pointer=("time", "lane"),
    ),
    "frame_spectrum": Plot(
        "The frame's spectrum, recalled",
        "The ripple is the voice's pitch. A few MFCCs do not hold it, so it takes Add the pitch.",
        frame_spectrum,
        height=250,
    ),
    "frame_mfcc": Plot(
        "The frame's MFCCs, recalled",
        "Coefficient 0 is the loudness; the others outline the spectrum ever more finely.",
        frame_mfcc,
        height=250,
    ),
    "shares": Plot("Share of the activation", association.SHARES_CAPTION, shares),
    "errors": Plot("Training and held-out error", association.ERRORS_CAPTION, errors),
    "residuals": Plot("Settling, in the slowest frame", association.RESIDUALS_CAPTION, residuals),
}
FIGURES = Figures(PLOTS, View, notes=notes, helps=helps, players=players, sound=sound)
