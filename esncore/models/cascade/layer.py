"""One layer of the cascade: a ridge regression from some features onto the error so far."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.models.cascade.features import Features, Signals
from esncore.numerics.moments import Summary, pool, summarise_quickly
from esncore.numerics.ridge import ALPHAS, cross_validated_errors, solve_ridge

_CHUNK_STEPS, _FEWEST_STEPS = 2**13, 128
_ENOUGH_ROWS = 20_000
_KEPT_VALUES = 12_000_000
# Some steps of a batch, and each kind of feature at those steps.
Chunk = tuple[slice, Sequence[Array]]


@dataclass(frozen=True)
class Layer:
    """estimate += [estimate, features] @ weights + intercept.

    A layer that works `by_channel` takes each channel as a sequence of its own.
    """

    features: tuple[Features, ...]
    by_channel: bool
    weights: Array
    intercept: Array

    def correct(self, signals: Signals) -> Array:
        """The next estimate."""
        seen = split_signals(signals) if self.by_channel else signals
        return self.corrected(signals, chunks(self.features, seen))

    def corrected(self, signals: Signals, made: Iterable[Chunk]) -> Array:
        estimate = split_channels(signals.estimate) if self.by_channel else signals.estimate
        estimate = estimate + self.intercept
        for span, blocks in made:
            ends = np.cumsum([block.shape[2] for block in blocks])
            for block, weights in zip(blocks, np.split(self.weights, ends[:-1]), strict=True):
                estimate[:, span] += block @ weights
        if self.by_channel:
            estimate = estimate.reshape(len(signals.u), -1, estimate.shape[1]).swapaxes(1, 2)
        return np.asarray(estimate)


def split_channels(values: Array) -> Array:
    """(B, T, D) -> (B D, T, 1)."""
    return values.swapaxes(1, 2).reshape(-1, values.shape[1], 1)


def split_signals(signals: Signals) -> Signals:
    return Signals(*map(split_channels, vars(signals).values()))


def chunks(features: Sequence[Features], signals: Signals) -> Iterator[Chunk]:
    """Few enough steps at a time that a long series needs no more memory for its features."""
    n_sequences, n_steps, _ = signals.u.shape
    size = max(_FEWEST_STEPS, _CHUNK_STEPS // n_sequences)
    spans = [slice(start, start + size) for start in range(0, n_steps, size)]
    for span, *blocks in zip(spans, *(f.blocks(signals, spans) for f in features), strict=True):
        progress.report("Running the cascade", span.start / n_steps)
        yield span, (signals.estimate[:, span], *blocks)


class Regression:
    """Sums up what a layer needs of its training batches, fold by fold.

    `folds` (B, T) number each batch's steps from 0, with -1 at those that are not learnt from.
    """

    def __init__(
        self,
        features: Sequence[Features],
        batches: Sequence[Signals],
        targets: Sequence[Array],
        folds: Sequence[Array],
        *,
        by_channel: bool,
    ) -> None:
        self.features, self.batches, self.by_channel = tuple(features), batches, by_channel
        if by_channel:
            folds = _for_each_channel(folds, targets[0].shape[2])
            batches, targets = [*map(split_signals, batches)], [*map(split_channels, targets)]
        # Features that fit into memory are not computed again for the next estimate.
        self.kept: list[list[Chunk]] | None = []
        sums: dict[int, Summary] = {}
        n_steps = sum(fold.size for fold in folds)
        for signals, target, fold in zip(batches, targets, folds, strict=True):
            if self.kept is not None:
                self.kept.append([])
            for span, blocks in chunks(features, signals):
                if self.kept and n_steps * sum(block.shape[2] for block in blocks) <= _KEPT_VALUES:
                    self.kept[-1].append((span, blocks))
                else:
                    self.kept = None
                for number, summary in _by_fold(blocks, target[:, span], fold[:, span]):
                    sums[number] = pool([sums[number], summary]) if number in sums else summary
        self.folds = list(sums.values())

    def best_alpha(self, columns: Array | None = None) -> tuple[float, float]:
        """The least cross-validated error with these features, or with all, and its ridge."""
        if len(self.folds) < 2:
            return 0.0, 1.0
        folds = [_only(fold, columns) for fold in self.folds]
        (errors,) = cross_validated_errors(folds, [slice(None)])
        return float(errors.min()), float(ALPHAS[errors.argmin()])

    def layer(self, alpha: float, columns: Array | None = None) -> Layer:
        states, cross = _only(pool(self.folds), columns)
        weights = solve_ridge(states.scatter, cross.cross, alpha)
        intercept = cross.target_mean - cross.state_mean @ weights
        return Layer(
            self.features, self.by_channel, weights.astype(np.float32), intercept.astype(np.float32)
        )

    def estimates(self, layer: Layer) -> list[Array]:
        if self.kept and layer.features is self.features:
            return list(map(layer.corrected, self.batches, self.kept))
        return list(map(layer.correct, self.batches))


def _for_each_channel(folds: Sequence[Array], n_channels: int) -> list[Array]:
    """Where there are many steps, the channels take turns at them."""
    n_rows = n_channels * sum(int(np.count_nonzero(each >= 0)) for each in folds)
    stride = min(n_channels, -(-n_rows // _ENOUGH_ROWS))
    repeated = [np.repeat(each, n_channels, axis=0) for each in folds]
    for each in repeated if stride > 1 else ():
        turn = np.cumsum(each >= 0, axis=1, dtype=np.int32) + np.arange(len(each))[:, None]
        each[turn % stride > 0] = -1
    return repeated


def _by_fold(blocks: Sequence[Array], target: Array, fold: Array) -> Iterator[tuple[int, Summary]]:
    for number in np.flatnonzero(np.bincount(fold[fold >= 0])):
        rows = np.flatnonzero(fold == number)
        taken = [block.reshape(fold.size, -1).take(rows, axis=0) for block in (target, *blocks)]
        states = np.concatenate(taken[1:], axis=1, dtype=np.float64)
        yield int(number), summarise_quickly(states, taken[0] - states[:, : target.shape[2]])[0]


def _only(summary: Summary, columns: Array | None) -> Summary:
    if columns is None:
        return summary
    states, cross = summary
    mean = states.mean[columns]
    return (
        replace(states, mean=mean, scatter=states.scatter[np.ix_(columns, columns)]),
        replace(cross, state_mean=mean, cross=cross.cross[columns]),
    )
