"""Fits the readouts by ridge regression, on the paper's states or on those that recall visits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from operator import add

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.association.layer import first_rows
from esncore.association.recall import Network, close_loop
from esncore.association.ridge import Sums, cross_validated_alpha

Rows = Mapping[str, Array]

N_FOLDS = 4
BATCH_ROWS = 4096
MAX_CUES = 60  # subsets of the modalities that are rehearsed
CUES_PER_SAMPLE = 14  # all there are for four modalities


@dataclass(frozen=True)
class Batch:
    """Some whole sequences or rows of the training data, with the modalities that are given."""

    rows: Array
    lengths: Array | None
    given: tuple[str, ...]
    fold: int


def fit_readouts(
    network: Network,
    encoded: Rows,
    lengths: Array | None,
    alphas: Mapping[str, float | None],
    rehearsals: int,
    rng: np.random.Generator,
) -> tuple[Network, dict[str, float]]:
    """The network with readouts, and the alpha of each. An alpha of None is cross-validated.

    With no rehearsals every modality drives the network, as in the paper. Otherwise round r
    adds the states of pass r of recall, and a readout learns only where its modality is missing.
    Random other samples are added to the feedback as noise, so that no readout relies on it.
    """
    names = tuple(encoded)
    n_folds = N_FOLDS if None in alphas.values() else 1
    cues = _cues(names, rng) if rehearsals else [names]
    pieces = (
        lengths if network.layer.recurrent is not None else np.ones(len(encoded[names[0]]), int)
    )
    if pieces is None:
        pieces = np.array([len(encoded[names[0]])])
    batches = list(_batches(pieces, cues, n_folds, rng))
    # Sums about a typical state lose less to rounding.
    typical = np.tanh(network.layer.bias)
    sums: dict[str, dict[int, Sums]] = {name: {} for name in names}
    n_rounds = max(rehearsals, 1)
    for round_ in range(n_rounds):
        for done, batch in enumerate(batches):
            progress.report("Fitting the readouts", (round_ + done / len(batches)) / n_rounds)
            values = {name: rows[batch.rows] for name, rows in encoded.items()}
            strangers = rng.integers(pieces.sum(), size=len(batch.rows))
            noise = {name: encoded[name][strangers] for name in names if name not in batch.given}
            states = _visit(network, values, noise, batch, round_)
            design = np.ones((len(states), len(typical) + 1), states.dtype)
            np.subtract(states, typical, out=design[:, :-1])
            gram = design.T @ design
            for name in names:
                if not rehearsals or name not in batch.given:
                    new, old = Sums(gram, design.T @ values[name]), sums[name].get(batch.fold)
                    sums[name][batch.fold] = old + new if old else new
        chosen, readouts = {}, {}
        for name, alpha in alphas.items():
            folds = list(sums[name].values())
            chosen[name] = cross_validated_alpha(folds) if alpha is None else alpha
            weights, intercept = reduce(add, folds).solve(chosen[name], typical.dtype)
            intercept -= typical @ weights
            way_back = network.feedback_gain * network.input_weights[name]
            readouts[name] = close_loop(weights, intercept, way_back)
        network = replace(network, readouts=readouts)
    return network, chosen


def _visit(network: Network, values: Rows, noise: Rows, batch: Batch, n_feedbacks: int) -> Array:
    """The states after so many rounds of feedback, the last with `noise` in what is missing."""
    drive = clamped = network.drive({name: values[name] for name in batch.given})
    for _ in range(n_feedbacks):
        drive = clamped + network.feedback(network.layer.states(drive, batch.lengths), [*noise])
    if noise:
        drive += network.feedback_gain * network.drive(noise)
    return network.layer.states(drive, batch.lengths)


def _cues(names: tuple[str, ...], rng: np.random.Generator) -> list[tuple[str, ...]]:
    """Every subset that leaves something to recall or, if there are too many, a draw of them."""
    sizes = range(1, len(names))
    if 2 ** len(names) - 2 <= MAX_CUES:
        return [cue for size in sizes for cue in combinations(names, size)]
    all_but_one = list(combinations(names, len(names) - 1))
    drawn = (rng.permutation(len(names))[: rng.choice(sizes)] for _ in range(MAX_CUES))
    return all_but_one + [tuple(names[i] for i in picks) for picks in drawn]


def _batches(
    lengths: Array, cues: list[tuple[str, ...]], n_folds: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Folds are runs of neighbours, so that near copies in a time series share a fold."""
    starts = first_rows(lengths)
    largest = max(map(len, cues))
    for fold, members in enumerate(np.array_split(np.arange(len(lengths)), n_folds)):
        for cue in cues if len(members) else ():
            # Filling in a single gap is the most common use, so every sample rehearses it.
            share = 1 if len(cue) == largest else min(1, CUES_PER_SAMPLE / len(cues))
            picked = np.sort(rng.permutation(members)[: int(np.ceil(share * len(members)))])
            n_batches = min(len(picked), -(-lengths[picked].sum() // BATCH_ROWS))
            for part in np.array_split(picked, n_batches):
                sizes = lengths[part]
                rows = np.repeat(starts[part] - first_rows(sizes), sizes) + np.arange(sizes.sum())
                yield Batch(rows, sizes, cue, fold)
