"""The speech experiment's settings."""

from dataclasses import dataclass
from typing import Annotated

from esncore.data.corpus import EXTENSIONS
from esncore.data.spectra import N_MELS
from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice, File, Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import association_parameters as common
from esncore.experiments.user_file import UserFile

VOICES = {
    "allison": "Woman, English",
    "june": "Woman, French",
    "ivrvoice": "Woman, Russian",
    "carlo": "Man, Italian",
    "librivox": "Man, reading a novel",
    "cards": "Man, naming cards",
}
_WITH_PITCH = {"pitch": (True,)}
_RECURRENT = {"recurrent": (True,)}


@dataclass(frozen=True)
class Settings(BaseSettings):
    clip: Annotated[
        UserFile | None,
        File("Recording", "Speech to test on. It is never trained on.", EXTENSIONS, group="Data"),
    ] = None
    corpus: Annotated[
        UserFile | None,
        File("Corpus", "A folder with a folder for each speaker.", folder=True, group="Data"),
    ] = None
    voice: Annotated[
        str,
        Choice(
            "Test voice",
            "The network learns from the other five. This one plays, unless you bring a recording.",
            VOICES,
            group="Data",
            needs={"corpus": (None,)},
        ),
    ] = "allison"
    n_mfcc: Annotated[
        int,
        Number(
            "MFCCs",
            "How many numbers the network gets for each frame, or 10 ms, of the sound.",
            1,
            N_MELS,
            integer=True,
            group="Data",
        ),
    ] = 13
    pitch: Annotated[
        bool,
        Switch("Add the pitch", "One more number a frame: a voice, not a whisper.", group="Data"),
    ] = False
    pitch_shift: Annotated[
        float,
        Number(
            "Pitch shift",
            "Semitones up or down. It changes only our version of the clip that plays.",
            -12,
            12,
            group="Data",
            needs=_WITH_PITCH,
        ),
    ] = 0.0
    g_spectrum: Annotated[
        float,
        common.share(
            "Spectrum share",
            "How much the spectrum, the loudness of each frequency, drives the units.",
            "g",
        ),
    ] = 0.5
    pitch_share: Annotated[
        float,
        common.share(
            "Pitch share",
            "The pitch's part of what the spectrum leaves. The MFCCs get the rest.",
            needs=_WITH_PITCH,
        ),
    ] = 0.5
    balancing: common.Balancing = True
    n_units: shared.Units = 500
    input_scale: Annotated[float, common.input_scale("Input scale", "spectrum and MFCCs")] = 0.2
    pitch_scale: Annotated[float, common.input_scale("Pitch scale", "pitch", _WITH_PITCH)] = 1.0
    bias_scale: shared.BiasScale = 1.0
    recurrent: Annotated[
        bool,
        Switch("Recurrence", "Feed in the last frame's hidden state too.", group="Recurrence"),
    ] = False
    g_recurrence: Annotated[
        float,
        Number(
            "Recurrent share",
            "The last state's share of the activation. The modalities share the rest.",
            0.01,
            0.9,
            symbol="g(0)",
            group="Recurrence",
            needs={**_RECURRENT, "balancing": (True,)},
        ),
    ] = 0.1
    spectral_radius: Annotated[float, common.of_recurrence(shared.SpectralRadius)] = 0.5
    leak_rate: Annotated[float, common.of_recurrence(shared.LeakRate)] = 1.0
    alpha_spectrum: Annotated[float, common.alpha("spectrum")] = 0.1
    alpha_mfcc: Annotated[float, common.alpha("MFCCs")] = 0.01
    alpha_pitch: Annotated[float, common.alpha("pitch", _WITH_PITCH)] = 10.0
    beta_spectrum: Annotated[float, common.beta("spectrum")] = 0.1
    beta_mfcc: Annotated[float, common.beta("MFCCs")] = 0.1
    beta_pitch: Annotated[float, common.beta("pitch", _WITH_PITCH)] = 1000.0
    beta_recurrence: Annotated[float, common.beta("last state", _RECURRENT)] = 100.0
    rehearsals: common.Rehearsals = 0
    feedback_gain: common.FeedbackGain = 1.0
    match_mfcc: Annotated[
        bool,
        Switch(
            "Match the MFCCs",
            "Bend the recalled spectrum until it has the MFCCs that were given.",
            group="Improvements",
        ),
    ] = False
    training_noise: Annotated[
        float,
        Number(
            "Training noise",
            "Hiss added to the training voices, up to this share of their loudness.",
            0,
            1,
            log=True,
            group="Improvements",
        ),
    ] = 0.0
    seed: shared.Seed = 0
