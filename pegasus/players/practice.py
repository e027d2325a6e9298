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
from pegasus.players.bans import draw_ban, urge_to_keep, weigh_ban
from pegasus.players.brain import Brain, Step, brain_at
from pegasus.players.net import correct_actor, correct_critic, follow_slopes, score_options, work_out_odds

BATCH = 4096  # choices, rounded up to whole runs
_MINIBATCH = 256
_EPOCHS = 2
_REACH = 0.85  # how much of a later surprise a choice is credited with, for each choice between
_CLIP = 0.2  # how far one batch may move the odds of a choice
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
        reward = _reward(game, brain, aim)
        _give_credit(brain, first, reward)
        weigh_ban(brain, reward / lesson.aim_unit)
        draw_ban(game, brain, first)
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
    later_aim, later_value, advantage, discount = reward, 0.0, 0.0, 1.0
    for at in range(brain.mind.steps - 1, first - 1, -1):
        step = brain.steps[at]
        surprise = (later_aim - step.aim) / lesson.aim_unit + discount * later_value - step.value
        advantage = step.advantage = surprise + discount * _REACH * advantage
        later_aim, later_value, discount = step.aim, step.value, lesson.discount


def improve(game: Game) -> None:
    """Learns from the batch that was just played."""
    brain = brain_at(game.request.player)
    steps, mean, square = brain.mind.steps, 0.0, 0.0
    for at in range(steps):
        brain.order[at] = at
        mean += brain.steps[at].advantage / steps
        square += brain.steps[at].advantage ** 2 / steps
    spread = math.sqrt(max(square - mean * mean, 0.0)) + 1e-6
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
    offset = work_out_odds(brain, step, score_options(brain, step), 1.0)
    for at in range(size):
        entropy -= brain.odds[at] * (brain.scores[at] - offset)
    ratio = brain.odds[step.chosen] / step.odds
    has_moved_enough = ratio > 1 + _CLIP if advantage > 0 else ratio < 1 - _CLIP
    pull = 0.0 if has_moved_enough else advantage * min(ratio, 3.0)
    heed = urge_to_keep(brain, step.ban)
    pushed, curiosity = 0.0, brain.lesson.curiosity_in_battle if step.in_battle else brain.lesson.curiosity
    for at in range(size):
        log_odds = brain.scores[at] - offset
        if brain.candidates[step.first_candidate + at].is_banned:
            brain.scores[at] = -heed / (1 + math.exp(-max(log_odds, -50.0)))
            pushed -= brain.scores[at]
        else:
            evening = -brain.odds[at] * (log_odds + entropy)
            brain.scores[at] = pull * ((at == step.chosen) - brain.odds[at]) + curiosity * evening
    for at in range(size if pushed else 0):
        brain.scores[at] += pushed * brain.odds[at]
    correct_actor(brain, step)
