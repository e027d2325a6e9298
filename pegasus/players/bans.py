"""Bans make the learner try what takes many choices in a row, which chance alone would never have it do.

For some way into a practice run, one option is forbidden. That shows what a bomb is worth at the boss, though some
earlier turn would always have spent it. Or else all its rivals are forbidden, which shows what six turns of charging
up are worth. A ban is a number: twice the option's, and one more if it falls on the rivals.
"""

from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.codes import NONE
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.dice import player_fraction
from pegasus.players.brain import Brain

_ON_RIVALS = 0.35  # the share of bans that are of that kind
_FORGETTING = 0.03  # the weight of the latest run in a running average
_CHANCE_GAIN = 0.05  # what a ban may seem to gain by luck alone
_NEW_PLACES, _PLACES, _CHOICES = range(3)  # the measures of how long a ban lasts


@inlined
def forbids(ban: int, option: int) -> bool:
    return ban != NONE and (option == ban // 2) != (ban % 2 == 1)


@inlined
def _progress(game: Game, measure: int) -> int:
    return (game.run.entered_places, game.run.places, game.run.choices)[measure]


@inlined
def ban_in_force(game: Game, brain: Brain) -> int:
    """Returns `NONE` if the ban has run out, or would leave this choice with all its options or with none."""
    mind, forbidden = brain.mind, 0
    if mind.ban == NONE or _progress(game, mind.ban_measure) >= mind.ban_until:
        return NONE
    for at in range(game.choice.size):
        forbidden += forbids(mind.ban, game.options[at].id)
    return mind.ban if 0 < forbidden < game.choice.size else NONE


@inlined
def weigh_ban(brain: Brain, reward: float) -> None:
    """Notes how the run that has just ended went, under its ban if it had one."""
    lesson, ban = brain.lesson, brain.mind.ban
    if ban == NONE:
        lesson.usual_reward += (reward - lesson.usual_reward) * _FORGETTING
    else:
        brain.ban_gains[ban] += (reward - lesson.usual_reward - brain.ban_gains[ban]) * _FORGETTING


@inlined
def urge_to_keep(brain: Brain, ban: int) -> float:
    """How hard the actor is pushed to keep a ban by itself, which it is if the ban has been paying.

    Only what is tried gets judged, so a habit that the actor never breaks would otherwise never be corrected.
    """
    return 0.0 if ban == NONE else 2 * max(brain.ban_gains[ban] - _CHANCE_GAIN, 0.0)


@inlined
def draw_ban(game: Game, brain: Brain, first_step: int) -> None:
    """Perhaps sets a ban for the next run, going by the steps of the one that has just ended."""
    mind, lesson = brain.mind, brain.lesson
    lesson.most_entered = max(lesson.most_entered, game.run.entered_places)
    mind.ban = _any_ban(game, brain, first_step) if player_fraction(game) < lesson.ban_odds else NONE
    if mind.ban == NONE:
        return
    # A ban that only loses runs teaches little and misleads the critic, so it is seldom tried again.
    if player_fraction(game) >= max(0.5 + 4 * brain.ban_gains[mind.ban], 0.1):
        mind.ban = NONE
    # Half last until some new place, since the boss's room may be only one of a long walk's hundreds of steps.
    draw = player_fraction(game)
    mind.ban_measure = _CHOICES if lesson.most_entered == 1 or draw < 0.2 else _PLACES if draw < 0.5 else _NEW_PLACES
    farthest = lesson.most_entered if mind.ban_measure == _NEW_PLACES else _progress(game, mind.ban_measure)
    mind.ban_until = 2 + int(player_fraction(game) * max(farthest - 1, 0))


@inlined
def _any_ban(game: Game, brain: Brain, first_step: int) -> int:
    """Draws a ban on something scarce that the run used, or on the rivals of something that it passed over.

    Each is as likely as another, however often it came up: the one bomb as the hundred spells.
    """
    on_rivals, found, drawn = player_fraction(game) < _ON_RIVALS, 0, NONE
    for at in range(first_step, brain.mind.steps):
        step = brain.steps[at]
        taken = brain.candidates[step.first_candidate + step.chosen].option - brain.layout.flags.option
        for candidate in range(step.first_candidate, step.end_candidate):
            option = brain.candidates[candidate].option - brain.layout.flags.option
            ban, will_do = (
                2 * option + on_rivals,
                option != taken if on_rivals else option == taken and brain.scarce[option],
            )
            if will_do and brain.used_in[ban] != game.run.number:
                brain.used_in[ban] = game.run.number
                found += 1
                drawn = ban if player_fraction(game) * found < 1 else drawn
    return drawn
