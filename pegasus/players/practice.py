"""One batch of learning, compiled: play some runs, and then improve the nets on them.

The method is proximal policy optimisation (Schulman et al., 2017), with generalised advantage estimation. It needs no
copy of a game's state, and no model of the rules.
"""

import math

from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.codes import NONE, Outcome
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.dice import player_fraction
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.formulas import evaluate
from pegasus.engine.rules.run import play_run
from pegasus.players.brain import Brain, Step, brain_at
from pegasus.players.net import correct_actor, correct_critic, follow_slopes, score_options, work_out_odds

BATCH = 4096  # choices, rounded up to whole runs
_MINIBATCH = 256
_EPOCHS = 2
_CLIP = 0.2  # how far one batch may move the odds of a choice
_FOR_EVER = 2**62
_WORK_OF_A_TURN = 10  # in features, which take about a tenth as long to learn from as a turn or a move does to play


def play_batch(game: Game) -> None:
    """Plays whole runs until it has enough choices. It changes no weight, so it can be started again if it halts."""
    brain = brain_at(game.request.player)
    mind, lesson = brain.mind, brain.lesson
    mind.steps, mind.features, mind.parts, mind.candidates, mind.ban = 0, 0, 0, 0, NONE
    lesson.runs, lesson.work, lesson.turns = 0, 0, 0
    lesson.total_aim, lesson.total_square, lesson.least_aim = 0.0, 0.0, math.inf
    while mind.steps < BATCH and lesson.work < lesson.most_work and 2 * mind.features <= mind.most_features:
        first, features = mind.steps, mind.features
        outcome = play_run(game, lesson.next_run + lesson.runs)
        game.run.outcome = outcome
        aim = evaluate(game, game.rules.aim, leader(game), leader(game))
        _give_credit(brain, first, _reward(game, brain, aim))
        _draw_ban(game, brain, first)
        lesson.runs += 1
        lesson.turns += game.run.turns
        lesson.work += mind.features - features + _WORK_OF_A_TURN * (game.run.turns + game.run.places)
        lesson.total_aim += aim
        lesson.total_square += aim * aim
        lesson.least_aim = min(lesson.least_aim, aim)


@inlined
def _reward(game: Game, brain: Brain, aim: float) -> float:
    """Returns what the run was worth, in the units of its aim."""
    lesson, run = brain.lesson, game.run
    if not lesson.aim_is_share:
        # Practice cuts short a run that stalls. That must never pay, as it would where the aim is to be quick.
        is_cut = run.outcome != Outcome.VICTORY and run.outcome != Outcome.DEFEAT
        return min(aim, lesson.worst_aim) - lesson.aim_unit if is_cut else aim
    dealt = 0.0
    for hero in range(game.rules.heroes):
        dealt += game.fighters[hero].dealt
    lesson.most_dealt = max(lesson.most_dealt, dealt)
    headway = (run.entered_places / len(game.places) + dealt / max(lesson.most_dealt, 1e-9)) / 2
    return max(aim, lesson.consolation * headway)


@inlined
def _give_credit(brain: Brain, first: int, reward: float) -> None:
    """Works back through a run's steps, and gives each its share of the surprises that followed it."""
    lesson = brain.lesson
    later_aim, later_value, later_advantage, discount = reward, 0.0, 0.0, 1.0
    for at in range(brain.mind.steps - 1, first - 1, -1):
        step = brain.steps[at]
        surprise = (later_aim - step.aim) / lesson.aim_unit + discount * later_value - step.value
        step.advantage = surprise + discount * lesson.reach * later_advantage
        later_aim, later_value, later_advantage, discount = step.aim, step.value, step.advantage, lesson.discount


@inlined
def _draw_ban(game: Game, brain: Brain, first: int) -> None:
    """Perhaps has the next run do without something that this one used, until some way through it.

    Without this the learner never sees what a bomb is worth at the boss, since some earlier turn always spends it.
    """
    mind, run = brain.mind, game.run
    mind.ban = NONE
    if mind.steps == first or player_fraction(game) >= brain.lesson.ban_odds:
        return
    # Each option that was used is as likely as another, however often it was: the one bomb as the hundred strikes.
    used = 0
    for at in range(first, mind.steps):
        step = brain.steps[at]
        option = brain.candidates[step.first_candidate + step.chosen].option - brain.layout.flags.option
        if 0 < option < brain.layout.first_exit and brain.used_in[option] != run.number:
            brain.used_in[option] = run.number
            used += 1
            mind.ban = option if player_fraction(game) * used < 1 else mind.ban
    by_place = run.places > 1 and player_fraction(game) < brain.lesson.by_place
    mind.ban_until_place = 2 + int(player_fraction(game) * run.places) if by_place else _FOR_EVER
    mind.ban_until_choice = _FOR_EVER if by_place else 1 + int(player_fraction(game) * run.choices)


def improve(game: Game) -> None:
    """Learns from the batch that was just played."""
    brain = brain_at(game.request.player)
    steps, mean, square = brain.mind.steps, 0.0, 0.0
    for at in range(steps):
        brain.order[at] = at
        mean += brain.steps[at].advantage / steps
        square += brain.steps[at].advantage ** 2 / steps
    spread = math.sqrt(max(square - mean * mean, 0.0)) + brain.lesson.least_spread
    for _ in range(_EPOCHS):
        for at in range(steps):
            other = at + int(player_fraction(game) * (steps - at))
            brain.order[at], brain.order[other] = brain.order[other], brain.order[at]
            step = brain.steps[brain.order[at]]
            correct_critic(brain, step, step.value + step.advantage)
            if brain.lesson.trains_actor:
                _reinforce(brain, step, (step.advantage - mean) / spread)
            if (steps - 1 - at) % _MINIBATCH == 0 and (at >= _MINIBATCH - 1 or at == steps - 1):
                follow_slopes(brain)


@inlined
def _reinforce(brain: Brain, step: Step, advantage: float) -> None:
    """Makes the choice likelier if it went well and rarer if not, and evens the odds a little for curiosity's sake."""
    size, entropy = step.end_candidate - step.first_candidate, 0.0
    offset = work_out_odds(brain, size, score_options(brain, step), 1.0)
    for at in range(size):
        entropy -= brain.odds[at] * (brain.scores[at] - offset)
    ratio = brain.odds[step.chosen] / step.odds
    has_moved_enough = ratio > 1 + _CLIP if advantage > 0 else ratio < 1 - _CLIP
    pull = 0.0 if has_moved_enough else advantage * min(ratio, 3.0)
    for at in range(size):
        evening = -brain.odds[at] * (brain.scores[at] - offset + entropy)
        brain.scores[at] = pull * ((at == step.chosen) - brain.odds[at]) + brain.lesson.curiosity * evening
    correct_actor(brain, step)
