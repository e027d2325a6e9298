"""Forecasts the targets' figures for a design that has not been played, from those that have.

`Influence` finds which knobs move which targets. `Forecast` then draws a smooth surface through each target's figures,
over only the knobs that move it. The method is kriging, which docs/statistics.md describes.
"""

import math

import numpy as np
from scipy.special import expit, logit

from pegasus.engine.layout.rows import Array
from pegasus.tools.tune.candidates import Candidate, Candidates
from pegasus.tools.tune.design import Design
from pegasus.tools.tune.targets import Target

_FLOOR = 0.005  # keeps the log odds of 0% and of 100% finite
_REACH = 0.7  # how far along a knob a figure still tells much, as a share of the distance between its bounds
_INTERPLAY = 0.1  # the variance of what the knobs do only together, as a share of that of what each does alone
_LEAST_NOISE = 1e-3  # as a share of the knobs' effects, so that a jump cannot bend the whole surface
_MAX_DESIGNS = 150  # that a surface is drawn through, since its cost grows with their square
_DOUBT = 2  # standard deviations


class Influence:
    """Which knobs move which targets, as shown by designs that differ in one knob alone.

    Attributes:
        sizes: For each target and knob, the largest clear change seen, on the forecast's scale. It is 0 if none was.
    """

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self.sizes = np.zeros((len(candidates.targets), len(candidates.knobs)))

    def learn_around(self, design: Design) -> None:
        candidates = self._candidates
        for knob in range(len(design)):
            line = candidates.along(design, knob)
            for at, target in enumerate(candidates.targets):
                if seen := [each for each in line if each.estimates[at].value is not None]:
                    figures, lows, highs = _scaled_estimates(target, seen, at)
                    # The extremes are picked by their intervals, to pass over a figure that few runs gave.
                    least, most = highs.argmin(), lows.argmax()
                    size = figures[most] - figures[least]
                    if size > self.sizes[at, knob] and candidates.clear_change(seen[least], seen[most], at):
                        self.sizes[at, knob] = size


class Forecast:
    """A surface for each target, through the figures that the candidates have now."""

    def __init__(self, candidates: Candidates, influence: Influence, around: Candidate) -> None:
        self._surfaces = [_Surface(candidates, at, sizes, around) for at, sizes in enumerate(influence.sizes)]

    def figures(self, designs: Array) -> Array:
        """By target and design: the likeliest figure, and the one nearest to the target that is still plausible."""
        return np.stack([surface.figures(designs) for surface in self._surfaces], axis=1)


class _Surface:
    def __init__(self, candidates: Candidates, at: int, sizes: Array, around: Candidate) -> None:
        self._target, self._knobs = candidates.targets[at], np.flatnonzero(sizes)
        self._if_unmoved = around.figures[at]
        if not len(self._knobs):
            return
        seen = [each for each in candidates.all() if each.estimates[at].value is not None]
        seen = sorted(seen, key=lambda each: (-each.runs, each.miss))[:_MAX_DESIGNS]
        self._sizes = sizes[self._knobs]
        self._reaches = np.array([_REACH * (knob.high - knob.low) for knob in candidates.knobs])[self._knobs]
        self._designs = np.array([each.design for each in seen])
        self._variance = float(np.square(self._sizes).sum())
        figures, lows, highs = _scaled_estimates(self._target, seen, at)
        noise = np.minimum(np.square((highs - lows) / 4), self._variance) + _LEAST_NOISE**2 * self._variance
        covariance = self._covariance(self._designs) + np.diag(noise)
        self._whitener = np.linalg.inv(np.linalg.cholesky(covariance))
        self._mean = figures.mean()
        self._weights = self._whitener @ (figures - self._mean)

    def figures(self, designs: Array) -> Array:
        if not len(self._knobs):
            return np.full((2, len(designs)), self._if_unmoved)
        target, whitened = self._target, self._covariance(designs) @ self._whitener.T
        likeliest = self._mean + whitened @ self._weights
        unexplained = (2 + _INTERPLAY) * self._variance - np.square(whitened).sum(axis=1)
        doubt = _DOUBT * np.sqrt(np.maximum(unexplained, 0))
        figure, low, high = _unscaled(target, np.array([likeliest, likeliest - doubt, likeliest + doubt]))
        wanted = math.copysign(math.inf, target.direction) if target.value is None else target.value
        return np.array([figure, np.clip(wanted, low, high)])

    def _covariance(self, designs: Array) -> Array:
        """Between these designs and the tried ones: a constant, a curve for each knob, and their interplay."""
        total: Array = np.full((len(designs), len(self._designs)), self._variance)
        interplay = np.full_like(total, _INTERPLAY * self._variance)
        for knob, size, reach in zip(self._knobs, self._sizes, self._reaches, strict=True):
            values, rows = np.unique(designs[:, knob], return_inverse=True)  # many designs share a value
            distances = abs(values[:, None] - self._designs[:, knob]) / reach
            total += (size**2 * _likeness(distances))[rows]
            interplay *= _likeness(distances * size / self._sizes.max())[rows]
        total += interplay
        return total


def _likeness(distances: Array) -> Array:
    """Matérn's correlation of order 3/2, whose curves bend about as a spline does."""
    likeness: Array = (1 + math.sqrt(3) * distances) * np.exp(-math.sqrt(3) * distances)
    return likeness


def _scaled_estimates(target: Target, candidates: list[Candidate], at: int) -> Array:
    """The figures and their intervals' ends, on a scale where effects come near to adding up.

    That is the log odds for a share, and for a mean the logarithm, straightened near 0.
    """
    estimates = np.array([candidate.estimates[at] for candidate in candidates], float).T
    if target.measure.is_share:
        scaled = logit((estimates + _FLOOR) / (1 + 2 * _FLOOR))
    else:
        scaled = np.arcsinh(estimates / _straight_within(target))
    guessed = scaled[0] + np.array([[0], [-1], [1]])  # for a figure from one run, which has no interval
    known: Array = np.where(np.isnan(scaled), guessed, scaled)
    return known


def _unscaled(target: Target, scaled: Array) -> Array:
    if target.measure.is_share:
        figures: Array = np.clip(expit(scaled) * (1 + 2 * _FLOOR) - _FLOOR, 0, 1)
    else:
        figures = np.sinh(np.clip(scaled, -100, 100)) * _straight_within(target)
    return figures


def _straight_within(target: Target) -> float:
    return 50 * target.tolerance
