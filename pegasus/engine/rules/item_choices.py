"""Lets a player choose among the bag's items out of battle: which to use or wear, on whom, or to keep them all."""

import numpy as np

from pegasus.engine.jit.marks import compiled, defines, inlined
from pegasus.engine.layout.codes import NONE, ChoiceKind, OptionKind
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import ask_about_items, new_stamp
from pegasus.engine.rules.decisions import add_done, add_for_each_listed, add_option, begin_choice, decide, mark_scripts
from pegasus.engine.rules.dice import new_occasion, use_option_dice
from pegasus.engine.rules.effects import is_unchosen
from pegasus.engine.rules.fighters import leader, list_start
from pegasus.engine.rules.formulas import holds
from pegasus.engine.rules.items import choose_recipient, find_stack, fits, list_eligible, use_item, user_of
from pegasus.engine.rules.triggers import PartyState, resolve_wipe
from pegasus.world.limits import REPEATS


@defines(ask_about_items)
def _ask_about_items(game: Game, oldest: int, newest: int, occasions: int) -> None:
    run = game.run
    occasion, going, reached = new_occasion(game), run.destination, oldest
    for _ in range(REPEATS):
        # Going through the whole bag is a step of its own, so a party that an item has wiped out may come back in it.
        if run.heroes_alive == 0 and oldest == 0 and resolve_wipe(game) == PartyState.STAYING:
            reached += 1
        if run.heroes_alive == 0 or run.destination != going:
            return
        begin_choice(game, ChoiceKind.ITEM, leader(game))
        # The script never goes back to a stack that it has passed by, so those come last and without its mark.
        _list_items(game, reached, newest, occasions, occasion, NONE, True)
        _list_items(game, oldest, reached - 1, occasions, occasion, NONE, False)
        add_done(game, newest)
        chosen = decide(game)
        if game.options[chosen].kind == OptionKind.DONE:
            return
        if chosen == game.choice.scripts:
            reached = game.options[chosen].row
        _hand_down(game, chosen, occasions, occasion)


@inlined
def _hand_down(game: Game, chosen: int, occasions: int, occasion: np.uint64) -> None:
    """Uses the chosen item. A piece that it replaces is offered to the other heroes, and so on.

    No hero takes two pieces in one such chain, or two heroes could pass a pair of them to and fro for ever.
    """
    chain = new_stamp(game)
    while game.options[chosen].kind != OptionKind.DONE:
        target = game.options[chosen].target
        replaced = _use_chosen_item(game, chosen, occasion)
        if replaced == 0 or game.run.heroes_alive == 0:
            return
        game.dressed_in[target] = chain
        begin_choice(game, ChoiceKind.ITEM, leader(game))
        _list_items(game, replaced, replaced, occasions, occasion, chain, True)
        add_done(game, replaced)
        chosen = decide(game)


@compiled
def _list_items(
    game: Game, oldest: int, newest: int, occasions: int, occasion: np.uint64, chain: int, is_ahead: bool
) -> None:
    """Lists each kind of item in the stacks with those stamps, unless it is listed already.

    `chain` is the handing down that this is part of, or `NONE`. `is_ahead` says that the script has not yet passed
    these by.
    """
    for at in range(find_stack(game, oldest), game.run.bag):
        stack = game.bag[at]
        kind = game.items[stack.item]
        is_new = game.listed_in[kind.option] != game.choice.stamp
        if stack.stamp <= newest and kind.use & occasions and is_new and not game.banned[kind.option]:
            game.listed_in[kind.option] = game.choice.stamp
            _list_item(game, at, user_of(game, stack.item, NONE), occasion, chain, is_ahead)


@inlined
def _list_item(game: Game, at: int, user: int, occasion: np.uint64, chain: int, is_ahead: bool) -> None:
    stack, first = game.bag[at], game.choice.size
    kind = game.items[stack.item]
    dice = _use_dice_of(game, stack.item, occasion)
    size = list_eligible(game, stack.item, user, False)
    if kind.slot != NONE:
        size = _drop_the_dressed(game, size, chain)
    if size and is_unchosen(kind.aim):
        add_option(game, OptionKind.ITEM, kind.option, stack.stamp, NONE)
    else:
        add_for_each_listed(game, OptionKind.ITEM, kind.option, stack.stamp, size)
    size = keep_preferred_recipients(game, stack.item, user, size) if is_ahead and game.choice.scripts == NONE else 0
    game.run.dice = dice
    if size:
        mark_scripts(game, first, choose_recipient(game, at, user, size))


@inlined
def _use_dice_of(game: Game, item: int, occasion: np.uint64) -> np.uint64:
    return use_option_dice(game, occasion, item, game.item_states[item].used)


@inlined
def _drop_the_dressed(game: Game, size: int, chain: int) -> int:
    start, kept = list_start(game), 0
    for at in range(start, start + size):
        if game.dressed_in[game.living[at]] != chain:
            game.living[start + kept] = game.living[at]
            kept += 1
    return kept


@compiled
def keep_preferred_recipients(game: Game, item: int, user: int, size: int) -> int:
    """Shortens the list of recipients to those whom the script would give it to, and returns how many are left."""
    start, kept = list_start(game), 0
    for at in range(start, start + size):
        fighter = game.living[at]
        if fits(game, item, fighter) and holds(
            game, game.items[item].prefer, fighter if user == NONE else user, fighter
        ):
            game.living[start + kept] = fighter
            kept += 1
    return kept


@compiled
def _use_chosen_item(game: Game, chosen: int, occasion: np.uint64) -> int:
    """Returns the stamp of the piece that the item replaces, or else 0."""
    at, target, size = find_stack(game, game.options[chosen].row), game.options[chosen].target, 0
    item = game.bag[at].item
    user = user_of(game, item, NONE)
    if target == NONE:  # it reaches a whole side or one at random, whom the same dice list again
        dice = _use_dice_of(game, item, occasion)
        size = list_eligible(game, item, user, False)
        if game.choice.by_script:
            size = keep_preferred_recipients(game, item, user, size)
        game.run.dice = dice
    return use_item(game, at, user, target, size)
