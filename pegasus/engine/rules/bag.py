"""The party's bag."""

from pegasus.engine.native.marks import compiled, inlined
from pegasus.engine.rules.formulas import evaluate_count
from pegasus.engine.rules.halting import halt
from pegasus.engine.rules.recording import record_items
from pegasus.engine.tables.codes import NONE, Fault, Happening
from pegasus.engine.tables.rows import Span
from pegasus.engine.tables.state import Game
from pegasus.world.limits import BAG


@compiled
def take(game: Game, items: Span, me: int, owner: int) -> None:
    """Puts counted items in the bag. Those without an owner were found."""
    run = game.run
    for entry in game.counted[items]:
        count = evaluate_count(game, entry.number, me, me)
        if count == 0:
            continue
        if run.held + count > BAG:
            halt(game, Fault.TOO_MANY_ITEMS, entry.number.site, 0, 0)
        _add(game, entry.ref, count, owner)
        if owner == NONE:
            game.item_states[entry.ref].found += count
            run.items += count
        record_items(game, Happening.FIND if owner == NONE else Happening.CARRY, owner, entry.ref, count)


@inlined
def has_effects(game: Game, item: int) -> bool:
    return game.items[item].effects.start < game.items[item].effects.end


@inlined
def _add(game: Game, item: int, count: int, owner: int) -> None:
    run, state = game.run, game.item_states[item]
    if not state.handled:
        state.handled = True
        game.handled[run.handled] = item
        run.handled += 1
    if state.held == 0 and game.items[item].opens_locks:
        run.lock_changes += 1
    state.held += count
    run.held += count
    if has_effects(game, item):
        for _ in range(count):
            game.bag[run.bag].item, game.bag[run.bag].owner = item, owner
            run.bag += 1


@inlined
def count_spent(game: Game, item: int) -> None:
    """For a caller that takes the item out of `game.bag` itself."""
    state = game.item_states[item]
    state.held -= 1
    state.used += 1
    game.run.held -= 1
    if state.held == 0 and game.items[item].opens_locks:
        game.run.lock_changes += 1


@inlined
def spend_oldest(game: Game, item: int) -> None:
    count_spent(game, item)
    if has_effects(game, item):
        oldest = 0
        while game.bag[oldest].item != item:
            oldest += 1
        game.run.bag -= 1
        for at in range(oldest, game.run.bag):
            game.bag[at] = game.bag[at + 1]


@inlined
def empty_bag(game: Game) -> None:
    run = game.run
    for at in range(run.handled):
        state = game.item_states[game.handled[at]]
        state.held, state.found, state.used, state.handled = 0, 0, 0, False
    run.handled, run.bag, run.held = 0, 0, 0
    run.lock_changes += 1
