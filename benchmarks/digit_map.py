"""Where digits land on the map, before and after feedback: `python -m benchmarks.digit_map`.

Each number is the median of seeds 0 to 4. The first 2000 USPS digits stand in for drawings by
other hands.
"""

import numpy as np
from scipy import ndimage

from esncore.data.digits import load_mnist_map, load_usps
from esncore.experiments.embedding import EXPERIMENT
from esncore.experiments.embedding.data import HELD_OUT, class_at
from esncore.experiments.embedding.network import network
from esncore.metrics import nmse

N_USPS = 2000


def usps_as_mnist(image):
    """16 × 16 pixels -> 784: enlarged to 20 × 20, and centred on the centre of mass."""
    padded = np.pad(ndimage.zoom(image, 20 / 16, order=1), 4)
    return ndimage.shift(padded, 14 - np.array(ndimage.center_of_mass(padded)), order=1).ravel()


def scores(model, usps, usps_labels):
    """A row for the first pass and one for settled recall."""
    images, labels, positions = (each[HELD_OUT] for each in load_mnist_map())
    cues = {"image": images}, {"position": positions}, {"image": usps}
    recalls = [model.recall(cue, keep_path=False) for cue in cues]
    for stage in ("first_estimates", "estimates"):
        placed, drawn, others = (getattr(recall, stage) for recall in recalls)
        yield [
            nmse(positions, placed["position"]),
            nmse(images, drawn["image"]),
            np.mean(class_at(placed["position"]) == labels),
            np.mean(class_at(others["position"]) == usps_labels),
        ]


def main():
    images, labels = (each[:N_USPS] for each in load_usps())
    usps = np.stack([usps_as_mnist(image) for image in images])
    print("| Preset | Recall | Map NMSE | Image NMSE | Own class | Own class, USPS |")
    print("|---" * 6 + "|")
    for preset in ("paper", "best"):
        models = (network(EXPERIMENT.settings(preset, seed=seed)) for seed in range(5))
        rows = np.median([list(scores(model, usps, labels)) for model in models], axis=0)
        for stage, row in zip(("first pass", "settled"), rows, strict=True):
            print("| `{}` | {} | {:.4f} | {:.4f} | {:.1%} | {:.1%} |".format(preset, stage, *row))


if __name__ == "__main__":
    main()
