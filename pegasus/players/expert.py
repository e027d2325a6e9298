"""How the expert chooses, in play and in practice."""

import math

from pegasus.engine.jit.marks import inlined
from pegasus.engine.layout.codes import NONE, ChoiceKind, Outcome
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.choice_views import Choice, Option, Options
from pegasus.engine.rules.dice import player_fraction
from pegasus.engine.rules.fighters import leader, value_of
from pegasus.engine.rules.formulas import evaluate
from pegasus.players.bans import ban_in_force
from pegasus.players.brain import Brain, Step, brain_at
from pegasus.players.net import judge, score_options, work_out_odds
from pegasus.players.noticing import notice_options, notice_state

_PATIENCE_WITH_CHANGE = 10


def choose(choice: Choice, options: Options) -> Option | None:
    """The player `expert`. The engine calls it as it does any other."""
    game = choice._game
    brain, run = brain_at(game.request.player), game.run
    mind, temperature = brain.mind, brain.mind.temperature
    restlessness = _restlessness(game, brain) if game.choice.kind == ChoiceKind.EXIT else 0.0
    if restlessness > 1:
        if mind.learns:  # practice gives up such a run: it leaves the choice to a script that takes no exit
            game.choice.scripts = NONE
            return None
        temperature = restlessness  # in play it chooses more and more at random, until it breaks out of its circle

    step = _notice(game, brain)
    size, chosen = step.end_candidate - step.first_candidate, score_options(brain, step)
    if temperature > 0:
        work_out_odds(brain, step, chosen, temperature)
        chosen = _draw(game, brain, size)
    has_room = mind.features <= mind.most_features and 4 * mind.candidates <= mind.most_features
    if mind.learns and has_room and mind.steps + 1 < len(brain.steps):
        step.chosen, step.odds, step.value = chosen, brain.odds[chosen], judge(brain, step)
        step.in_battle = run.in_turn
        step.aim = 0.0 if brain.lesson.aim_is_share else aim_so_far(game)
        mind.steps += 1
    else:
        mind.features, mind.parts, mind.candidates = step.first_feature, step.first_part, step.first_candidate
    return Option(game, chosen)


@inlined
def _restlessness(game: Game, brain: Brain) -> float:
    """Is above 1 once the party has walked for too long without fighting or finding a new place.

    Laps that change the party, as training or mining does, may go on for several times as long as those that do not.
    """
    run, fortune = game.run, float(game.run.items_held)
    for hero in range(game.rules.heroes):
        for each in brain.watched[brain.of_hero[hero]]:
            fortune += value_of(game, hero, each.attribute) * math.sqrt(2 + each.number)  # so that no trade cancels out
    if fortune != run.fortune:
        run.fortune, run.last_change = fortune, run.places
    idle = run.places - run.last_news
    return max(min(idle, run.places - run.last_change), idle / _PATIENCE_WITH_CHANGE) / brain.mind.patience


@inlined
def _notice(game: Game, brain: Brain) -> Step:
    mind, step = brain.mind, brain.steps[brain.mind.steps]
    step.first_feature, step.first_part, step.first_candidate = mind.features, mind.parts, mind.candidates
    notice_state(game, brain)
    step.ban = ban_in_force(game, brain)
    notice_options(game, brain, step)
    step.end_part, step.end_candidate = mind.parts, mind.candidates
    return step


@inlined
def _draw(game: Game, brain: Brain, size: int) -> int:
    left, drawn = player_fraction(game), 0
    for at in range(size):
        if left >= 0 and brain.odds[at] > 0:
            drawn = at
            left -= brain.odds[at]
    return drawn


@inlined
def aim_so_far(game: Game) -> float:
    """Reads the aim as if the run were won now, without disturbing play. If it has no value yet, it is 0.

    Only the learner sees this, which lets it tell which choices cost time or gold. The actor never does.
    """
    run, dice = game.run, game.run.dice
    run.outcome, run.reading_for_output = Outcome.VICTORY, True
    value = evaluate(game, game.rules.aim, leader(game), leader(game))
    run.dice, run.reading_for_output = dice, False
    return 0.0 if math.isnan(value) else value
