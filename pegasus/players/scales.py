"""Keeps each number's knots spread over the values that the learner has seen, as it gets farther into the level."""

import numpy as np

from pegasus.engine.layout.rows import Array
from pegasus.players.brain import KNOTS
from pegasus.players.senses import Senses

_SLACK = 1.1  # a scale is left alone until the values span this much more than it does


def widen_scales(senses: Senses, scales: Array, weights: Array) -> None:
    """Stretches each scale that its number has outgrown, and keeps the curves that both nets have learnt on it."""
    # A count is noted only while there is something to count, so even one that is always 1 tells the net something.
    counted = senses.counted_numbers & (scales["most_seen"] > 0)
    lows, highs = np.where(counted, np.minimum(scales["least_seen"], 0), scales["least_seen"]), scales["most_seen"]
    with np.errstate(over="ignore", invalid="ignore"):
        is_outgrown = (highs - lows > _SLACK * (scales["high"] - scales["low"])) & np.isfinite(highs - lows)
    for number in np.flatnonzero(is_outgrown).tolist():
        scale, low, high = scales[number], lows[number], highs[number]
        is_whole = low % 1 == 0 and high % 1 == 0 and number != senses.layout.numbers.target_health
        knots = int(min(KNOTS, high - low + 1)) if is_whole else KNOTS
        old, new = np.linspace(scale["low"], scale["high"], scale["knots"]), np.linspace(low, high, knots)
        for net in (weights, weights[senses.layout.critic :]) if scale["knots"] else ():
            curve, rows = curve_of(net, senses.knot_rows(number, len(old))), senses.knot_rows(number, knots)
            net[rows] = np.stack([np.interp(new, old, lane) for lane in curve.T], axis=1) - _line(net, rows)
        scale["low"], scale["high"], scale["knots"] = low, high, knots


def curve_of(net: Array, knots: slice) -> Array:
    """Returns what a number adds to the hidden layer at each of its knots."""
    return np.asarray(net[knots] + _line(net, knots))


def _line(net: Array, knots: slice) -> Array:
    """Returns the part of that which comes from the number's own row, just before its knots."""
    return np.outer(np.linspace(-0.5, 0.5, knots.stop - knots.start), net[knots.start - 1])
