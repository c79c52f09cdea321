"""The speech experiment's recordings, split by speaker, and the modalities made from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data import spectra
from esncore.data.corpus import Corpus, read_corpus, read_speech
from esncore.data.pitch import level_to_pitch
from esncore.experiments.parameters import SettingError
from esncore.experiments.speech.model import network_inputs, with_pitch_comb
from esncore.experiments.speech.settings import Settings
from esncore.experiments.stages import stage
from esncore.numerics.seeding import stream
from esncore.paths import ASSETS

HELD_OUT_SHARE = 14 / 58  # as in the paper


@dataclass(frozen=True)
class Utterance:
    """Samples (T,) and, for each frame, the spectrum in dB, all 40 MFCCs and the pitch in Hz."""

    samples: Array
    level: Array
    mfcc: Array
    pitch: Array

    @classmethod
    def of(cls, samples: Array) -> Self:
        progress.report("Computing spectra")
        power = spectra.power_spectrum(samples)
        level = spectra.power_to_db(power)
        return cls(samples, level, spectra.power_to_mfcc(power), level_to_pitch(level))

    def every(self, stride: int) -> Self:
        """One frame in `stride`, with all the samples."""
        frames = slice(None, None, stride)
        return type(self)(self.samples, self.level[frames], self.mfcc[frames], self.pitch[frames])


@dataclass(frozen=True)
class TrainingSet:
    """Each modality's utterances, less `mean` and over `scale`: variance 1 on average."""

    modalities: dict[str, list[Array]]
    mean: dict[str, Array]
    scale: dict[str, Array]


def raw_modalities(utterances: Iterable[Utterance]) -> dict[str, list[Array]]:
    listed = list(utterances)
    return {
        "spectrum": [each.level for each in listed],
        "mfcc": [each.mfcc for each in listed],
        "pitch": [each.pitch for each in listed],
    }


def in_use(s: Settings, modalities: Mapping[str, Any]) -> dict[str, Any]:
    """Only the first MFCCs, and the pitch only if it is on. Each is one array or a list."""
    mfcc, count = modalities["mfcc"], s.n_mfcc
    first = [x[:, :count] for x in mfcc] if isinstance(mfcc, list) else mfcc[:count]
    pitch = {"pitch": modalities["pitch"]} if s.pitch else {}
    return {"spectrum": modalities["spectrum"], "mfcc": first, **pitch}


def _folder(s: Settings) -> Path:
    return Path(s.corpus.name) if s.corpus else ASSETS / "speech"


@stage
def corpus(s: Settings) -> Corpus:
    return read_corpus(_folder(s))


def _clip_speaker(s: Settings) -> str | None:
    """Whose folder the clip is in, if it is one of the corpus's own files."""
    if s.clip is None or not isinstance(s.clip.content, Path):
        return None
    folders = {parent.resolve() for parent in s.clip.content.absolute().parents}
    return next((n for n in corpus(s).speakers if (_folder(s) / n).resolve() in folders), None)


def held_out_speakers(s: Settings) -> list[str]:
    """The chosen one of the shipped voices, or a random 14 in 58 with the clip's speaker."""
    if s.corpus is None:
        return [s.voice]
    names = list(corpus(s).speakers)
    count = max(1, round(HELD_OUT_SHARE * len(names)))
    shuffled = [names[i] for i in stream(s.seed, "speakers").permutation(len(names))]
    own = _clip_speaker(s)
    return sorted(shuffled, key=lambda name: name != own)[:count]


def training_set(s: Settings) -> TrainingSet:
    whole = _whole_training_set(s)
    return TrainingSet(*(in_use(s, part) for part in (whole.modalities, whole.mean, whole.scale)))


@stage
def _whole_training_set(s: Settings) -> TrainingSet:
    """With all the MFCCs and the pitch, so that a change of either computes no spectra."""
    unseen = held_out_speakers(s)
    speakers = [clips for name, clips in corpus(s).speakers.items() if name not in unseen]
    recordings = [samples for clips in speakers for samples in clips]
    raw = raw_modalities(map(Utterance.of, recordings))
    mean, scale = {}, {}
    for name, values in with_pitch_comb(raw).items():
        frames = np.concatenate(values)
        variance = frames.var(axis=0)
        # The bins of a spectrum share one unit, while each MFCC has its own size.
        scale[name] = np.sqrt(variance if name == "mfcc" else variance.mean()) + 1e-6
        mean[name] = frames.mean(axis=0)
    if s.training_noise:  # added only now, so that it leaves the unit of the errors alone
        rng, most = stream(s.seed, "training noise"), s.training_noise * spectra.LOUDNESS
        noisy = (
            x + most * rng.random() * rng.standard_normal(len(x), np.float32) for x in recordings
        )
        raw = raw_modalities(map(Utterance.of, noisy))
    return TrainingSet(network_inputs(raw, mean, scale), mean, scale)


@stage
def held_out(s: Settings) -> list[Utterance]:
    """The user's clip if there is one, else the held-out speakers. The first is what plays."""
    if s.clip:
        if (own := _clip_speaker(s)) and own not in held_out_speakers(s):
            raise SettingError(f"That clip is one of a training voice's; set voice to {own}.")
        return [Utterance.of(read_speech(s.clip.source(), Path(s.clip.name).name))]
    return [Utterance.of(x) for name in held_out_speakers(s) for x in corpus(s).speakers[name]]


def held_out_inputs(s: Settings) -> dict[str, list[Array]]:
    return in_use(s, _whole_held_out_inputs(s))


@stage
def _whole_held_out_inputs(s: Settings) -> dict[str, list[Array]]:
    trained = _whole_training_set(s)
    return network_inputs(raw_modalities(held_out(s)), trained.mean, trained.scale)
