"""The studies, in the papers' order, with how often each is run."""

from esncore.experiments.digits import claims as digits
from esncore.experiments.digits import module_claims
from esncore.experiments.embedding import claims as embedding
from esncore.experiments.sine import claims as sine
from esncore.experiments.speech import claims as speech
from esncore.experiments.speech.settings import VOICES
from esncore.scorecard.study import Study

SAKENAS = "Šakėnas 2010: distortion-invariant features"
EMMERICH = "Emmerich, Reinhart and Steil 2012: hidden state association"
_RECALL = {"rehearsals": "rehearsed readouts", "feedback_gain": "damped feedback"}

STUDIES = (
    Study(
        SAKENAS,
        "The sine",
        "sine",
        sine.MEASURES,
        sine.CLAIMS,
        n_seeds=10,
        extensions={"n_pairs": "several training pairs", "pair_lag": "lagged pairs"},
    ),
    Study(
        SAKENAS,
        "Shifted digits",
        "digits",
        (*digits.MEASURES, *module_claims.MEASURES),
        (*digits.CLAIMS, *module_claims.CLAIMS),
        n_seeds=5,
    ),
    Study(
        EMMERICH,
        "Digits and their map",
        "embedding",
        embedding.MEASURES,
        embedding.CLAIMS,
        n_seeds=5,
        paper_seeds=100,
        extensions={
            **_RECALL,
            "standardize": "standardized inputs",
            "n_directions": "principal directions",
            "clip": "clipping",
        },
    ),
    Study(
        EMMERICH,
        "Speech",
        "speech",
        speech.MEASURES,
        speech.CLAIMS,
        n_seeds=len(VOICES),
        paper_seeds=10,
        n_splits=len(VOICES),
        paper_splits=5,
        extensions={
            **_RECALL,
            "pitch": "the pitch as an input",
            "match_mfcc": "MFCC matching",
            "training_noise": "training noise",
        },
    ),
)
