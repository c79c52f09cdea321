import pytest

from esncore.data import spectra
from esncore.experiments.stages import clear_cache


@pytest.fixture
def quick_mfcc_inversion(monkeypatch):
    """The drafts' inversion in place of librosa's, which gives the same spectrum in seconds."""
    monkeypatch.setattr(spectra, "mfcc_to_power", spectra.fast_mfcc_to_power)
    yield
    clear_cache()
