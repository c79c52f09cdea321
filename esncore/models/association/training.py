"""Fits the readouts by ridge regression, on the paper's states or on those that recall visits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.models.association.layer import first_rows
from esncore.models.association.modalities import listed
from esncore.models.association.recall import ANY_CUE, FeedbackReadout, Network
from esncore.numerics.moments import Summary, pool, summarise_quickly
from esncore.numerics.parallel import two_at_a_time
from esncore.numerics.ridge import cross_validated_alphas, solve_ridge

Rows = Mapping[str, Array]

N_FOLDS = 4
N_RUNS = 128
BATCH_ROWS = 4096
ALL_CUES_UP_TO = 4  # modalities; with more, only the cues with one gap get their own readouts
DRAWN_CUES = 60
DRAWN_SHARE = 0.25  # of the samples, for each drawn cue

Cue = tuple[str, ...]  # the modalities that are given
Group = tuple[str, tuple[str, ...]]  # a cue's key, and modalities fitted on the same states


@dataclass(frozen=True)
class Batch:
    """Some whole sequences or rows of the training data, and what is learned from them."""

    rows: Array
    lengths: Array
    given: Cue
    groups: list[Group]
    noise: Mapping[str, Array] = field(default_factory=dict)

    def with_noise(self, names: Cue, n_rows: int, rng: np.random.Generator) -> Self:
        """For each missing modality, other rows to add to its feedback."""
        missing = (name for name in names if name not in self.given)
        return replace(self, noise={n: rng.integers(n_rows, size=len(self.rows)) for n in missing})


def fit_readouts(
    network: Network,
    encoded: Rows,
    lengths: Array,
    alphas: Mapping[str, float | None],
    rehearsals: int,
    rng: np.random.Generator,
    only_cue: Cue | None,
) -> tuple[Network, dict[str, dict[str, float]]]:
    """The network with readouts, and their alphas by cue. An alpha of None is cross-validated.

    With no rehearsals every modality drives the network, as in the paper. Otherwise round r
    adds the states of pass r of recall, and a readout learns only where its modality is missing.
    Random other samples are added to the feedback as noise, so that no readout relies on it.
    With `only_cue`, other cues' readouts are left out.
    """
    names, n_rows = tuple(encoded), len(next(iter(encoded.values())))
    if network.layer.recurrent is None:
        lengths = np.ones(n_rows, int)
    cues = _training_cues(names, rng) if rehearsals else [(names, [(ANY_CUE, names)], 1.0)]
    batches = list(_batches(lengths, cues, rng))
    keys = {key for _, groups, _ in cues for key, _ in groups}
    if only_cue:
        keys = keys & {listed(only_cue)} or {ANY_CUE}
    fold_of = _folds(n_rows) if None in alphas.values() else np.zeros(n_rows, int)
    sums: dict[Group, dict[int, Summary]] = defaultdict(dict)
    chosen: dict[str, dict[str, float]] = defaultdict(dict)
    n_rounds, dtype = max(rehearsals, 1), network.layer.bias.dtype
    for round_ in range(n_rounds):
        # Drawn for a skipped batch too, so that no cue's readouts depend on `only_cue`.
        noisy = (batch.with_noise(names, n_rows, rng) for batch in batches)
        needed = (batch for batch in noisy if batch.groups[0][0] in keys)
        summarised = partial(_summaries, network, encoded, fold_of, round_)
        for done, summaries in enumerate(two_at_a_time(summarised, needed)):
            progress.report("Fitting the readouts", (round_ + done / len(batches)) / n_rounds)
            for group, fold, new in summaries:
                old = sums[group].get(fold)
                sums[group][fold] = pool([old, new]) if old else new
        readouts: dict[str, dict[str, FeedbackReadout]] = defaultdict(dict)
        for (key, wanted), by_fold in sums.items():
            progress.report("Fitting the readouts", (round_ + 1) / n_rounds)
            ends = np.cumsum([0, *(encoded[name].shape[1] for name in wanted)])
            columns, folds = [slice(*pair) for pair in pairwise(ends)], list(by_fold.values())
            if round_ == 0:
                best = dict(zip(wanted, cross_validated_alphas(folds, columns), strict=True))
                chosen[key] |= {n: best[n] if (a := alphas[n]) is None else a for n in wanted}
            hidden, pooled = pool(folds)
            sums[key, wanted] = {0: (hidden, pooled)}
            for name, outputs in zip(wanted, columns, strict=True):
                # Each round adds every sample again, so the ridge grows with it.
                ridge = chosen[key][name] * (round_ + 1)
                weights = solve_ridge(hidden.scatter, pooled.cross[:, outputs], ridge, dtype)
                intercept = (pooled.target_mean[outputs] - hidden.mean @ weights).astype(dtype)
                readouts[key][name] = network.close_loop(name, weights, intercept)
        network = replace(network, readouts=dict(readouts))
        fold_of = np.zeros(n_rows, int)  # the ridges are chosen, so later rounds need no folds
    return network, dict(chosen)


def _summaries(
    network: Network, encoded: Rows, fold_of: Array, n_feedbacks: int, batch: Batch
) -> list[tuple[Group, int, Summary]]:
    """What each group of readouts learns from the batch, fold by fold."""
    states, found = _recall_states(network, encoded, batch, n_feedbacks), []
    for fold, part, rows in _by_fold(states, batch.rows, fold_of):
        targets = (np.hstack([encoded[n][rows] for n in names]) for _, names in batch.groups)
        summaries = zip(batch.groups, summarise_quickly(part, *targets), strict=True)
        found += [(group, fold, summary) for group, summary in summaries]
    return found


def _recall_states(network: Network, encoded: Rows, batch: Batch, n_feedbacks: int) -> Array:
    """The states after so many rounds of feedback, the last with the batch's noise added to it."""
    drive = clamped = network.drive({name: encoded[name][batch.rows] for name in batch.given})
    for _ in range(n_feedbacks):
        drive = clamped + network.feedback(network.layer.states(drive, batch.lengths), batch.given)
    for name, rows in batch.noise.items():
        drive += network.drive({name: network.feedback_gain * encoded[name][rows]})
    drive += network.layer.bias
    return network.layer.activate(drive, batch.lengths)


def _training_cues(names: Cue, rng: np.random.Generator) -> list[tuple[Cue, list[Group], float]]:
    """Each cue to train on, the readouts that learn from it, and its share of the samples.

    A readout for any cue would count a fact twice when two modalities both give it.
    """

    def missing(cue: Cue) -> Cue:
        return tuple(name for name in names if name not in cue)

    is_few = len(names) <= ALL_CUES_UP_TO
    sizes = range(1 if is_few else len(names) - 1, len(names))
    own = [cue for size in sizes for cue in combinations(names, size)]
    cues = [(cue, [(listed(cue), missing(cue))], 1.0) for cue in own]
    for count in range(0 if is_few else max(DRAWN_CUES, len(names))):
        # Every modality takes its turn at being missing.
        others = np.delete(np.arange(len(names)), count % len(names))
        cue = tuple(names[i] for i in rng.permutation(others)[: rng.integers(1, len(others))])
        cues.append((cue, [(ANY_CUE, (name,)) for name in missing(cue)], DRAWN_SHARE))
    return cues


def _batches(
    lengths: Array, cues: Sequence[tuple[Cue, list[Group], float]], rng: np.random.Generator
) -> Iterator[Batch]:
    starts = first_rows(lengths)
    for cue, groups, share in cues:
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


def _by_fold(states: Array, rows: Array, fold_of: Array) -> Iterator[tuple[int, Array, Array]]:
    folds = fold_of[rows]
    for fold in np.unique(folds):
        inside = slice(None) if (folds == fold).all() else folds == fold
        yield fold, states[inside], rows[inside]
