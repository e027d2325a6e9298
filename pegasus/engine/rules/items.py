"""The party's items: keeping them in the bag, wearing them, and using them on pickup, before a battle or as a turn.

The bag is a list of stacks, oldest first. Using an item may add or remove stacks, so the rules hold on to a stack by
its stamp and not by its position.
"""

from pegasus.engine.jit.marks import compiled, defines, inlined
from pegasus.engine.layout.codes import NONE, Aim, HaltReason, LogEvent, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.causes import (
    ANYWHERE,
    ask_about_items,
    begin_step,
    begin_use,
    check_depth,
    give,
    halt,
    halt_if_stopped,
    interrupt,
    new_stamp,
    resume,
    turn_stamp,
)
from pegasus.engine.rules.changes import apply_held_changes, take_back_life, undo_held_changes
from pegasus.engine.rules.decisions import choose_target
from pegasus.engine.rules.effects import (
    affect_listed,
    apply_effects,
    draw_listed,
    is_hostile,
    is_random,
    is_unchosen,
    list_candidates,
)
from pegasus.engine.rules.fighters import leader, list_start
from pegasus.engine.rules.formulas import evaluate_count, holds
from pegasus.engine.rules.life import is_wounded
from pegasus.engine.rules.recording import record, record_items
from pegasus.world.limits import BAG


@compiled
def add_items(game: Game, item: int, count: int, owner: int, site: int) -> int:
    """Adds items, which count as found unless they have an `owner`.

    Returns their stack's stamp, or `NONE` for items that are only held, such as keys, which get no stack.
    """
    run, state = game.run, game.item_states[item]
    if run.items_held + count > BAG:
        halt(game, HaltReason.TOO_MANY_ITEMS, site, 0, 0)
    if not state.touched:
        state.touched = True
        game.touched_items[run.touched_items] = item
        run.touched_items += 1
    adjust_held(game, item, count)
    if owner == NONE:
        state.found += count
        run.items += count
    return add_stack(game, item, count, owner) if game.items[item].use else NONE


@inlined
def adjust_held(game: Game, item: int, more: int) -> None:
    game.item_states[item].held += more
    game.run.items_held += more
    game.run.lock_changes += game.items[item].opens_locks


@inlined
def add_stack(game: Game, item: int, count: int, owner: int) -> int:
    # This halt only asks for a larger bag, so it needs no site: at the limit, `add_items` has halted first.
    if game.run.bag == len(game.bag):
        halt(game, HaltReason.TOO_MANY_ITEMS, ANYWHERE, 0, 0)
    new = game.bag[game.run.bag]
    game.run.bag += 1
    new.item, new.owner, new.left, new.stamp = item, owner, count, new_stamp(game)
    return new.stamp


@inlined
def find_stack(game: Game, stamp: int) -> int:
    """Returns the position of the stack with that stamp or, if it is gone, of the next newer one."""
    low, high = 0, game.run.bag
    while low < high:
        middle = (low + high) // 2
        if game.bag[middle].stamp < stamp:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def oldest_stack(game: Game, item: int) -> int:
    """Returns the position of the item's oldest stack, or `NONE`."""
    for at in range(game.run.bag):
        if game.bag[at].item == item:
            return at
    return NONE


@inlined
def take_from_stack(game: Game, at: int, count: int) -> None:
    game.bag[at].left -= count
    if game.bag[at].left == 0:
        game.run.bag -= 1
        for later in range(at, game.run.bag):
            game.bag[later] = game.bag[later + 1]


@compiled
def remove_items(game: Game, item: int, count: int) -> None:
    """Takes the oldest in the bag first, and then those that are worn. The party must have that many."""
    kind, at = game.items[item], 0
    if not kind.use:
        adjust_held(game, item, -count)
        return
    while count and at < game.run.bag:
        if game.bag[at].item == item:
            taken = min(count, game.bag[at].left)
            count -= taken
            adjust_held(game, item, -taken)
            take_from_stack(game, at, taken)
        else:
            at += 1
    for hero in range(game.rules.heroes):
        if count and game.worn[hero, kind.slot] == item:
            count -= 1
            adjust_held(game, item, -1)
            outer, game.run.cause.item = game.run.cause.item, item
            take_back_life(game, kind.effects, hero, _take_off(game, item, hero))
            game.run.cause.item = outer


@inlined
def fits(game: Game, item: int, fighter: int) -> bool:
    """Whether the fighter would put the item on: it needs no slot, the slot is free, or it outranks what is there."""
    kind = game.items[item]
    if kind.slot == NONE or game.worn[fighter, kind.slot] == NONE:
        return True
    return game.items[game.worn[fighter, kind.slot]].rank < kind.rank


@compiled
def wear(game: Game, item: int, fighter: int, keeps_old: bool) -> int:
    """Puts an item on, and returns the stamp of the old piece if that goes into the bag, or else `NONE`.

    The new piece adds its life before the old one's is taken back, so that a better amulet does not kill its wearer.
    """
    cause, kind = game.run.cause, game.items[item]
    outer, old, life, stamp = cause.item, game.worn[fighter, kind.slot], 0.0, NONE
    if old != NONE:
        cause.item = old
        life = _take_off(game, old, fighter)
        stamp = add_stack(game, old, 1, NONE) if keeps_old else NONE
    game.worn[fighter, kind.slot], cause.item = item, item
    record(game, LogEvent.WEAR, fighter, NONE)
    apply_held_changes(game, kind.effects, fighter, kind.held)
    if old != NONE:
        cause.item = old
        take_back_life(game, game.items[old].effects, fighter, life)
    cause.item = outer
    return stamp


@inlined
def _take_off(game: Game, item: int, fighter: int) -> float:
    """Returns the life that the item gave, which the caller must take back."""
    kind = game.items[item]
    game.worn[fighter, kind.slot] = NONE
    record(game, LogEvent.REMOVE, fighter, NONE)
    return undo_held_changes(game, kind.effects, fighter, kind.held)


@inlined
def empty_bag(game: Game) -> None:
    run = game.run
    for at in range(run.touched_items):
        state = game.item_states[game.touched_items[at]]
        state.held, state.found, state.used, state.touched = 0, 0, 0, False
    run.touched_items, run.bag, run.items_held = 0, 0, 0
    run.lock_changes += 1


@compiled
def find_items(game: Game, item: int, count: int, site: int) -> None:
    """Adds found items to the bag, and at once uses those that are for pickup."""
    pick_up(game, item, _add_found(game, item, count, site))


@inlined
def _add_found(game: Game, item: int, count: int, site: int) -> int:
    stamp = add_items(game, item, count, NONE, site)
    record_items(game, LogEvent.FIND, NONE, item, count)
    return stamp


@inlined
def pick_up(game: Game, item: int, stamp: int) -> None:
    if not game.items[item].use & Use.ON_PICKUP:
        return
    if game.run.scripted:
        use_stack(game, stamp, Use.ON_PICKUP)
    else:
        ask_about_items(game, stamp, stamp, Use.ON_PICKUP)


@defines(give)
def _give(game: Game, item: int, count: int, site: int) -> None:
    count = max(count, -game.item_states[item].held)
    if count == 0:
        return
    stamp = NONE
    if count > 0:
        stamp = _add_found(game, item, count, site)
    else:
        record_items(game, LogEvent.LOSE, NONE, item, -count)
    interrupt(game, game.rules.most_locals)
    check_depth(game, site)
    if count > 0:
        pick_up(game, item, stamp)
    else:
        remove_items(game, item, -count)
    resume(game, game.rules.most_locals)


@inlined
def next_stack(game: Game, after: int, newest: int, occasions: int) -> int:
    """Returns the stamp of the oldest stack after `after`, up to `newest`, for one of these occasions, or `NONE`."""
    for at in range(find_stack(game, after + 1), game.run.bag):
        if game.bag[at].stamp <= newest and game.items[game.bag[at].item].use & occasions:
            return game.bag[at].stamp
    return NONE


@compiled
def use_stack(game: Game, stamp: int, occasions: int) -> None:
    """Uses a stack out of battle, each item on whoever is eligible. A piece that one replaces is handed down."""
    first = game.bag[find_stack(game, stamp)]
    rolls, going = game.items[first.item].rolls, game.run.destination
    for _ in range(first.left):
        next_up = _try_item(game, stamp, NONE)
        if (next_up == NONE and not rolls) or game.run.destination != going:
            return
        while next_up > 0 and _is_for(game, next_up, occasions):
            next_up = _try_item(game, next_up, NONE)


@inlined
def _is_for(game: Game, stamp: int, occasions: int) -> bool:
    """Whether that stack is still in the bag, and its item is for one of these occasions."""
    return next_stack(game, stamp - 1, stamp, occasions) == stamp


@compiled
def try_item_in_battle(game: Game, hero: int) -> bool:
    """Uses the oldest item that is usable, and returns whether one took the hero's turn."""
    run = game.run
    for at in range(run.bag):
        item = game.bag[at].item
        if game.items[item].use & Use.IN_BATTLE and game.item_states[item].tried != turn_stamp(game):
            game.item_states[item].tried = turn_stamp(game)
            if _try_item(game, game.bag[at].stamp, hero) != NONE:
                return True
    return False


@compiled
def _try_item(game: Game, stamp: int, user: int) -> int:
    """Uses one item of a stack. Returns `NONE` if no one is eligible, else the replaced piece's stamp or 0.

    Without a `user`, whoever gets the item also uses it.
    """
    run, at = game.run, find_stack(game, stamp)
    if at == run.bag or game.bag[at].stamp != stamp or run.heroes_alive == 0:
        return NONE
    item = game.bag[at].item
    user = user_of(game, item, user)
    size = list_eligible(game, item, user, True)
    return use_item(game, at, user, choose_recipient(game, at, user, size), size) if size else NONE


@inlined
def user_of(game: Game, item: int, hero: int) -> int:
    """`hero` is the one whose turn it is. Out of battle, the leader throws what is meant for enemies."""
    return leader(game) if hero == NONE and is_hostile(game.items[item].aim) else hero


@compiled
def use_item(game: Game, at: int, user: int, target: int, size: int) -> int:
    """Uses one item of the stack at that position. Returns the stamp of the piece that it replaces, or else 0."""
    item = game.bag[at].item
    halt_if_stopped(game)
    begin_step(game)
    take_from_stack(game, at, 1)
    game.item_states[item].used += 1
    if game.items[item].slot != NONE:
        return max(wear(game, item, target, True), 0)
    adjust_held(game, item, -1)
    if is_random(game.items[item].aim):
        target = draw_listed(game, list_start(game), size)
    _take_effect(game, item, user, target, size)
    return 0


@compiled
def list_eligible(game: Game, item: int, user: int, habits: bool) -> int:
    """Lists whom the item may be used on, from `list_start`, and returns how many there are.

    With `habits` they must also pass its `prefer`, and a piece must outrank what they wear.
    """
    kind, start, kept = game.items[item], list_start(game), 0
    aim = Aim.ALLY.value if kind.aim == Aim.SELF and user == NONE else kind.aim
    for at in range(start, start + list_candidates(game, aim, leader(game) if user == NONE else user)):
        fighter = game.living[at]
        me = fighter if user == NONE else user
        suits = fits(game, item, fighter) if habits else kind.slot == NONE or game.worn[fighter, kind.slot] != item
        # The summoned have no use of the bag, and would vanish with a piece that they wore.
        suits = suits and me < game.rules.heroes and (kind.slot == NONE or fighter < game.rules.heroes)
        wanted = suits and (not kind.only_heals or is_wounded(game, fighter))
        if (
            wanted
            and holds(game, kind.condition, me, fighter)
            and (not habits or holds(game, kind.prefer, me, fighter))
        ):
            game.living[start + kept] = fighter
            kept += 1
    return kept


@compiled
def choose_recipient(game: Game, at: int, user: int, size: int) -> int:
    """Returns which of the listed the script gives an item of that stack to, or `NONE` if nobody chooses.

    An item goes to the hero who carried it in, if that one is eligible. Otherwise the strategy chooses.
    """
    kind, start = game.items[game.bag[at].item], list_start(game)
    if is_unchosen(kind.aim):
        return NONE
    for slot in range(start, start + size):
        if game.living[slot] == game.bag[at].owner:
            return game.living[slot]
    return choose_target(game, kind.targeting, leader(game) if user == NONE else user, start, size)


@compiled
def _take_effect(game: Game, item: int, user: int, target: int, listed: int) -> None:
    """Runs an item's effects on the target or, if that is `NONE`, on the `listed` fighters."""
    cause, effects = game.run.cause, game.items[item].effects
    cause.item = item
    actor = target if user == NONE else user
    record(game, LogEvent.USE, actor, NONE if actor == target else target)
    begin_use(game)
    if target == NONE:
        affect_listed(game, effects, game.items[item].aim, user, listed)
    else:
        apply_effects(game, effects, actor, target)
    cause.item = NONE


@compiled
def use_carried(game: Game, foe: int) -> None:
    """A foe, or one who is summoned, uses or wears all that it carries, on itself."""
    for carried in game.counted[game.characters[game.fighters[foe].character].carries]:
        item, count = carried.ref, evaluate_count(game, carried.number, foe, foe)
        if count > BAG:
            halt(game, HaltReason.TOO_MANY_ITEMS, carried.number.site, 0, 0)
        kind = game.items[item]
        for _ in range(count if kind.use else 0):
            suits = game.fighters[foe].alive and fits(game, item, foe)
            if suits and holds(game, kind.condition, foe, foe) and holds(game, kind.prefer, foe, foe):
                begin_step(game)
                if kind.slot == NONE:
                    _take_effect(game, item, NONE, foe, 0)
                else:
                    wear(game, item, foe, False)
