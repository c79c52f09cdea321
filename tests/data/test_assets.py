import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from esncore.data import read_audio
from esncore.data.digits import load_mnist_map, load_usps
from esncore.paths import ASSETS


@pytest.mark.parametrize(
    ("load", "shape"), [(load_usps, (11000, 16, 16)), (load_mnist_map, (2000, 784))]
)
def test_digits_are_balanced_distinct_and_read_only(load, shape):
    images, labels = load()[:2]
    assert (images.shape, images.dtype, images.min(), images.max()) == (shape, np.float32, 0, 1)
    assert (np.sort(labels.reshape(-1, 100)) == np.arange(100) // 10).all()
    assert not images.flags.writeable
    flat = images.reshape(len(images), -1)
    classifier = KNeighborsClassifier(1).fit(flat[:1000], labels[:1000])
    assert classifier.score(flat[1000:1300], labels[1000:1300]) > 0.8


def test_usps_is_upright():
    images, labels = load_usps()
    ink_by_row = images[labels == 7].mean(axis=(0, 2))
    assert ink_by_row[:5].sum() > 1.5 * ink_by_row[-5:].sum()


def test_the_map_belongs_to_its_images():
    _, labels, positions = load_mnist_map()
    np.testing.assert_allclose([positions.min(axis=0), positions.max(axis=0)], [[-1, -1], [1, 1]])
    classifier = KNeighborsClassifier().fit(positions[:1500], labels[:1500])
    assert classifier.score(positions[1500:], labels[1500:]) > 0.8


def test_every_voice_is_credited_and_has_sentences():
    voices = list((ASSETS / "speech").iterdir())
    assert len(voices) >= 6
    for voice in voices:
        assert f"`{voice.name}`" in (ASSETS / "NOTICE.md").read_text(encoding="utf-8")
        assert all(2 <= len(read_audio(clip)) / 16_000 <= 6 for clip in voice.iterdir())


def test_the_assets_stay_small():
    assert sum(file.stat().st_size for file in ASSETS.rglob("*") if file.is_file()) < 6e6
