"""A shop: what the script buys, what any other player may, and paying for it."""

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, ChoiceKind, HaltReason, LogEvent, OptionKind
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import OfferRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import begin_step, halt
from pegasus.engine.rules.changes import change_attribute
from pegasus.engine.rules.decisions import add_done, add_option, begin_choice, decide
from pegasus.engine.rules.dice import Stream, new_occasion, use_option_dice, use_stream_here
from pegasus.engine.rules.fighters import leader, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds, total
from pegasus.engine.rules.items import find_items
from pegasus.engine.rules.recording import record_items
from pegasus.engine.rules.triggers import PartyState, resolve_wipe
from pegasus.world.limits import BAG, EPSILON, REPEATS


@compiled
def shop(game: Game, offers: Span) -> None:
    """The script buys each offer in turn, for as long as it wants it, can pay for it and it is in stock."""
    use_stream_here(game, Stream.SHOP)
    if not game.run.scripted:
        _ask_for_purchases(game, offers)
        return
    for offer in game.offers[offers]:
        for bought in range(evaluate_count(game, offer.stock, leader(game), leader(game))):
            if not (resolve_wipe(game) == PartyState.STAYING and _try_to_buy(game, offer)):
                break
            if bought == BAG:
                halt(game, HaltReason.TOO_MANY_PURCHASES, offer.stock.site, 0, 0)


@inlined
def _try_to_buy(game: Game, offer: OfferRow) -> bool:
    me = leader(game)
    if not (holds(game, offer.condition, me, me) and holds(game, offer.prefer, me, me)):
        return False
    price = max(evaluate(game, offer.price, me, me), 0.0)
    if not _can_pay(game, price):
        return False
    _buy(game, offer, price)
    return True


@compiled
def _ask_for_purchases(game: Game, offers: Span) -> None:
    occasion, reached = new_occasion(game), offers.start
    for row in range(offers.start, offers.end):
        game.offer_states[row].bought = 0
    for _ in range(REPEATS):
        if resolve_wipe(game) != PartyState.STAYING:
            return
        begin_choice(game, ChoiceKind.PURCHASE, leader(game))
        for row in range(offers.start, offers.end):
            _list_offer(game, row, occasion, row >= reached)
        add_done(game, offers.end)
        chosen = decide(game)
        option = game.options[chosen]
        if option.kind == OptionKind.DONE:
            return
        if chosen == game.choice.scripts:
            reached = option.row
        game.offer_states[option.row].bought += 1
        _buy(game, game.offers[option.row], option.price)


@inlined
def _list_offer(game: Game, row: int, occasion: np.uint64, is_ahead: bool) -> None:
    """`is_ahead` says that the script has not yet passed it by."""
    offer, state, me = game.offers[row], game.offer_states[row], leader(game)
    dice = use_option_dice(game, occasion, row, state.bought)
    if state.bought == 0:
        state.stock = evaluate_count(game, offer.stock, me, me)
    has_room = game.run.items_held < BAG
    if (
        state.bought < state.stock
        and has_room
        and not game.banned[offer.option]
        and holds(game, offer.condition, me, me)
    ):
        price = max(evaluate(game, offer.price, me, me), 0.0)
        if _can_pay(game, price):
            at = add_option(game, OptionKind.OFFER, offer.option, row, NONE)
            game.options[at].price = price
            if is_ahead and game.choice.scripts == NONE and holds(game, offer.prefer, me, me):
                game.choice.scripts = at
    game.run.dice = dice


@inlined
def _can_pay(game: Game, price: float) -> bool:
    return total(game, True, game.rules.currency) >= price - EPSILON


@compiled
def _buy(game: Game, offer: OfferRow, due: float) -> None:
    currency = game.rules.currency
    record_items(game, LogEvent.BUY, leader(game), offer.item, due)
    begin_step(game)
    for hero in range(game.rules.heroes):  # money that is not shared comes from each in turn
        paid = min(due, value_of(game, hero, currency))
        if paid > 0 and game.fighters[hero].alive:
            due -= paid
            change_attribute(game, LogEvent.PAY, hero, hero, currency, -paid, offer.price.site)
    find_items(game, offer.item, 1, offer.stock.site)
