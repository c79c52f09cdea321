"""Fits the readouts by ridge regression, on the paper's states or on those that recall visits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, pairwise
from operator import add

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.models.association.layer import first_rows
from esncore.models.association.options import listed
from esncore.models.association.recall import ANY_CUE, Network, Readout, close_loop
from esncore.models.association.ridge import Sums, cross_validated_alphas

Rows = Mapping[str, Array]

N_FOLDS = 4
N_RUNS = 128
BATCH_ROWS = 4096
ALL_CUES_UP_TO = 4  # modalities; with more, only the cues with one gap get their own readouts
DRAWN_CUES = 60
DRAWN_SHARE = 0.25  # of the samples, for each drawn cue

Cue = tuple[str, ...]  # the modalities that are given
Group = tuple[str, tuple[str, ...]]  # a route, and modalities that are fitted on the same states


@dataclass(frozen=True)
class Batch:
    """Some whole sequences or rows of the training data, and what is learned from them."""

    rows: Array
    lengths: Array
    given: Cue
    groups: list[Group]


def fit_readouts(
    network: Network,
    encoded: Rows,
    lengths: Array | None,
    alphas: Mapping[str, float | None],
    rehearsals: int,
    rng: np.random.Generator,
) -> tuple[Network, dict[str, dict[str, float]]]:
    """The network with readouts, and their alphas by route. An alpha of None is cross-validated.

    With no rehearsals every modality drives the network, as in the paper. Otherwise round r
    adds the states of pass r of recall, and a readout learns only where its modality is missing.
    Random other samples are added to the feedback as noise, so that no readout relies on it.
    """
    names, n_rows = tuple(encoded), len(next(iter(encoded.values())))
    if network.layer.recurrent is None:
        lengths = np.ones(n_rows, int)
    elif lengths is None:
        lengths = np.array([n_rows])
    lessons = _lessons(names, rng) if rehearsals else [(names, [(ANY_CUE, names)], 1.0)]
    batches = list(_batches(lengths, lessons, rng))
    fold_of = _folds(n_rows) if None in alphas.values() else np.zeros(n_rows, int)
    # Sums about a typical state lose less to rounding.
    typical = network.layer.rest
    sums: dict[Group, dict[int, Sums]] = defaultdict(dict)
    chosen: dict[str, dict[str, float]] = defaultdict(dict)
    n_rounds = max(rehearsals, 1)
    for round_ in range(n_rounds):
        for done, batch in enumerate(batches):
            progress.report("Fitting the readouts", (round_ + done / len(batches)) / n_rounds)
            design = np.ones((len(batch.rows), len(typical) + 1), typical.dtype)
            np.subtract(_visit(network, encoded, batch, round_, rng), typical, out=design[:, :-1])
            for fold, part, rows in _by_fold(design, batch.rows, fold_of):
                gram = part.T @ part
                for group in batch.groups:
                    cross = np.hstack([part.T @ encoded[name][rows] for name in group[1]])
                    new, old = Sums(gram, cross), sums[group].get(fold)
                    sums[group][fold] = old + new if old else new
        readouts: dict[str, dict[str, Readout]] = defaultdict(dict)
        for (route, wanted), by_fold in sums.items():
            progress.report("Fitting the readouts", (round_ + 1) / n_rounds)
            ends = np.cumsum([0, *(encoded[name].shape[1] for name in wanted)])
            columns, folds = [slice(*pair) for pair in pairwise(ends)], list(by_fold.values())
            if round_ == 0:
                best = dict(zip(wanted, cross_validated_alphas(folds, columns), strict=True))
                chosen[route] |= {n: best[n] if (a := alphas[n]) is None else a for n in wanted}
            # Each round adds every sample again, so the ridge grows with it.
            ridges = [chosen[route][name] * (round_ + 1) for name in wanted]
            solved = reduce(add, folds).solve(ridges, columns, typical.dtype)
            for name, (weights, intercept) in zip(wanted, solved, strict=True):
                way_back = network.feedback_gain * network.input_weights[name]
                readouts[route][name] = close_loop(weights, intercept - typical @ weights, way_back)
        network = replace(network, readouts=dict(readouts))
    return network, dict(chosen)


def _visit(
    network: Network, encoded: Rows, batch: Batch, n_feedbacks: int, rng: np.random.Generator
) -> Array:
    """The states after so many rounds of feedback, the last with noise in what is missing."""
    drive = clamped = network.drive({name: encoded[name][batch.rows] for name in batch.given})
    for _ in range(n_feedbacks):
        drive = clamped + network.feedback(network.layer.states(drive, batch.lengths), batch.given)
    for name, rows in encoded.items():
        if name not in batch.given:
            strangers = rows[rng.integers(len(rows), size=len(drive))]
            drive += network.drive({name: network.feedback_gain * strangers})
    return network.layer.states(drive, batch.lengths)


def _lessons(names: Cue, rng: np.random.Generator) -> list[tuple[Cue, list[Group], float]]:
    """Each cue to rehearse, the readouts that learn from it, and its share of the samples.

    A readout for any cue would count a fact twice when two modalities both give it.
    """

    def missing(cue: Cue) -> Cue:
        return tuple(name for name in names if name not in cue)

    is_few = len(names) <= ALL_CUES_UP_TO
    sizes = range(1 if is_few else len(names) - 1, len(names))
    own = [cue for size in sizes for cue in combinations(names, size)]
    lessons = [(cue, [(listed(cue), missing(cue))], 1.0) for cue in own]
    for count in range(0 if is_few else max(DRAWN_CUES, len(names))):
        # Every modality takes its turn at being missing.
        others = np.delete(np.arange(len(names)), count % len(names))
        cue = tuple(names[i] for i in rng.permutation(others)[: rng.integers(1, len(others))])
        lessons.append((cue, [(ANY_CUE, (name,)) for name in missing(cue)], DRAWN_SHARE))
    return lessons


def _batches(
    lengths: Array, lessons: Sequence[tuple[Cue, list[Group], float]], rng: np.random.Generator
) -> Iterator[Batch]:
    starts = first_rows(lengths)
    for cue, groups, share in lessons:
        picked = np.sort(rng.permutation(len(lengths))[: int(np.ceil(share * len(lengths)))])
        n_batches = min(len(picked), -(-lengths[picked].sum() // BATCH_ROWS))
        for part in np.array_split(picked, n_batches):
            sizes = lengths[part]
            rows = np.repeat(starts[part] - first_rows(sizes), sizes) + np.arange(sizes.sum())
            yield Batch(rows, sizes, cue, groups)


def _folds(n_rows: int) -> Array:
    """Each row's fold. Short runs of neighbours are dealt to the folds in turn.

    Near copies in a time series then mostly share a fold. With one run for each fold, sorted rows
    would hold out whole classes or ranges, and the ridge that predicts the mean would win.
    """
    return np.arange(n_rows) * min(N_RUNS, n_rows) // n_rows % N_FOLDS


def _by_fold(design: Array, rows: Array, fold_of: Array) -> Iterator[tuple[int, Array, Array]]:
    folds = fold_of[rows]
    for fold in np.unique(folds):
        inside = slice(None) if (folds == fold).all() else folds == fold
        yield fold, design[inside], rows[inside]
