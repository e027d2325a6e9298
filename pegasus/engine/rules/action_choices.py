"""Lets a player choose what a hero does, with its turn or out of battle.

The player may take the `<can>`s in any order, but cannot get past one that is `forced`. One with a `chance` is luck: it
is never an option, but is rolled when the choice lies below it in the list, and then replaces that choice.
"""

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, ChoiceKind, LogEvent, OptionKind, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import CanRow
from pegasus.engine.rules.actions import (
    can_keep_fighting,
    cans_of,
    choose_listed,
    is_on_cooldown,
    keep_preferred,
    list_valid_targets,
    roll_and_check_costs,
    strike_plainly,
    take_action,
    try_action,
)
from pegasus.engine.rules.causes import begin_step, new_stamp
from pegasus.engine.rules.decisions import add_done, add_for_each_listed, add_option, begin_choice, decide, mark_scripts
from pegasus.engine.rules.dice import new_occasion, use_option_dice
from pegasus.engine.rules.effects import is_area
from pegasus.engine.rules.fighters import list_start
from pegasus.engine.rules.formulas import holds
from pegasus.engine.rules.item_choices import list_items, use_chosen_item
from pegasus.engine.rules.recording import record
from pegasus.engine.rules.triggers import PartyState, resolve_wipe
from pegasus.world.limits import REPEATS

_LAST = 2**62  # the order of the strike and of doing nothing, which come after every `<can>`


@compiled
def ask_for_turn(game: Game, hero: int) -> None:
    """The hero uses an item, or takes any of its free actions and then one other. It waits only if it cannot strike."""
    occasion, turn, reached, is_fresh = new_occasion(game), new_stamp(game), 0, True
    while True:
        begin_choice(game, ChoiceKind.TURN, hero)
        if is_fresh and game.rules.item_uses & Use.IN_BATTLE:
            list_items(game, 0, turn, Use.IN_BATTLE, hero, occasion, NONE, True)
        can_get_past = _list_cans(game, hero, Use.IN_BATTLE, occasion, turn, reached)
        if can_get_past and not _list_can(game, game.rules.strike_row, _LAST, hero, occasion, True):
            add_done(game, _LAST)
        chosen = decide(game)
        if game.options[chosen].kind == OptionKind.ITEM:
            use_chosen_item(game, chosen, hero, occasion)
            return
        is_scripts = chosen == game.choice.scripts
        row, order = _carry_out(game, chosen, hero, Use.IN_BATTLE, occasion, turn)
        if row == NONE and is_fresh:
            record(game, LogEvent.WAIT, hero, NONE)
        if row == NONE or not (game.cans[row].free and can_keep_fighting(game, hero)):
            return
        game.spent_in[row], reached, is_fresh = turn, order if is_scripts else reached, False


@compiled
def ask_for_actions(game: Game, hero: int, occasions: int) -> None:
    """The hero takes actions out of battle until it is done: those with a cost as often as it likes, the rest once."""
    occasion, stamp, reached = new_occasion(game), new_stamp(game), 0
    for _ in range(REPEATS):
        if not (resolve_wipe(game) == PartyState.STAYING and game.fighters[hero].alive):
            return
        begin_step(game)
        begin_choice(game, ChoiceKind.ACTION, hero)
        if _list_cans(game, hero, occasions, occasion, stamp, reached):
            add_done(game, _LAST)
        chosen = decide(game)
        is_scripts = chosen == game.choice.scripts
        row, order = _carry_out(game, chosen, hero, occasions, occasion, stamp)
        if row == NONE:
            return
        costs = game.actions[game.cans[row].action].costs
        game.spent_in[row] = stamp if costs.start == costs.end else NONE
        reached = order if is_scripts else reached


@inlined
def _order_of(game: Game, source: int, row: int) -> int:
    return source * len(game.cans) + row


@compiled
def _list_cans(game: Game, hero: int, occasions: int, occasion: np.uint64, stamp: int, reached: int) -> bool:
    """Lists the hero's `<can>`s as far as the first forced one that is usable, and returns whether there is none.

    `reached` is the order that the script has come to in its list.
    """
    for source in range(1 + game.rules.slots):
        cans = cans_of(game, hero, source)
        for row in range(cans.start, cans.end):
            can, order = game.cans[row], _order_of(game, source, row)
            if can.use & occasions and not can.lucky and game.spent_in[row] != stamp:
                is_listed = _list_can(game, row, order, hero, occasion, order >= reached)
                if is_listed and can.forced:
                    return False
    return True


@compiled
def _list_can(game: Game, row: int, order: int, hero: int, occasion: np.uint64, is_ahead: bool) -> bool:
    """Lists one `<can>` for each of its targets, and returns whether it has any."""
    can, first = game.cans[row], game.choice.size
    action = game.actions[can.action]
    if is_on_cooldown(game, action, hero) or (game.banned[action.option] and not can.forced):
        return False
    dice = _use_dice_of(game, row, occasion)
    size = list_valid_targets(game, can, hero, can.forced) if roll_and_check_costs(game, action, hero) else 0
    if size == 0:
        game.run.dice = dice
        return False
    is_due = game.choice.scripts == NONE and (is_ahead or can.forced)
    if can.forced:
        game.run.dice = dice
        at = add_option(game, OptionKind.ACTION, action.option, row, choose_listed(game, action, hero, size))
        game.choice.scripts = at if is_due else game.choice.scripts
    else:
        if is_area(action.aim):
            add_option(game, OptionKind.ACTION, action.option, row, NONE)
        else:
            add_for_each_listed(game, OptionKind.ACTION, action.option, row, size)
        size = keep_preferred(game, can, hero, size) if is_due else 0
        game.run.dice = dice
        if size:
            mark_scripts(game, first, choose_listed(game, action, hero, size))
    for at in range(first, game.choice.size):
        game.options[at].order, game.options[at].free = order, can.free and game.run.in_turn
    return True


@inlined
def _use_dice_of(game: Game, row: int, occasion: np.uint64) -> np.uint64:
    return use_option_dice(game, occasion, row, game.action_uses[game.cans[row].action])


@inlined
def _carry_out(game: Game, chosen: int, hero: int, occasions: int, occasion: np.uint64, stamp: int) -> tuple[int, int]:
    """Takes the chosen action, unless luck replaces it. Returns the row and the order of what was taken, if any."""
    option = game.options[chosen]
    row, order, target = option.row, option.order, option.target
    for source in range(1 + game.rules.slots if game.rules.has_luck else 0):
        cans = cans_of(game, hero, source)
        for lucky in range(cans.start, cans.end):
            can = game.cans[lucky]
            is_due = can.lucky and can.use & occasions and game.spent_in[lucky] != stamp
            if is_due and _order_of(game, source, lucky) < order:
                game.spent_in[lucky] = stamp
                if _try_luck(game, can, hero, target):
                    return lucky, _order_of(game, source, lucky)
    if row == game.rules.strike_row and game.rules.plain_strike.plain:
        strike_plainly(game, hero, target)
    elif row != NONE:
        _take_chosen(game, row, hero, target, occasion)
    return row, order


@compiled
def _take_chosen(game: Game, row: int, hero: int, target: int, occasion: np.uint64) -> None:
    """Rolls its costs, and for a whole side its targets, on the same dice as when it was listed, and takes it."""
    can, size = game.cans[row], 0
    dice = _use_dice_of(game, row, occasion)
    roll_and_check_costs(game, game.actions[can.action], hero)
    if target == NONE:
        size = list_valid_targets(game, can, hero, can.forced)
        if game.choice.by_script and not can.forced:
            size = keep_preferred(game, can, hero, size)
    game.run.dice = dice
    take_action(game, can, hero, target, size, not can.forced)


@compiled
def _try_luck(game: Game, can: CanRow, hero: int, wanted: int) -> bool:
    """Takes the action if its `chance` comes up and it is usable, on the target that the player `wanted` if it can."""
    action = game.actions[can.action]
    if can.forced or game.choice.by_script:
        return try_action(game, can, hero)
    if is_on_cooldown(game, action, hero) or not holds(game, can.chance, hero, hero):
        return False
    size = list_valid_targets(game, can, hero, False) if roll_and_check_costs(game, action, hero) else 0
    if size == 0:
        return False
    target = choose_listed(game, action, hero, size)
    for at in range(list_start(game), list_start(game) + size):
        if target != NONE and game.living[at] == wanted:
            target = wanted
    take_action(game, can, hero, target, size, True)
    return True
