"""A place's `<choose>`: draws the options, has the party take some, and runs their effects."""

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, ChoiceKind, LogEvent, OptionKind, OptionMeasure
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import ChooseRow, Code
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import begin_step, begin_use, halt_if_stopped, interrupt, resume
from pegasus.engine.rules.decisions import add_done, add_option, begin_choice, decide
from pegasus.engine.rules.dice import Stream, combine, draw_by_weight, use_option_dice, use_stream_here
from pegasus.engine.rules.effects import apply_effects
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds
from pegasus.engine.rules.recording import record_option
from pegasus.engine.rules.triggers import PartyState, resolve_wipe


@compiled
def offer_choices(game: Game, chooses: Span) -> None:
    """Each `<choose>` has dice of its own, so what the party took in one does not change what the next one draws."""
    party = game.fighters[0].stamp
    for row in range(chooses.start, chooses.end):
        choose = game.chooses[row]
        is_spent = choose.once != NONE and game.fired[0, choose.once] == party
        if is_spent or resolve_wipe(game) != PartyState.STAYING:
            continue
        use_stream_here(game, Stream.CHOOSE)
        occasion = game.run.dice = combine(game.run.dice, row - chooses.start)
        take = min(evaluate_count(game, choose.take, leader(game), leader(game)), _draw(game, choose, occasion))
        if take and choose.once != NONE:
            game.fired[0, choose.once] = party
        for _ in range(take):
            if resolve_wipe(game) != PartyState.STAYING:
                break
            chosen = _first_preferred(game, choose, occasion) if game.run.scripted else _ask(game, choose, occasion)
            if chosen == NONE:
                break
            _take(game, chosen)


@compiled
def _draw(game: Game, choose: ChooseRow, occasion: np.uint64) -> int:
    """Marks in `game.on_offer` the options that are drawn, and returns how many they are."""
    first, size, me, drawn = choose.options.start, choose.options.end - choose.options.start, leader(game), 0
    for at in range(size):
        option, game.on_offer[first + at], game.amounts[at] = game.choose_options[first + at], False, 0.0
        if _holds(game, option.condition, occasion, at, 0):
            game.amounts[at] = max(evaluate(game, option.weight, me, me), 0.0)
    for _ in range(evaluate_count(game, choose.draw, me, me)):
        halt_if_stopped(game)
        at = draw_by_weight(game, size)
        if at == NONE:
            break
        game.on_offer[first + at], game.amounts[at] = True, 0.0
        drawn += 1
    for row in range(first, first + size):
        if game.on_offer[row]:
            game.option_counts[game.choose_options[row].ref, OptionMeasure.OFFERED] += 1
            record_option(game, LogEvent.OFFER, game.choose_options[row].ref)
    return drawn


@compiled
def _holds(game: Game, condition: Code, occasion: np.uint64, at: int, which: int) -> bool:
    """Tests an option's `if` (`which` is 0) or its `prefer` (1). Each test gets the same dice every time."""
    dice = use_option_dice(game, occasion, at, which)
    passes = holds(game, condition, leader(game), leader(game))
    game.run.dice = dice
    return passes


@inlined
def _is_allowed(game: Game, choose: ChooseRow, occasion: np.uint64, row: int) -> bool:
    """The `if` is tested again, since an option that was taken first may have spent what this one needs."""
    condition = game.choose_options[row].condition
    return game.on_offer[row] and _holds(game, condition, occasion, row - choose.options.start, 0)


@inlined
def _is_preferred(game: Game, choose: ChooseRow, occasion: np.uint64, row: int) -> bool:
    return _holds(game, game.choose_options[row].prefer, occasion, row - choose.options.start, 1)


@inlined
def _first_preferred(game: Game, choose: ChooseRow, occasion: np.uint64) -> int:
    for row in range(choose.options.start, choose.options.end):
        if _is_allowed(game, choose, occasion, row) and _is_preferred(game, choose, occasion, row):
            return row
    return NONE


@compiled
def _ask(game: Game, choose: ChooseRow, occasion: np.uint64) -> int:
    """Returns the row of the option that the player takes, or `NONE`."""
    begin_choice(game, ChoiceKind.OPTION, leader(game))
    for row in range(choose.options.start, choose.options.end):
        option = game.choose_options[row].option
        if _is_allowed(game, choose, occasion, row) and not game.banned[option]:
            at = add_option(game, OptionKind.OPTION, option, row, NONE)
            if game.choice.scripts == NONE and _is_preferred(game, choose, occasion, row):
                game.choice.scripts = at
    if choose.optional:
        add_done(game, choose.options.end)
    chosen = decide(game)
    return NONE if chosen == NONE else game.options[chosen].row


@compiled
def _take(game: Game, row: int) -> None:
    """The effects run as those of a place's trigger do, under the option's name."""
    option, me = game.choose_options[row], leader(game)
    game.on_offer[row] = False
    game.option_counts[option.ref, OptionMeasure.TAKEN] += 1
    record_option(game, LogEvent.CHOOSE, option.ref)
    begin_step(game)
    interrupt(game, 0)
    game.run.cause.trigger = option.label
    begin_use(game)
    apply_effects(game, option.effects, me, me)
    resume(game, 0)
