"""The two nets, each of one hidden layer that is a `Vector` wide.

The actor scores each option: it adds up the rows of the state's features, the option's tags and its target's features,
keeps what is positive, and weighs that by the tags' output rows. The critic judges a state in the same way, and is
needed only for learning. The first hidden unit is always 1, so that the first lane of an output row is a plain bias.
"""

import math

from pegasus.engine.jit.lanes import filled, square_root, sum_of, where_positive, with_first
from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.codes import NONE
from pegasus.engine.layout.rows import Vector
from pegasus.players.brain import Brain, Candidate, Step

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999  # Adam's usual ones
_NEGLIGIBLE = 1e-5  # a slope that is not worth passing on
_FLOOR = 1e-25  # keeps a fading average out of the subnormal floats, on which processors are many times slower


@inlined
def _add_up(brain: Brain, net: int, start: int, end: int) -> Vector:
    """Adds up some features' rows. `net` is where that net's inputs begin."""
    total = filled(0.0)
    for at in range(start, end):
        total = total + brain.weights[net + brain.features[at].row] * brain.features[at].strength
    return total


@inlined
def _state(brain: Brain, net: int, step: Step) -> Vector:
    features = _add_up(brain, net, step.first_feature, brain.parts[step.first_part].start)
    return features + brain.weights[net + brain.layout.flags.always]


@inlined
def _activate(hidden: Vector) -> Vector:
    return with_first(where_positive(hidden, hidden), 1.0)


@inlined
def _outputs(brain: Brain, candidate: Candidate) -> Vector:
    weights, first = brain.weights, brain.layout.outputs
    shared = weights[first + brain.layout.flags.always]
    return shared + weights[first + candidate.option] + weights[first + candidate.manner]


@inlined
def score_options(brain: Brain, step: Step) -> int:
    """Fills `brain.scores` for the step's candidates, and returns the first of the best that is not banned."""
    state, best = _state(brain, 0, step), NONE
    for part in range(step.first_part, step.end_part):
        brain.part_sums[part - step.first_part] = state + _add_up(
            brain, 0, brain.parts[part].start, brain.parts[part].end
        )
    for at in range(step.end_candidate - step.first_candidate):
        candidate = brain.candidates[step.first_candidate + at]
        tags = brain.weights[candidate.option] + brain.weights[candidate.manner]
        hidden = brain.part_sums[candidate.part - step.first_part] + tags
        brain.hidden[at], brain.scores[at] = hidden, sum_of(_activate(hidden) * _outputs(brain, candidate))
        if not candidate.is_banned and (best == NONE or brain.scores[at] > brain.scores[best]):
            best = at
    return best


@inlined
def work_out_odds(brain: Brain, step: Step, best: int, temperature: float) -> float:
    """Fills `brain.odds` with the softmax of the scores. Returns what to take from a score to get its log odds."""
    size, total, top = step.end_candidate - step.first_candidate, 0.0, brain.scores[best]
    for at in range(size):
        is_banned = brain.candidates[step.first_candidate + at].is_banned
        brain.odds[at] = 0.0 if is_banned else math.exp((brain.scores[at] - top) / temperature)
        total += brain.odds[at]
    for at in range(size):
        brain.odds[at] /= total
    return top + math.log(total)


@inlined
def judge(brain: Brain, step: Step) -> float:
    """Returns what the critic expects of the rest of the run. It leaves its hidden layer in `brain.hidden[0]`."""
    brain.hidden[0] = _state(brain, brain.layout.critic, step)
    value = sum_of(_activate(brain.hidden[0]) * brain.weights[brain.layout.critic_output])
    return 1 / (1 + math.exp(-max(value, -50.0))) if brain.lesson.aim_is_share else value


@inlined
def _add_slope(brain: Brain, row: int, slope: Vector) -> None:
    lesson = brain.lesson
    if brain.touched_in[row] <= lesson.updates:
        brain.touched_in[row], brain.touched[lesson.touched] = lesson.updates + 1, row
        lesson.touched += 1
    brain.slopes[row] = brain.slopes[row] + slope


@inlined
def _spread(brain: Brain, net: int, start: int, end: int, slope: Vector) -> None:
    for at in range(start, end):
        _add_slope(brain, net + brain.features[at].row, slope * brain.features[at].strength)


@inlined
def _spread_over_state(brain: Brain, net: int, step: Step, slope: Vector) -> None:
    _add_slope(brain, net + brain.layout.flags.always, slope)
    _spread(brain, net, step.first_feature, brain.parts[step.first_part].start, slope)


@inlined
def correct_critic(brain: Brain, step: Step, wanted: float) -> None:
    """Adds the slopes that bring its judgement nearer to `wanted`, by cross-entropy for a share, else by squares."""
    error, output = wanted - judge(brain, step), brain.layout.critic_output
    _add_slope(brain, output, _activate(brain.hidden[0]) * error)
    _spread_over_state(brain, brain.layout.critic, step, where_positive(brain.hidden[0], brain.weights[output] * error))


@inlined
def correct_actor(brain: Brain, step: Step) -> None:
    """Adds the slopes that raise each score by as much as `brain.scores` now says. `score_options` must come first."""
    outputs, of_state, of_outputs = brain.layout.outputs, filled(0.0), filled(0.0)
    for part in range(step.end_part - step.first_part):
        brain.part_slopes[part] = filled(0.0)
    for at in range(step.end_candidate - step.first_candidate):
        candidate, wish = brain.candidates[step.first_candidate + at], brain.scores[at]
        if abs(wish) > _NEGLIGIBLE:
            outer = _activate(brain.hidden[at]) * wish
            inner = where_positive(brain.hidden[at], _outputs(brain, candidate) * wish)
            _add_slope(brain, outputs + candidate.option, outer)
            _add_slope(brain, outputs + candidate.manner, outer)
            _add_slope(brain, candidate.option, inner)
            _add_slope(brain, candidate.manner, inner)
            part = candidate.part - step.first_part
            brain.part_slopes[part] = brain.part_slopes[part] + inner
            of_state, of_outputs = of_state + inner, of_outputs + outer
    _add_slope(brain, outputs + brain.layout.flags.always, of_outputs)
    _spread_over_state(brain, 0, step, of_state)
    for part in range(step.first_part, step.end_part):
        _spread(brain, 0, brain.parts[part].start, brain.parts[part].end, brain.part_slopes[part - step.first_part])


@inlined
def follow_slopes(brain: Brain) -> None:
    """Takes one step of Adam, in only the rows that have a slope."""
    lesson = brain.lesson
    lesson.updates += 1
    rate = lesson.rate * math.sqrt(1 - _SQUARE_DECAY**lesson.updates) / (1 - _MEAN_DECAY**lesson.updates)
    for at in range(lesson.touched):
        row = brain.touched[at]
        slope = brain.slopes[row]
        mean = brain.means[row] * _MEAN_DECAY + slope * (1 - _MEAN_DECAY) + filled(_FLOOR)
        square = brain.squares[row] * _SQUARE_DECAY + slope * slope * (1 - _SQUARE_DECAY) + filled(_FLOOR)
        brain.weights[row] = brain.weights[row] + mean * rate / (square_root(square) + filled(1e-4))
        brain.means[row], brain.squares[row], brain.slopes[row] = mean, square, filled(0.0)
    lesson.touched = 0
